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
        if (std::exchange(OutsideForkWindow::forking_process, 0)) fork_handler(ForkPhase::kInChild);
      });
}

void OutsideForkWindow::enter() {
  fork_handler(ForkPhase::kBefore);
  forking_process = getpid();
}

bool OutsideForkWindow::leave() {
  const bool in_parent = std::exchange(forking_process, 0) == getpid();
  fork_handler(in_parent ? ForkPhase::kInParent : ForkPhase::kInChild);
  return in_parent;
}

}  // namespace ompmem
