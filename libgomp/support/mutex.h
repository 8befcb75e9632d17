// Locks that are ready without a constructor, since libgomp may call us before ours has run.
#pragma once

#include <atomic>

#include "libgomp/support/hold.h"
#include "libgomp/support/lock_rank.h"
#include "libgomp/support/process.h"

namespace ompmem {

class Mutex {
 public:
  explicit constexpr Mutex(LockRank rank) : rank_(rank) {}

  void lock(bool beside_peers = false) {
    if (kHasChecker) check_order(beside_peers || rank_ == LockRank::kShortage);
    Hold::begin(kind());
    int expected = kFree;
    if (!state_.compare_exchange_strong(expected, kHeld, std::memory_order_acquire)) [[unlikely]]
      lock_slow();
  }

  void unlock() {
    if (kHasChecker) leave_order();
    if (state_.exchange(kFree, std::memory_order_release) == kAwaited) [[unlikely]]
      wake_one();
    Hold::end(kind());
  }

  bool is_held() const { return state_.load(std::memory_order_relaxed) != kFree; }

  // So that the child sees no half-made change.
  void hold_across_fork(ForkPhase phase) {
    if (phase == ForkPhase::kLock) lock(true);
    if (phase == ForkPhase::kUnlock) unlock();
  }

  // For a lock that is not held across fork: its holder does not exist in the child.
  void reset_in_child() { state_ = kFree; }

 private:
  enum : int { kFree, kHeld, kAwaited };
  Hold::Kind kind() const { return rank_ < LockRank::kObjectWalk ? Hold::kTurn : Hold::kRecords; }
  void lock_slow();
  void wake_one();
  void check_order(bool beside_peers) const;
  void leave_order() const;

  std::atomic<int> state_{kFree};
  LockRank rank_;
};

class [[nodiscard]] Lock {
 public:
  explicit Lock(Mutex& mutex) : mutex_(mutex) { mutex_.lock(); }
  Lock(const Lock&) = delete;
  ~Lock() { mutex_.unlock(); }

 private:
  Mutex& mutex_;
};

// Runs an action once. If fork interrupts another thread's run, the child runs it afresh.
class Once {
 public:
  template <class Action>
  void run(Action action) {
    if (done()) return;
    const Hold hold(Hold::kTurn);
    if (!claim()) return;
    action();
    finish();
  }

  bool done() const { return state_.load(std::memory_order_acquire) == kDone; }

 private:
  enum : int { kIdle = 0, kDone = -1 };  // Otherwise the pid of the process that is running it.
  bool claim();
  void finish();
  std::atomic<int> state_{kIdle};
};

}  // namespace ompmem
