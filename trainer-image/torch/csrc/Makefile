# Builds $(OUT)/libpgmtorch.so against the libtorch in $(TORCH). If that has CUDA, so has the library.

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
HAS_CUDA := $(wildcard $(TORCH)/lib/libtorch_cuda.so)
# These are conda's places. hack/gpu.sh sets a wheel's.
CUDA_INCLUDE ?= $(TORCH)/targets/x86_64-linux/include
CUDA_RUNTIME ?= $(TORCH)/lib/libcudart.so

OBJECTS := $(addprefix $(OUT)/,binding.o session.o $(if $(HAS_CUDA),cuda.o,no_cuda.o))
INCLUDE := $(TORCH)/include $(if $(HAS_CUDA),$(CUDA_INCLUDE))
LIBRARIES := -ltorch_cpu -lc10 $(if $(HAS_CUDA),-ltorch_cuda -lc10_cuda $(CUDA_RUNTIME))

# The CUDA kernels register themselves when loaded, so their library must stay linked although nothing names them.
# An old-style rpath also serves the libraries that these need.
$(OUT)/libpgmtorch.so: $(OBJECTS)
	$(CXX) -shared -o $@ $^ -L$(TORCH)/lib $(LDFLAGS) -Wl,--no-as-needed,--disable-new-dtags $(LIBRARIES) -Wl,-rpath,$(TORCH)/lib

$(OUT)/%.o: $(HERE)%.cc $(wildcard $(HERE)*.h) $(TORCH)/lib/libc10.so
	@mkdir -p $(OUT)
	$(CXX) -std=c++20 -O2 -fPIC -Wall -Wextra $(addprefix -isystem ,$(INCLUDE)) -c -o $@ $<
