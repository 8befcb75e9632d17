// The checks that every entry point starts with.

#ifndef OMPMEM_TESTSUITE_DRIVERS_CUDA_CALL_H
#define OMPMEM_TESTSUITE_DRIVERS_CUDA_CALL_H

#include <string_view>

#include "testsuite/drivers/common/state.h"
#include "testsuite/drivers/cuda/api.h"
#include "testsuite/drivers/cuda/objects.h"

namespace sim::cuda {

enum class Needs { nothing, process, initialization, context };

// Refusals that a correct client provokes in order to learn something, and that are therefore no
// violations of this call.
enum Probe : unsigned {
  probes_initialization = 1,
  probes_callback = 2,
  probes_context = 4,
  probes_destruction = 8
};

// One call in progress.  It holds the lock.
class Call {
 public:
  // Each need includes the ones before it.  `process` is one where the driver can still be used.
  Call(const char* symbol, Needs needs, unsigned probes = 0);

  bool refused() const { return refusal_ != CUDA_SUCCESS; }
  CUresult refusal() const { return refusal_; }

  // These count a violation and return the error.
  CUresult misuse(CUresult error, std::string_view problem);
  CUresult null_argument() {
    return misuse(CUDA_ERROR_INVALID_VALUE, "a required pointer is null");
  }
  CUresult bad_flags() { return misuse(CUDA_ERROR_INVALID_VALUE, "invalid flags"); }
  CUresult bad_device() { return misuse(CUDA_ERROR_INVALID_DEVICE, "no such device"); }
  CUresult bad_handle() {
    return misuse(CUDA_ERROR_INVALID_HANDLE,
                  "a handle is unknown, destroyed or of another context");
  }

  // Only with Needs::context.
  Context& context() const { return *this_thread().current(); }
  // Only with Needs::initialization or more.
  const Machine& machine() const { return *state->machine; }

  const char* const symbol;
  LockedState state;

 private:
  CUresult admit(Needs needs, unsigned probes);

  CUresult refusal_;
};

}  // namespace sim::cuda

#endif
