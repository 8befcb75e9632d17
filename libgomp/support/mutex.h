// Locks that are ready without a constructor, since libgomp may call us before ours has run.
#pragma once

#include <atomic>

namespace ompmem {

class Mutex {
 public:
  void lock() {
    int expected = kFree;
    if (!state_.compare_exchange_strong(expected, kHeld, std::memory_order_acquire)) [[unlikely]]
      lock_slow();
  }

  void unlock() {
    if (state_.exchange(kFree, std::memory_order_release) == kAwaited) [[unlikely]]
      wake_one();
  }

 private:
  enum : int { kFree, kHeld, kAwaited };
  void lock_slow();
  void wake_one();
  std::atomic<int> state_{kFree};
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
    if (done() || !claim()) return;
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
