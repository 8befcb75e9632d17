#include "testsuite/drivers/common/state.h"

#include <unistd.h>

#include <atomic>
#include <memory>
#include <string>

#include "testsuite/drivers/common/report.h"

namespace sim {
namespace {

constinit std::atomic<State*> current_state{nullptr};

// Another thread of the parent may have been in a call, so this reads no container that calls
// change.  The child has none of the parent's memory, work or threads anyway.
void inherit(State& child, const State& parent) {
  child.phase = parent.phase == Phase::running ? Phase::forked : parent.phase;
  if (parent.phase != Phase::uninitialized) child.machine = parent.machine;
  child.calls = parent.calls;
  child.calls.release_all();
  child.counts = parent.counts;
  child.memory.copy_capacities(parent.memory);
  child.run_kernels = parent.run_kernels;
}

State& state_of_this_process() {
  const pid_t process = getpid();
  State* known = current_state.load();
  if (known != nullptr && known->process == process) return *known;

  auto fresh = std::make_unique<State>();
  fresh->process = process;
  if (known != nullptr) inherit(*fresh, *known);
  return current_state.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

}  // namespace

LockedState::LockedState() : state_(state_of_this_process()), lock_(state_.mutex) {}

CallRecord& LockedState::begin_call(std::string_view name) {
  CallRecord& record = state_.calls[name];
  ++record.count;
  if (record.blocked) {
    ++record.waiting_threads;
    announce_change();
    while (record.blocked) wait_for_change();
    --record.waiting_threads;
  }
  return record;
}

void LockedState::report_violation(std::string_view call, std::string_view problem) {
  ++state_.counts.violations;
  report("violation in " + std::string(call), problem);
}

}  // namespace sim
