#include "libgomp/support/entry_scope.h"

#include <pthread.h>
#include <unistd.h>

namespace ompmem {
namespace {
void (*fork_handler)(ForkPhase) = nullptr;
bool (*in_fast_path)() = nullptr;
}  // namespace

void handle_forks(void (*handler)(ForkPhase), bool (*is_in_fast_path)()) {
  in_fast_path = is_in_fast_path;
  fork_handler = handler;
  pthread_atfork(
      EntryScope::before_fork, [] { EntryScope::after_fork(false); },
      [] { EntryScope::after_fork(true); });
}

void EntryScope::before_fork() {
  if (Hold::any(Hold::kRecords) || in_fast_path())
    ++fork_.unlocked;
  else
    enter_window();
}

void EntryScope::after_fork(bool is_child) {
  if (fork_.unlocked != 0)
    --fork_.unlocked;
  else if (std::exchange(fork_.window_pid, 0) != 0)
    fork_handler(ForkPhase::kUnlock);
  else
    return;  // A call from an earlier handler has settled the child.
  fork_.needs_repair |= is_child;
  if (fork_.needs_repair && !in_call_) repair();
}

void EntryScope::enter_window() {
  fork_handler(ForkPhase::kLock);
  fork_.window_pid = getpid();
}

bool EntryScope::settle_fork() {
  if (const int forking = std::exchange(fork_.window_pid, 0)) {
    fork_handler(ForkPhase::kUnlock);
    if (forking == getpid()) return true;
    fork_.needs_repair = true;
  }
  repair();
  return false;
}

void EntryScope::repair() {
  if (is_locked_out() || in_fast_path()) return;
  fork_.needs_repair = false;
  fork_handler(ForkPhase::kRepair);
}

}  // namespace ompmem
