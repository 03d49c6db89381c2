// Takes the place of cuda.cc where libtorch has no CUDA.
#include "session.h"

namespace pgm::cuda {
namespace {
[[noreturn]] void refuse() { throw std::runtime_error("this trainer was built without CUDA"); }
}  // namespace

std::string open() { refuse(); }
void close() { refuse(); }
at::Tensor upload(const at::Tensor&) { refuse(); }
void begin_capture() { refuse(); }
void end_capture() { refuse(); }
void replay() { refuse(); }
int64_t peak_memory() { return 0; }

}  // namespace pgm::cuda
