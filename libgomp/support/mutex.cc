#include "libgomp/support/mutex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

#include "libgomp/support/process.h"

namespace ompmem {
namespace {

void futex(std::atomic<int>& word, int operation, int value) {
  const KeepErrno keep;
  syscall(SYS_futex, &word, operation, value, nullptr);
}

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

}  // namespace

void Mutex::lock_slow() {
  // The pool holds a lock for less time than a sleep and a wake-up take.
  constexpr int kSpins = 200;
  for (int spin = 0; spin < kSpins; ++spin) {
    relax();
    int expected = kFree;
    if (state_.load(std::memory_order_relaxed) == kFree &&
        state_.compare_exchange_weak(expected, kHeld, std::memory_order_acquire))
      return;
  }
  while (state_.exchange(kAwaited, std::memory_order_acquire) != kFree)
    futex(state_, FUTEX_WAIT_PRIVATE, kAwaited);
}

void Mutex::wake_one() { futex(state_, FUTEX_WAKE_PRIVATE, 1); }

bool Once::claim() {
  const int self = getpid();
  for (int seen = state_.load(); seen != kDone; seen = state_.load()) {
    if (seen == self)
      futex(state_, FUTEX_WAIT_PRIVATE, self);
    else if (state_.compare_exchange_strong(seen, self))
      return true;
  }
  return false;
}

void Once::finish() {
  state_.store(kDone, std::memory_order_release);
  futex(state_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

}  // namespace ompmem
