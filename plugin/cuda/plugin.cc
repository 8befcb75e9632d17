// The plugin for NVIDIA GPUs.
#include <ompmem/plugin.h>

#include "plugin/cuda/driver.h"
#include "plugin/last_error.h"

using namespace ompmem::cuda;

namespace {

constexpr int kAccDeviceNvidia = 5;

// The chosen device's primary context. It is never released, as its memory would go with it.
constinit Context pinning_context = nullptr;

// Makes a context current for one scope. libgomp takes any context that it finds current for its
// own, so the thread's must be left as it was.
class InContext {
 public:
  explicit InContext(Context context) : result_(driver()->cuCtxPushCurrent(context)) {}
  InContext(const InContext&) = delete;
  ~InContext() {
    Context popped = nullptr;
    if (result_ == kSuccess) driver()->cuCtxPopCurrent(&popped);
  }
  Result result() const { return result_; }

 private:
  Result result_;
};

int attribute(int ordinal, int which) {
  Device device = 0;
  int value = 0;
  const bool known = OMPMEM_CUDA_TRY(cuDeviceGet, &device, ordinal) &&
                     OMPMEM_CUDA_TRY(cuDeviceGetAttribute, &value, which, device);
  return known ? value : 0;
}

}  // namespace

unsigned GOMP_OFFLOAD_version() { return OMPMEM_PLUGIN_VERSION; }

const char* GOMP_OFFLOAD_get_name() { return "cuda"; }

int GOMP_OFFLOAD_get_type() { return kAccDeviceNvidia; }

int GOMP_OFFLOAD_get_num_devices() {
  int count = 0;
  if (!driver() || !OMPMEM_CUDA_TRY(cuInit, 0) || !OMPMEM_CUDA_TRY(cuDeviceGetCount, &count))
    return 0;
  if (count == 0) ompmem::plugin::set_last_error("the CUDA driver sees no GPU");
  return count;
}

// With unified addressing, mapped memory has the same address on the device as on the host.
bool GOMP_OFFLOAD_can_page_lock(int device) {
  return attribute(device, kCanMapHostMemory) != 0 && attribute(device, kUnifiedAddressing) != 0 &&
         attribute(device, kComputeMode) != kComputeProhibited;
}

bool GOMP_OFFLOAD_init_device(int ordinal) {
  Device device = 0;
  return OMPMEM_CUDA_TRY(cuDeviceGet, &device, ordinal) &&
         OMPMEM_CUDA_TRY(cuDevicePrimaryCtxRetain, &pinning_context, device);
}

bool GOMP_OFFLOAD_page_locked_host_alloc(void** memory, size_t size) {
  *memory = nullptr;
  const InContext context(pinning_context);
  if (!succeeded("cuCtxPushCurrent", context.result())) return false;
  const Result result =
      driver()->cuMemHostAlloc(memory, size, kHostAllocPortable | kHostAllocDeviceMap);
  if (result != kSuccess) *memory = nullptr;
  return succeeded("cuMemHostAlloc", result) || result == kOutOfMemory;
}

bool GOMP_OFFLOAD_page_locked_host_free(void* memory) {
  const InContext context(pinning_context);
  const Result result =
      context.result() == kSuccess ? driver()->cuMemFreeHost(memory) : context.result();
  // A driver that has shut down has freed everything itself.
  return result == kDeinitialized || succeeded("cuMemFreeHost", result);
}
