#pragma once
#include <ATen/core/Tensor.h>

namespace pgm {

// Where this thread's tensors live.
inline thread_local c10::Device device = c10::kCPU;
// The type of their weights.
inline thread_local c10::ScalarType real = c10::kFloat;

// Defined in cuda.cc, or in no_cuda.cc for a libtorch without CUDA.
namespace cuda {
std::string open();  // returns the GPU's name
void close();
at::Tensor upload(const at::Tensor& bytes);
void begin_capture();
void end_capture();
void replay();
int64_t peak_memory();  // in bytes, since open
}  // namespace cuda

}  // namespace pgm
