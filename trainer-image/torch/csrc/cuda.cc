// All that needs CUDA's headers: streams and graphs.
#include <ATen/Context.h>
#include <ATen/cuda/CUDAGraph.h>
#include <ATen/ops/ones.h>
#include <c10/core/Event.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>

#include <deque>
#include <memory>

#include "session.h"

namespace pgm::cuda {
namespace {

struct State {
  // A graph cannot be captured on the default stream, so all work goes to another.
  c10::cuda::CUDAStream work = c10::cuda::getStreamFromPool(false, 0);
  c10::cuda::CUDAStream copies = c10::cuda::getStreamFromPool(false, 0);
  // Where the work stream was at each of the last uploads.
  std::deque<c10::Event> milestones;
  std::unique_ptr<at::cuda::CUDAGraph> graph;
  bool capturing = false;
};

thread_local std::unique_ptr<State> state;

}  // namespace

std::string open() {
  c10::cuda::device_count_ensure_non_zero();  // throws the driver's own reason
  at::globalContext().lazyInitDevice(c10::kCUDA);
  state = std::make_unique<State>();
  c10::cuda::setCurrentCUDAStream(state->work);
  c10::cuda::CUDACachingAllocator::emptyCache();
  c10::cuda::CUDACachingAllocator::resetPeakStats(0);
  // Only a launch shows that libtorch has kernels for this GPU.
  at::ones({1}, c10::Device(c10::kCUDA, 0)).cpu();
  cudaDeviceProp properties;
  C10_CUDA_CHECK(cudaGetDeviceProperties(&properties, 0));
  return properties.name;
}

void close() {
  const auto closing = std::move(state);
  if (closing->capturing) closing->graph->capture_end();  // an error left it open, and nothing may wait for it
  closing->work.synchronize();
}

at::Tensor upload(const at::Tensor& bytes) {
  // The host may be a few steps ahead, so the GPU always has work, and pinned memory stays bounded.
  constexpr size_t most_ahead = 4;
  if (state->milestones.size() == most_ahead) {
    state->milestones.front().synchronize();
    state->milestones.pop_front();
  }
  state->milestones.emplace_back(c10::kCUDA).record(state->work);

  c10::cuda::CUDAStreamGuard guard(state->copies);
  const auto uploaded = bytes.pin_memory().to(device, at::kByte, /*non_blocking=*/true);
  c10::Event arrived(c10::kCUDA);
  arrived.record(state->copies);
  arrived.block(state->work);
  uploaded.record_stream(state->work);
  return uploaded;
}

void begin_capture() {
  c10::cuda::device_synchronize();
  c10::cuda::CUDACachingAllocator::emptyCache();  // the graph gets a pool of its own
  state->graph = std::make_unique<at::cuda::CUDAGraph>();
  state->graph->capture_begin();
  state->capturing = true;
}

void end_capture() {
  state->capturing = false;
  state->graph->capture_end();
}

void replay() { state->graph->replay(); }

int64_t peak_memory() {
  const auto all = static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE);
  return c10::cuda::CUDACachingAllocator::getDeviceStats(0).reserved_bytes[all].peak;
}

}  // namespace pgm::cuda
