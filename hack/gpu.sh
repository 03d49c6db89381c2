#!/usr/bin/env bash
# Checks the CUDA path on a machine that has only a GPU, g++ and a PyTorch wheel for CUDA 13.
#   hack/gpu.sh pack     in a checkout: writes bin/gpu-kit.tar.gz
#   hack/gpu.sh check    where that was unpacked: agreement with the CPU, graph against eager, resume, and the ratios
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
device=${DEVICE:-cuda} # cpu tries the checks themselves

pack() {
  make -s binding
  go build -ldflags '-s -w' -o bin/gpu/pgm-trainer ./trainer-image
  go test -c -tags gpu -ldflags '-s -w' -o bin/gpu/checks ./trainer-image/train
  tar -czf bin/gpu-kit.tar.gz bin/gpu/{pgm-trainer,checks} hack/{gpu.sh,bench.py} reference/*.py trainer-image/torch/csrc
  du -h bin/gpu-kit.tar.gz
}

# The Go programs load the binding from lib beside them, so only that is built against the wheel.
build_binding() {
  local torch site source=trainer-image/torch/csrc
  torch=$("$python" -c 'import torch; print(torch.__path__[0])')
  site=$(dirname "$torch")
  # conda keeps libtorch in its prefix, not in the package.
  [[ -d $torch/include/ATen/core ]] || torch=$("$python" -c 'import sys; print(sys.prefix)')
  local flags=("$source/no_cuda.cc")
  if [[ $device == cuda ]]; then
    flags=("$source/cuda.cc" -isystem "$site/nvidia/cu13/include" -idirafter "$site/triton/backends/nvidia/include"
      -L"$site/nvidia/cu13/lib" "-Wl,-rpath,$site/nvidia/cu13/lib" -ltorch_cuda -lc10_cuda -l:libcudart.so.13)
  fi
  mkdir -p bin/gpu/lib
  g++ -std=c++20 -O2 -fPIC -shared -o bin/gpu/lib/libpgmtorch.so $source/{binding,session}.cc -isystem "$torch/include" \
    -L"$torch/lib" "-Wl,--no-as-needed,--disable-new-dtags,-rpath,$torch/lib" -ltorch_cpu -lc10 "${flags[@]}"
}

check() {
  build_binding
  local bench=("$python" hack/bench.py --trainer bin/gpu/pgm-trainer --device "$device" --threads 4 --rounds 1 --seconds 3)
  bin/gpu/checks -test.run "${CHECKS:-^TestGPU}" -test.v -device "$device" 2>&1 | grep -Ev '^(=== |\{)'
  for precision in Float32 TF32 BFloat16; do
    echo -e "\n$precision"
    "${bench[@]}" --only wren --precision $precision
  done
  "${bench[@]}" --only models
}

case ${1:-} in
pack | check) "$1" ;;
*) sed -n '2,4s/^# //p' hack/gpu.sh >&2 && exit 2 ;;
esac
