#include "plugin/cuda/context.h"

#include <atomic>

namespace ompmem::cuda {

namespace {

constinit std::atomic<Context> retained[kMostDevices] = {};

}  // namespace

constinit int pinning_device = 0;

Result is_primary_active(int ordinal, Device& device, bool& is_active) {
  unsigned flags = 0;
  int active = 0;
  Result result = ordinal < kMostDevices ? OMPMEM_CUDA_CALL(cuDeviceGet, &device, ordinal)
                                         : noted("cuDeviceGet", kInvalidDevice);
  if (result == kSuccess)
    result = OMPMEM_CUDA_CALL(cuDevicePrimaryCtxGetState, device, &flags, &active);
  is_active = active != 0;
  return result;
}

// After a reset, it is retaining that brings the context back.
Result retain_context(int ordinal, Context& context) {
  // Read first, or another thread's first retain would look like a reset.
  const bool is_first = ordinal < kMostDevices && !retained[ordinal];
  Device device = 0;
  bool is_active = false;
  Result result = is_primary_active(ordinal, device, is_active);
  if (result != kSuccess || (is_active && (context = retained[ordinal]))) return result;
  const RelaxedCapture relaxed;
  result = OMPMEM_CUDA_CALL(cuDevicePrimaryCtxRetain, &context, device);
  if (result == kSuccess && retained[ordinal].exchange(context) && is_first)
    driver()->cuDevicePrimaryCtxRelease(device);  // Another thread was faster.
  return result;
}

Result context_if_active(int ordinal, Context& context) {
  context = nullptr;
  Device device = 0;
  bool is_active = false;
  const Result result = is_primary_active(ordinal, device, is_active);
  if (result != kSuccess || !is_active || (context = retained[ordinal])) return result;
  return retain_context(ordinal, context);
}

int device_of_retained(Context context) {
  for (int ordinal = 0; ordinal < kMostDevices; ++ordinal)
    if (retained[ordinal].load(std::memory_order_relaxed) == context) return ordinal;
  return -1;
}

int attribute(int ordinal, int which, int if_unknown) {
  Device device = 0;
  int value = 0;
  const bool known = OMPMEM_CUDA_TRY(cuDeviceGet, &device, ordinal) &&
                     OMPMEM_CUDA_TRY(cuDeviceGetAttribute, &value, which, device);
  return known ? value : if_unknown;
}

}  // namespace ompmem::cuda
