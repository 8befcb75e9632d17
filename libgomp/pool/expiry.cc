#include "libgomp/pool/expiry.h"

#include <pthread.h>

#include <csignal>
#include <cstdlib>
#include <ctime>

#include "libgomp/pool/heap.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/shelter.h"

namespace ompmem::pool::expiry {
namespace {

constexpr timespec kInterval{1, 0};
constexpr size_t kStackSize = 1 * kMiB;  // For a driver, and the program's thread-local storage.

enum class State { kAbsent, kAsked, kLooking };
constinit std::atomic<State> state{State::kAbsent};

constinit std::atomic<bool> is_at_work{false};
constinit std::atomic<bool> is_exiting{false};

// A driver must not be called once its own exit handler has run.
void stop() {
  is_exiting = true;
  while (is_at_work) nap();
}

void* run(void*) {
  pthread_setname_np(pthread_self(), "ompmem");
  for (State looked = State::kLooking;; looked = State::kLooking) {
    nanosleep(&kInterval, nullptr);
    state = State::kLooking;
    is_at_work = true;
    const bool goes_on = !is_exiting && Heap::release_expired();
    is_at_work = false;
    if (goes_on)
      state = State::kAsked;
    else if (is_exiting || state.compare_exchange_strong(looked, State::kAbsent))
      return nullptr;
  }
}

// If no thread can be had, memory expires only as the program goes on freeing.
void start() {
  const KeepErrno keep;
  const DriverScope allocates;
  static constinit Once once;
  once.run([] { atexit(stop); });
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, kStackSize);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  pthread_create(&thread, &attributes, run, nullptr);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace

void watch() {
  if (!is_watching() && state.exchange(State::kAsked) == State::kAbsent) sheltered([] { start(); });
}

bool is_watching() { return state.load(std::memory_order_relaxed) == State::kAsked; }

void on_fork(ForkPhase phase) {
  if (phase != ForkPhase::kRepair) return;
  state = State::kAbsent;
  is_at_work = false;
}

}  // namespace ompmem::pool::expiry
