# BASE is any image with Python 3.10 or later and PyTorch. It needs nothing of pgmbench.
ARG BASE=docker.io/pytorch/pytorch:2.10.0-cuda13.0-cudnn9-runtime
FROM ${BASE}
COPY train.py /train.py
USER 65532:65532
ENTRYPOINT ["python", "/train.py"]
