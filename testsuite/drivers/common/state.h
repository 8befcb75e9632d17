// The vendor-neutral state of a simulated driver, and the one lock over it and the vendor's own.
//  - Nothing is ever destroyed, so the driver works during and after exit.
//  - The lock is dropped while a call is blocked or waits, and while a kernel or callback runs.
//  - A forked child gets a new State on first use.  No fork handler is involved, so the driver
//    adds no lock order of its own to the client's handlers.

#ifndef OMPMEM_TESTSUITE_DRIVERS_COMMON_STATE_H
#define OMPMEM_TESTSUITE_DRIVERS_COMMON_STATE_H

#include <sys/types.h>

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>

#include "testsuite/drivers/common/calls.h"
#include "testsuite/drivers/common/memory.h"
#include "testsuite/drivers/common/settings.h"
#include "testsuite/drivers/common/work.h"
#include "testsuite/drivers/sim.h"

namespace sim {

enum class Phase { uninitialized, running, forked, shut_down };

struct Counts {
  std::array<std::array<uint64_t, kind_count>, 2> bytes_copied{};  // By direction and host side.
  uint64_t launches = 0;
  uint64_t violations = 0;
};

struct State {
  Phase phase = Phase::uninitialized;
  std::optional<Machine> machine;  // Set, and constant, while the driver is initialised.
  CallTable calls;
  Counts counts;
  Memory memory;
  WorkQueue work;

  bool run_kernels = true;
  sim_launch last_launch{};
  uint64_t last_launch_number = 0;

  pid_t process = 0;
  std::mutex mutex;
  std::condition_variable changed;
};

class LockedState {
 public:
  LockedState();

  State* operator->() const { return &state_; }

  // Counts the call, and waits while the test blocks it.
  CallRecord& begin_call(std::string_view name);
  void report_violation(std::string_view call, std::string_view problem);

  void announce_change() { state_.changed.notify_all(); }
  void wait_for_change() { state_.changed.wait(lock_); }

  template <class Predicate>
  bool wait_until(std::chrono::milliseconds timeout, Predicate holds) {
    return state_.changed.wait_for(lock_, timeout, holds);
  }

  template <class Function>
  void unlocked(Function function) {
    lock_.unlock();
    function();
    lock_.lock();
  }

 private:
  State& state_;
  std::unique_lock<std::mutex> lock_;
};

}  // namespace sim

#endif
