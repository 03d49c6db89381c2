# The trainer. Build it from the root of the checkout, with LIBTORCH=libtorch for the CPU or libtorch-cuda for GPUs.
ARG GO_IMAGE=docker.io/library/golang:1.26-bookworm
ARG MICROMAMBA_IMAGE=docker.io/mambaorg/micromamba:2.3.3
ARG BASE_IMAGE=docker.io/library/debian:bookworm-slim

FROM ${MICROMAMBA_IMAGE} AS micromamba

FROM ${GO_IMAGE} AS build
ARG LIBTORCH=libtorch
COPY --from=micromamba /bin/micromamba /usr/local/bin/
WORKDIR /src
COPY hack/pins.mk hack/
RUN make -f hack/pins.mk install-${LIBTORCH} TOOLS=/opt
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make -j2 -f trainer-image/torch/csrc/Makefile TORCH=/opt/${LIBTORCH} OUT=bin/lib \
    && go build -trimpath -ldflags '-s -w' -o bin/pgm-trainer ./trainer-image \
    && cd /opt/${LIBTORCH} && rm -rf /src/bin/lib/*.o bin include share conda-meta targets/*/include && find . -name '*.a' -delete

FROM ${BASE_IMAGE}
ARG LIBTORCH=libtorch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /opt/${LIBTORCH} /opt/${LIBTORCH}
COPY --from=build /src/bin/ /usr/local/bin/
# The device plugin names the GPUs. Some clusters mount the driver at this path.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/pgm-trainer"]
