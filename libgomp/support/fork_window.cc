#include "libgomp/support/fork_window.h"

#include <pthread.h>
#include <unistd.h>

#include <utility>

namespace ompmem {
namespace {
void (*fork_handler)(ForkPhase) = nullptr;
}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local int OutsideForkWindow::forking_process =
    0;

void handle_forks(void (*handler)(ForkPhase)) {
  fork_handler = handler;
  pthread_atfork(
      OutsideForkWindow::enter, [] { OutsideForkWindow::leave(); },
      [] {
        if (OutsideForkWindow::forking_process != 0) OutsideForkWindow::leave(true);
      });
}

void OutsideForkWindow::enter() {
  fork_handler(ForkPhase::kLock);
  forking_process = getpid();
}

bool OutsideForkWindow::leave(bool is_child) {
  const bool in_parent = std::exchange(forking_process, 0) == getpid() && !is_child;
  fork_handler(ForkPhase::kUnlock);
  if (!in_parent) fork_handler(ForkPhase::kRepair);
  return in_parent;
}

}  // namespace ompmem
