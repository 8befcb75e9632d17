// Reduction queues. Each lives in the context that owns its device memory, which may be libgomp's:
// a kernel reaches no other context's.
#include <ompmem/plugin.h>
#include <sched.h>
#include <time.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "plugin/cuda/context.h"
#include "plugin/cuda/lifetime.h"
#include "plugin/cuda/reduction_ptx.h"
#include "plugin/last_error.h"
#include "plugin/reduction/mailbox.h"

using namespace ompmem::cuda;
using namespace ompmem::reduction;

namespace {

constexpr uint64_t kNanosecondsBetweenQueries = 1'000'000;

uint64_t nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

// The GPU is outside the domain that a fence between threads covers on Arm.
void fence_for_device() {
#ifdef __aarch64__
  asm volatile("dmb sy" ::: "memory");
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

// The memory of cudaMallocAsync and cuMemMap has no context, and serves all of its device's.
Result owner_of(const void* memory, Context& context) {
  int wanted = kPointerContext;
  void* answer = &context;
  return OMPMEM_CUDA_CALL(cuPointerGetAttributes, 1, &wanted, &answer,
                          reinterpret_cast<DevicePointer>(memory));
}

class Queue {
 public:
  bool create(int device, const void* memory) {
    device_ = device;
    blocks_ = std::clamp<unsigned>(attribute(device, kMultiprocessorCount), 1, kMostBlocks);
    Result result = owner_of(memory, context_);
    if (result == kSuccess && !context_) result = retain_context(device, context_);
    if (result == kSuccess) result = remember(context_, life_);
    // The mailbox goes with its context, and an older driver cannot tell when that has happened.
    if (result == kSuccess && life_ == 0) result = noted("reduction queues", kNeedsNewerDriver);
    return result == kSuccess && in_context(context_, [&] { return make_parts(); }) == kSuccess;
  }

  void destroy() {
    if (!is_alive()) return;
    in_context(context_, [&] {
      if (stream_) driver()->cuStreamDestroy(stream_);
      if (module_) driver()->cuModuleUnload(module_);
      if (mailbox_) driver()->cuMemFreeHost(mailbox_);
      return kSuccess;
    });
  }

  bool reaches(const void* memory, size_t size) const {
    ompmem_plugin_allocation allocation{};
    if (!is_alive() || !GOMP_OFFLOAD_query_pointer(memory, &allocation)) return false;
    const size_t offset = static_cast<const char*>(memory) - static_cast<char*>(allocation.base);
    if (offset > allocation.size || size > allocation.size - offset) return false;
    if (allocation.memory == OMPMEM_PLUGIN_PINNED) {
      DevicePointer mapped = 0;
      return in_context(context_, [&] { return map(memory, mapped); }) == kSuccess &&
             mapped == reinterpret_cast<DevicePointer>(memory);
    }
    Context owner = nullptr;
    return allocation.memory == OMPMEM_PLUGIN_DEVICE && allocation.device == device_ &&
           owner_of(memory, owner) == kSuccess && (!owner || owner == context_);
  }

  // A non-blocking stream does not follow the default one by itself.
  bool start() {
    return kSuccess == in_context(context_, [&] {
             Result result = require_legacy_stream();
             if (result == kSuccess) result = OMPMEM_CUDA_CALL(cuStreamSynchronize, nullptr);
             return result == kSuccess ? launch() : result;
           });
  }

  void post(const ompmem_reduction_step& step) {
    mailbox_->step = step;
    fence_for_device();
    shared().posted = ++posted_;
    fence_for_device();
    // So that the step runs while the caller does something else. The wait reports any error.
    if (shared().closing != 0) revive();
  }

  // A kernel that leaves says so, but only the driver knows of one that has died.
  bool wait() {
    uint64_t last_query = nanoseconds();
    while (failure_ == kSuccess && !is_done()) {
      if (shared().closing != 0 || nanoseconds() - last_query > kNanosecondsBetweenQueries) {
        revive();
        last_query = nanoseconds();
      }
      sched_yield();
    }
    fence_for_device();
    return succeeded("the reduction kernel", failure_);
  }

  bool stop() {
    shared().closing = 1;
    fence_for_device();
    return kSuccess ==
           in_context(context_, [&] { return OMPMEM_CUDA_CALL(cuStreamSynchronize, stream_); });
  }

 private:
  volatile Mailbox& shared() const { return *mailbox_; }

  static Result map(const void* memory, DevicePointer& mapped) {
    return OMPMEM_CUDA_CALL(cuMemHostGetDevicePointer, &mapped, const_cast<void*>(memory), 0);
  }

  bool is_alive() const {
    uint64_t life = 0;
    return life_ != 0 && identify(context_, life) == kSuccess && life == life_;
  }

  // cuModuleGetFunction loads a lazily loaded kernel, which may wait for the device. So no launch
  // does.
  Result make_parts() {
    void* memory = nullptr;
    Result result = OMPMEM_CUDA_CALL(cuModuleLoadData, &module_, kReductionPtx);
    if (result == kSuccess)
      result = OMPMEM_CUDA_CALL(cuModuleGetFunction, &kernel_, module_, kKernelName);
    if (result == kSuccess) result = OMPMEM_CUDA_CALL(cuStreamCreate, &stream_, kStreamNonBlocking);
    if (result == kSuccess)
      result = OMPMEM_CUDA_CALL(cuMemHostAlloc, &memory, sizeof(Mailbox), kHostAllocDeviceMap);
    if (result != kSuccess) return result;
    *(mailbox_ = static_cast<Mailbox*>(memory)) = {};
    return map(mailbox_, mailbox_on_device_);
  }

  bool is_done() const {
    for (unsigned block = 0; block < blocks_; ++block)
      if (shared().done[block] != posted_) return false;
    return true;
  }

  // No kernel may be running.
  Result launch() {
    shared().closing = 0;
    fence_for_device();
    posted_at_launch_ = posted_;
    void* parameter = &mailbox_on_device_;
    return OMPMEM_CUDA_CALL(cuLaunchKernel, kernel_, blocks_, 1, 1, kThreadsPerBlock, 1, 1, 0,
                            stream_, &parameter, nullptr);
  }

  // Launches the kernel if all of it has left and some of the step remains. A kernel that was
  // launched for this very step cannot have done that unless it was cut short.
  void revive() {
    failure_ = in_context(context_, [&] {
      const Result result = driver()->cuStreamQuery(stream_);
      if (result != kSuccess) return result == kNotReady ? kSuccess : result;
      fence_for_device();
      if (is_done()) return kSuccess;
      return posted_at_launch_ == posted_ ? kLaunchFailed : launch();
    });
  }

  int device_ = 0;
  unsigned blocks_ = 0;
  Context context_ = nullptr;
  uint64_t life_ = 0;
  Module module_ = nullptr;
  Function kernel_ = nullptr;
  Stream stream_ = nullptr;
  Mailbox* mailbox_ = nullptr;
  DevicePointer mailbox_on_device_ = 0;
  uint64_t posted_ = 0;
  uint64_t posted_at_launch_ = 0;
  Result failure_ = kSuccess;
};

Queue& queue_at(void* handle) { return *static_cast<Queue*>(handle); }

}  // namespace

void* GOMP_OFFLOAD_reduction_create(int device, const void* memory) {
  void* queue = malloc(sizeof(Queue));
  if (!queue) {
    ompmem::plugin::set_last_system_error("malloc");
    return nullptr;
  }
  if ((queue_at(queue) = {}).create(device, memory)) return queue;
  GOMP_OFFLOAD_reduction_destroy(queue);
  return nullptr;
}

bool GOMP_OFFLOAD_reduction_reaches(void* queue, const void* memory, size_t size) {
  return queue_at(queue).reaches(memory, size);
}

bool GOMP_OFFLOAD_reduction_start(void* queue) { return queue_at(queue).start(); }

void GOMP_OFFLOAD_reduction_post(void* queue, const ompmem_reduction_step* step) {
  queue_at(queue).post(*step);
}

bool GOMP_OFFLOAD_reduction_wait(void* queue) { return queue_at(queue).wait(); }

bool GOMP_OFFLOAD_reduction_stop(void* queue) { return queue_at(queue).stop(); }

void GOMP_OFFLOAD_reduction_destroy(void* queue) {
  queue_at(queue).destroy();
  free(queue);
}
