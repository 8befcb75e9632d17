// Lending the primary context to libgomp's plugin, which adopts whatever context of the device is
// current when it opens it, and otherwise creates one and leaves that current.
#include <ompmem/plugin.h>

#include "plugin/cuda/context.h"
#include "plugin/cuda/lifetime.h"

using namespace ompmem::cuda;

namespace {

// A reference of its own, so that the context goes when libgomp's own would have gone, unless
// ompmem has memory in it.
struct Loan {
  Device device;
  Context context;
  uint64_t life;
  bool was_current;
};

constinit Loan loans[kMostDevices] = {};

bool is_current(Context context) {
  Context current = nullptr;
  return driver()->cuCtxGetCurrent(&current) == kSuccess && current == context;
}

}  // namespace

bool GOMP_OFFLOAD_can_share_context(int ordinal) {
  Device device = 0, current = 0;
  bool is_active = false;
  if (is_primary_active(ordinal, device, is_active) != kSuccess) return false;
  const Result result = driver()->cuCtxGetDevice(&current);
  if (result != kSuccess) return result == kInvalidContext;
  if (current != device) return true;
  // Retaining a context that is not active would open a second one.
  const RelaxedCapture relaxed;
  Context primary = nullptr;
  if (!is_active || !OMPMEM_CUDA_TRY(cuDevicePrimaryCtxRetain, &primary, device)) return false;
  driver()->cuDevicePrimaryCtxRelease(device);
  return is_current(primary);
}

bool GOMP_OFFLOAD_share_context(int ordinal) {
  if (!GOMP_OFFLOAD_can_share_context(ordinal)) return false;
  const RelaxedCapture relaxed;
  Loan& loan = loans[ordinal];
  if (!OMPMEM_CUDA_TRY(cuDeviceGet, &loan.device, ordinal) ||
      !OMPMEM_CUDA_TRY(cuDevicePrimaryCtxRetain, &loan.context, loan.device))
    return false;
  loan.was_current = is_current(loan.context);
  if (identify_primary(ordinal, loan.context, loan.life) == kSuccess &&
      OMPMEM_CUDA_TRY(cuCtxSetCurrent, loan.context))
    return true;
  driver()->cuDevicePrimaryCtxRelease(loan.device);
  return false;
}

bool GOMP_OFFLOAD_shared_context_was_reset(int ordinal) {
  // libgomp frees from stream callbacks, where this is the one question that it asks itself.
  Device current = 0;
  if (driver()->cuCtxGetDevice(&current) == kNotPermitted) return false;
  uint64_t life = 0;
  const Result result = identify_primary(ordinal, loans[ordinal].context, life);
  return is_gone(result) || (result == kSuccess && life != loans[ordinal].life);
}

// libgomp keeps any context that is the device's.
void GOMP_OFFLOAD_enter_shared_context(int ordinal) {
  Device current = 0;
  const Result result = driver()->cuCtxGetDevice(&current);
  if (result == kInvalidContext || (result == kSuccess && current != loans[ordinal].device))
    driver()->cuCtxSetCurrent(loans[ordinal].context);
}

void GOMP_OFFLOAD_unshare_context(int ordinal) {
  Loan& loan = loans[ordinal];
  if (!loan.was_current && is_current(loan.context)) driver()->cuCtxPopCurrent(&loan.context);
  driver()->cuDevicePrimaryCtxRelease(loan.device);
}
