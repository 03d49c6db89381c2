# Every program that the project installs, with its version. Each lands under .tools, named for its pin, so a new
# version is installed by the next make. The programs written in Go are pinned by the modules in hack/tools.

TOOLS := $(CURDIR)/.tools
CONDA ?= $(firstword $(foreach c,micromamba mamba conda,$(shell command -v $(c))))

LIBTORCH_VERSION := 2.10.0
PACKAGES_libtorch := libtorch=$(LIBTORCH_VERSION)=cpu_mkl*
PACKAGES_libtorch-cuda := libtorch=$(LIBTORCH_VERSION)=cuda129_mkl* cuda-cudart-dev=12.9 cuda-crt-dev_linux-64=12.9
PACKAGES_pytorch := pytorch-cpu=$(LIBTORCH_VERSION) $(PACKAGES_libtorch) python=3.14 numpy=2.5 pillow=12.3 safetensors=0.7 packaging
PACKAGES_kubernetes := kubernetes-server=1.34.3 kubernetes-client=1.34.3
PACKAGES_node := runc=1.4.1 cni-plugins=1.3.0
PACKAGES_s3 := seaweedfs=4.18
PACKAGES_helm := kubernetes-helm=4.2
PACKAGES_lint := golangci-lint=2.12.2 ruff=0.16.9 mypy=2.3.0 shellcheck=0.11.0 python=3.11

# $(call conda,NAME) is the prerequisite that installs .tools/NAME, as the target install-NAME does.
conda = $(TOOLS)/$(1)/.pinned-$(firstword $(shell echo '$(PACKAGES_$(1))' | cksum))

define conda_rule
.PHONY: install-$(1)
install-$(1): $(call conda,$(1))
$(call conda,$(1)):
	@test -n "$$(CONDA)" || { echo "micromamba (or mamba or conda) is needed: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2; exit 1; }
	@echo "Installing $(PACKAGES_$(1))" >&2
	@rm -rf $(TOOLS)/$(1) && mkdir -p $(TOOLS)
	@CONDA_OVERRIDE_CUDA=$(if $(findstring cuda,$(1)),12.9) $$(CONDA) create --yes --prefix $(TOOLS)/$(1) \
		--override-channels --channel conda-forge $(foreach p,$(PACKAGES_$(1)),'$(p)') >$(TOOLS)/$(1).log 2>&1 \
		|| { tail -n 30 $(TOOLS)/$(1).log >&2; exit 1; }
	@touch $$@
endef
$(foreach name,libtorch libtorch-cuda pytorch kubernetes node s3 helm lint,$(eval $(call conda_rule,$(name))))

# $(call gotool,NAME) is the prerequisite that builds the tools of hack/tools/NAME into .tools/NAME.
gotool = $(TOOLS)/$(1)/.built

$(TOOLS)/%/.built: hack/tools/%/go.mod | need-go
	@echo "Building $*" >&2
	@cd hack/tools/$* && CGO_ENABLED=0 go build -tags no_btrfs,no_devmapper,no_zfs -o $(@D)/ tool
	@touch $@

.PHONY: need-go need-g++
need-go:
	@command -v go >/dev/null || { echo "Go 1.26 or later is needed: see https://go.dev/doc/install" >&2; exit 1; }
need-g++:
	@command -v $(CXX) >/dev/null || { echo "g++ is needed: install it with 'apt-get install g++' or 'dnf install gcc-c++'" >&2; exit 1; }
