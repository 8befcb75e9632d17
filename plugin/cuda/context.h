// Driver calls in a chosen context. libgomp takes any context that it finds current for its own,
// so the thread's is always left as it was.
#pragma once

#include "plugin/cuda/capture.h"
#include "plugin/cuda/driver.h"

namespace ompmem::cuda {

inline constexpr int kMostDevices = 256;

// The device for which memory is page-locked.
extern int pinning_device;

// Whether something has opened the device's primary context, and nothing has reset it since.
Result is_primary_active(int ordinal, Device& device, bool& is_active);

// A device's primary context, which is never released, as its memory would go with it.
Result retain_context(int ordinal, Context& context);

// The same, but null unless something has opened the device already.
Result context_if_active(int ordinal, Context& context);

// The device whose primary context the two above have given as that handle, or -1.
int device_of_retained(Context context);

// Whether the error means that the context has gone, and all its work with it.
inline bool is_gone(Result result) {
  return result == kContextIsDestroyed || result == kInvalidContext || result == kDeinitialized;
}

// Runs `calls`, which returns a Result, with that context current. The context must exist.
template <class Calls>
Result in_context(Context context, Calls calls) {
  Result result = OMPMEM_CUDA_CALL(cuCtxPushCurrent, context);
  if (result != kSuccess) return result;
  const RelaxedCapture relaxed;
  result = calls();
  driver()->cuCtxPopCurrent(&context);
  return result;
}

// The same with a device's primary context.
template <class Calls>
Result on_device(int ordinal, Calls calls) {
  Context context = nullptr;
  const Result result = retain_context(ordinal, context);
  return result == kSuccess ? in_context(context, calls) : result;
}

// A driver that has shut down has freed everything itself.
inline bool is_freed(Result result) { return result == kSuccess || result == kDeinitialized; }

int attribute(int ordinal, int which, int if_unknown = 0);

}  // namespace ompmem::cuda

// Makes one driver call in a device's primary context.
#define CALL_ON(ordinal, function, ...) \
  ::ompmem::cuda::on_device(ordinal, [&] { return OMPMEM_CUDA_CALL(function, __VA_ARGS__); })
