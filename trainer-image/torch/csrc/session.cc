// Registers, as operators named pgm::..., the few things that libtorch has no operator for.
#include "session.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>
#include <malloc.h>
#include <torch/csrc/api/include/torch/version.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/library.h>

#include <climits>

// Declared here because their header pulls in all of ATen, which triples the time to compile.
namespace at::autocast {
void set_autocast_enabled(at::DeviceType, bool);
bool is_autocast_enabled(at::DeviceType);
void set_autocast_dtype(at::DeviceType, at::ScalarType);
void set_autocast_cache_enabled(bool);
}  // namespace at::autocast

namespace {

// Every step frees and allocates the same large blocks. By default glibc would return them to the kernel and fault
// them in again, which costs a quarter of a step. This runs before Go starts any thread, so there is one arena.
__attribute__((constructor)) void keep_freed_memory() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

std::string open_session(int64_t threads, bool use_cuda, bool tf32, bool float64) {
  auto& context = at::globalContext();
  at::set_num_threads(static_cast<int>(threads));
  context.setFlushDenormal(true);
  context.setBenchmarkCuDNN(true);
  context.setAllowTF32CuDNN(tf32);
  context.setAllowTF32CuBLAS(tf32);
  at::autocast::set_autocast_cache_enabled(false);  // cached casts would outlive the weights' update
  const std::string name = use_cuda ? pgm::cuda::open() : "";
  pgm::device = use_cuda ? c10::Device(c10::kCUDA, 0) : c10::Device(c10::kCPU);
  pgm::real = float64 ? c10::kDouble : c10::kFloat;
  at::autocast::set_autocast_dtype(pgm::device.type(), at::kBFloat16);
  return name;
}

void close_session() {
  at::globalContext().setFlushDenormal(false);
  if (std::exchange(pgm::device, c10::kCPU).is_cuda()) pgm::cuda::close();
}

void seed(int64_t value) {
  for (auto device : {c10::Device(c10::kCPU), pgm::device}) {
    auto generator = at::globalContext().defaultGenerator(device);
    std::scoped_lock lock(generator.mutex());
    generator.set_current_seed(value);
  }
}

bool swap_grad_mode(bool on) {
  const bool before = c10::GradMode::is_enabled();
  c10::GradMode::set_enabled(on);
  return before;
}

bool swap_autocast(bool on) {
  const bool before = at::autocast::is_autocast_enabled(pgm::device.type());
  at::autocast::set_autocast_enabled(pgm::device.type(), on);
  return before;
}

}  // namespace

TORCH_LIBRARY(pgm, m) {
  m.def("open", open_session);
  m.def("close", close_session);
  m.def("seed", seed);
  m.def("swap_grad_mode", swap_grad_mode);
  m.def("swap_autocast", swap_autocast);
  m.def("version", [] { return std::string(TORCH_VERSION); });
  m.def("on_cpu", [] { return pgm::device.is_cpu(); });
  m.def("shape", [](const at::Tensor& t) { return t.sizes().vec(); });
  m.def("dtype", [](const at::Tensor& t) { return static_cast<int64_t>(t.scalar_type()); });
  m.def("track", [](const at::Tensor& t) { return t.detach().set_requires_grad(true); });
  m.def("gradients", [](const at::Tensor& loss, std::vector<at::Tensor> of) { return torch::autograd::grad({loss}, of); });
  m.def("begin_capture", pgm::cuda::begin_capture);
  m.def("end_capture", pgm::cuda::end_capture);
  m.def("replay", pgm::cuda::replay);
  m.def("peak_memory", pgm::cuda::peak_memory);
}
