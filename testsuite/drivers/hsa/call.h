// The checks that every entry point starts with, and its ways to answer.

#ifndef OMPMEM_TESTSUITE_DRIVERS_HSA_CALL_H
#define OMPMEM_TESTSUITE_DRIVERS_HSA_CALL_H

#include <hsa/hsa_ext_amd.h>

#include <cstring>
#include <string_view>
#include <vector>

#include "testsuite/drivers/common/state.h"
#include "testsuite/drivers/hsa/runtime.h"

namespace sim::hsa {

// Each need includes the ones before it.  `process` is one where the runtime has not shut down.  A
// child forked after hsa_init has the `topology`, but the kernel's driver is closed to it.
enum class Needs { nothing, process, topology, initialization };

// No violation: the client may be newer than the runtime.
inline constexpr hsa_status_t unknown_attribute = HSA_STATUS_ERROR_INVALID_ARGUMENT;

// Writes exactly the bytes of the documented type.
template <class Type>
hsa_status_t answer(void* destination, const Type& value) {
  std::memcpy(destination, &value, sizeof value);
  return HSA_STATUS_SUCCESS;
}

// One call in progress.  It holds the lock.
class Call {
 public:
  explicit Call(const char* symbol, Needs needs = Needs::initialization);

  bool refused() const { return refusal_ != HSA_STATUS_SUCCESS; }
  hsa_status_t refusal() const { return refusal_; }

  // These count a violation and return the error.
  hsa_status_t misuse(hsa_status_t error, std::string_view problem);
  hsa_status_t bad_argument(std::string_view problem) {
    return misuse(HSA_STATUS_ERROR_INVALID_ARGUMENT, problem);
  }
  hsa_status_t null_argument() { return bad_argument("a required pointer is null"); }
  hsa_status_t bad_agent() { return misuse(HSA_STATUS_ERROR_INVALID_AGENT, "no such agent"); }
  hsa_status_t bad_pool() {
    return misuse(static_cast<hsa_status_t>(HSA_STATUS_ERROR_INVALID_MEMORY_POOL), "no such pool");
  }

  // The callback runs unlocked, since it is bound to call the runtime.
  template <class Handle>
  hsa_status_t visit(const std::vector<Handle>& handles, hsa_status_t (*callback)(Handle, void*),
                     void* data) {
    if (callback == nullptr) return null_argument();
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (const Handle handle : handles) {
      state.unlocked([&] { status = callback(handle, data); });
      if (status != HSA_STATUS_SUCCESS) break;
    }
    return status;
  }

  // Only with Needs::initialization, and until the state is first unlocked.
  Runtime& runtime() const { return *current_runtime(); }
  // These two need only the topology.
  const Topology& topology() const { return current_topology(); }
  const Machine& machine() const { return *state->machine; }

  LockedState state;

 private:
  hsa_status_t admit(Needs needs);

  const char* symbol_;
  hsa_status_t refusal_;
};

}  // namespace sim::hsa

#endif
