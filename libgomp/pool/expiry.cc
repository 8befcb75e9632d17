#include "libgomp/pool/expiry.h"

#include <pthread.h>

#include <csignal>
#include <cstdlib>
#include <ctime>

#include "libgomp/pool/heap.h"
#include "libgomp/support/background.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/shelter.h"

namespace ompmem::pool::expiry {
namespace {

constexpr timespec kInterval{1, 0};
constexpr Milliseconds kPauseAfterFailure = 10'000;

enum class State { kAbsent, kAsked, kLooking };
constinit std::atomic<State> state{State::kAbsent};

constinit std::atomic<Milliseconds> next_try{0};

void* run(void*) {
  pthread_setname_np(pthread_self(), "ompmem");
  for (State looked = State::kLooking;; looked = State::kLooking) {
    nanosleep(&kInterval, nullptr);
    state = State::kLooking;
    // It blocks every signal, and must not keep the process alive.
    if (is_last_thread()) return nullptr;
    if (BackgroundWork::run(Heap::release_expired))
      state = State::kAsked;
    else if (BackgroundWork::is_stopped() || state.compare_exchange_strong(looked, State::kAbsent))
      return nullptr;
  }
}

void start() {
  const KeepErrno keep;
  const DriverScope allocates;
  static constinit Once once;
  once.run([] { atexit(BackgroundWork::stop); });
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  // The program's thread-local storage comes out of the stack.
  int error = EINVAL;
  for (size_t size = kMiB / 4; error == EINVAL && size <= 4096 * kMiB; size *= 4) {
    pthread_attr_setstacksize(&attributes, size);
    error = pthread_create(&thread, &attributes, run, nullptr);
  }
  if (error != 0) {
    next_try = coarse_now() + kPauseAfterFailure;
    state = State::kAbsent;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace

void watch() {
  if (!is_watching() && coarse_now() >= next_try && state.exchange(State::kAsked) == State::kAbsent)
    sheltered([] { start(); });
}

bool is_watching() { return state.load(std::memory_order_relaxed) == State::kAsked; }

void on_fork(ForkPhase phase) {
  if (phase != ForkPhase::kRepair) return;
  state = State::kAbsent;
  BackgroundWork::forget_in_child();
}

}  // namespace ompmem::pool::expiry
