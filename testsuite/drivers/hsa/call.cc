#include "testsuite/drivers/hsa/call.h"

namespace sim::hsa {

Call::Call(const char* symbol, Needs needs) : symbol_(symbol) {
  CallRecord& record = state.begin_call(symbol);
  refusal_ = admit(needs);
  // A planned failure comes last, so that it cannot hide these violations.
  if (!refused())
    refusal_ = static_cast<hsa_status_t>(record.fault.next().value_or(HSA_STATUS_SUCCESS));
}

hsa_status_t Call::misuse(hsa_status_t error, std::string_view problem) {
  state.report_violation(symbol_, problem);
  return error;
}

hsa_status_t Call::admit(Needs needs) {
  if (needs == Needs::nothing) return HSA_STATUS_SUCCESS;
  if (state->phase == Phase::shut_down) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  if (state->phase == Phase::forked && needs == Needs::initialization)
    return misuse(HSA_STATUS_ERROR, "the process was forked after hsa_init");
  if (state->phase == Phase::uninitialized && needs >= Needs::topology)
    return misuse(HSA_STATUS_ERROR_NOT_INITIALIZED, "no hsa_init is in effect");
  return HSA_STATUS_SUCCESS;
}

}  // namespace sim::hsa
