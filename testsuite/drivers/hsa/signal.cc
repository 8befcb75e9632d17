// Signals, and the work that they stand for.  Every other wait ends early, as the header allows.

#include <utility>

#include "testsuite/drivers/common/report.h"
#include "testsuite/drivers/common/vendor.h"
#include "testsuite/drivers/hsa/call.h"

using namespace sim::hsa;

namespace {

constinit uint64_t last_handle = 0x5160000;

// The result is valid until the state is next unlocked.
Signal* find_signal(uint64_t handle) {
  Runtime* runtime = current_runtime();
  if (runtime == nullptr) return nullptr;
  const auto found = runtime->signals.find(handle);
  return found != runtime->signals.end() ? &found->second : nullptr;
}

// Null if the call is to do nothing.  Most of these calls have no way to report that.
Signal* find_signal(Call& call, hsa_signal_t handle) {
  if (call.refused()) return nullptr;
  Signal* signal = find_signal(handle.handle);
  if (signal == nullptr) call.misuse(HSA_STATUS_ERROR_INVALID_SIGNAL, "no such signal");
  return signal;
}

Signal& signal_of(uintptr_t queue) {
  Signal* signal = find_signal(queue);
  if (signal == nullptr) sim::die("a queue", "no such signal");
  return *signal;
}

bool satisfies(hsa_signal_value_t value, hsa_signal_condition_t condition,
               hsa_signal_value_t other) {
  switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ: return value == other;
    case HSA_SIGNAL_CONDITION_NE: return value != other;
    case HSA_SIGNAL_CONDITION_LT: return value < other;
    default: return value >= other;
  }
}

}  // namespace

void sim::vendor::submit(LockedState& state, uintptr_t queue, WorkQueue::Action action,
                         Range used) {
  Signal& signal = signal_of(queue);
  ++signal.value;
  const auto act_and_signal = [queue, action = std::move(action)](LockedState& later) {
    action(later);
    if (Signal* completion = find_signal(queue)) --completion->value;
  };
  signal.work = {state->work.submit(signal.work, act_and_signal, {used})};
}

sim::WorkSet sim::vendor::work_in(LockedState& /*state*/, uintptr_t queue) {
  return signal_of(queue).work;
}

hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                               const hsa_agent_t* consumers, hsa_signal_t* signal) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (signal == nullptr || (num_consumers > 0 && consumers == nullptr)) return call.null_argument();
  signal->handle = last_handle += 0x40;
  call.runtime().signals[signal->handle].value = initial_value;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  const Signal* found = find_signal(call, signal);
  if (found == nullptr) return HSA_STATUS_ERROR_INVALID_SIGNAL;
  if (!call.state->work.is_complete(found->work))
    return call.misuse(HSA_STATUS_ERROR_INVALID_SIGNAL, "pending work is to change the signal");
  call.runtime().signals.erase(signal.handle);
  call.state.announce_change();
  return HSA_STATUS_SUCCESS;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal) {
  Call call(__func__);
  Signal* found = find_signal(call, signal);
  if (found != nullptr && ++found->polls % SIM_POLLS_THAT_MAKE_A_WAIT == 0) {
    call.state->work.wait(call.state, found->work);
    found = find_signal(call, signal);
  }
  return found != nullptr ? found->value : 0;
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  Call call(__func__);
  if (Signal* found = find_signal(call, signal)) found->value = value;
  call.state.announce_change();
}

void hsa_signal_add_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  Call call(__func__);
  if (Signal* found = find_signal(call, signal)) found->value += value;
  call.state.announce_change();
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t compare_value,
                                             uint64_t timeout_hint,
                                             hsa_wait_state_t /*wait_state_hint*/) {
  Call call(__func__);
  for (bool is_first = true; Signal* found = find_signal(call, signal); is_first = false) {
    if (satisfies(found->value, condition, compare_value)) return found->value;
    if (is_first) found->woke_early = !found->woke_early;
    if (is_first && found->woke_early) return found->value;
    if (!call.state->work.is_complete(found->work))
      call.state->work.wait(call.state, found->work);
    else if (timeout_hint == UINT64_MAX)
      call.state.wait_for_change();
    else
      return found->value;
  }
  return 0;
}
