#include "libgomp/support/mutex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <climits>

#include "libgomp/support/message.h"

namespace ompmem {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local uint32_t held_ranks = 0;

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

void Mutex::check_order(bool beside_peers) const {
  const auto rank = static_cast<unsigned>(rank_);
  if (held_ranks >> rank > unsigned{beside_peers})
    abort_with("broken invariant, which is a bug in ompmem: lock %u is taken under lock %u", rank,
               static_cast<unsigned>(std::bit_width(held_ranks) - 1));
  held_ranks |= 1U << rank;
}

void Mutex::leave_order() const { held_ranks &= ~(1U << static_cast<unsigned>(rank_)); }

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
