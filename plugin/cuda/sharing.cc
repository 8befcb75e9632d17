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

// False leaves the thread as it was. A context of the program's own on this device stays.
bool lend(int ordinal, Loan& loan) {
  bool is_active = false;
  if (is_primary_active(ordinal, loan.device, is_active) != kSuccess) return false;
  Device current = 0;
  const Result result = driver()->cuCtxGetDevice(&current);
  if (result != kSuccess && result != kInvalidContext) return false;
  loan.was_current = result == kSuccess && current == loan.device;
  if (loan.was_current && !is_active) return false;
  if (!OMPMEM_CUDA_TRY(cuDevicePrimaryCtxRetain, &loan.context, loan.device)) return false;
  if (identify_primary(ordinal, loan.context, loan.life) == kSuccess &&
      (loan.was_current ? is_current(loan.context)
                        : OMPMEM_CUDA_TRY(cuCtxSetCurrent, loan.context)))
    return true;
  driver()->cuDevicePrimaryCtxRelease(loan.device);
  return false;
}

void take_back(Loan& loan) {
  if (!loan.was_current && is_current(loan.context)) driver()->cuCtxPopCurrent(&loan.context);
  driver()->cuDevicePrimaryCtxRelease(loan.device);
}

}  // namespace

bool GOMP_OFFLOAD_open_shared(int device, bool (*open)(int), bool* is_shared) {
  const RelaxedCapture relaxed;
  *is_shared = device < kMostDevices && lend(device, loans[device]);
  if (open(device)) return true;
  if (*is_shared) take_back(loans[device]);
  return *is_shared = false;
}

// After a reset, libgomp would free memory that has gone, and end the program when that fails.
bool GOMP_OFFLOAD_close_shared(int device, bool (*close)(int)) {
  Loan& loan = loans[device];
  uint64_t life = 0;
  const Result result = identify_primary(device, loan.context, life);
  const bool is_closed =
      is_gone(result) || (result == kSuccess && life != loan.life) || close(device);
  if (is_closed) take_back(loan);
  return is_closed;
}
