// Initialisation, shutdown and the properties of the system.

#include "testsuite/drivers/hsa/runtime.h"

#include <unistd.h>

#include <utility>

#include "testsuite/drivers/hsa/call.h"

using namespace sim::hsa;

namespace {

// Exit does not destroy it, and a forked child leaves its parent's alone.
constinit Runtime* runtime = nullptr;

}  // namespace

Runtime* sim::hsa::current_runtime() {
  return runtime != nullptr && runtime->process == getpid() ? runtime : nullptr;
}

const Topology& sim::hsa::current_topology() { return runtime->topology; }

hsa_status_t hsa_init() {
  Call call(__func__, Needs::process);
  if (call.refused()) return call.refusal();
  if (call.state->phase == sim::Phase::uninitialized) {
    sim::Machine machine = sim::read_machine();
    if (machine.installed == 0) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    runtime = new Runtime;
    runtime->process = getpid();
    runtime->topology = read_topology(machine);
    call.state->machine = std::move(machine);
    call.state->phase = sim::Phase::running;
  }
  if (runtime->references == INT32_MAX) return HSA_STATUS_ERROR_REFCOUNT_OVERFLOW;
  ++runtime->references;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down() {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (--runtime->references > 0) return HSA_STATUS_SUCCESS;

  call.state->phase = sim::Phase::uninitialized;
  call.state->machine.reset();
  call.state->memory.release_owned_by(runtime);
  delete std::exchange(runtime, nullptr);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* value) {
  Call call(__func__, Needs::topology);
  if (call.refused()) return call.refusal();
  if (value == nullptr) return call.null_argument();
  const SvmSupport svm = call.topology().svm;
  switch (attribute) {
    case HSA_SYSTEM_INFO_VERSION_MAJOR:
    case HSA_SYSTEM_INFO_VERSION_MINOR: return answer<uint16_t>(value, 1);
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED: return answer<bool>(value, svm != SvmSupport::none);
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
      return answer<bool>(value, svm == SvmSupport::by_default);
    default: return unknown_attribute;
  }
}
