#include "libgomp/tracing/truncation.h"

#include <atomic>
#include <csignal>
#include <utility>

#include "libgomp/support/process.h"

namespace ompmem::tracing::truncation {
namespace {

constinit std::atomic<bool (*)(void*)> absorber{nullptr};
constinit struct sigaction programs {};  // Written only while our handler is not in place.
constinit std::atomic<unsigned> installations{0};
constinit std::atomic<bool> is_installing{false};

void on_signal(int, siginfo_t* info, void*);

bool is_ours(struct sigaction& current) {
  return sigaction(SIGBUS, nullptr, &current) == 0 && current.sa_sigaction == on_signal;
}

void on_signal(int, siginfo_t* info, void*) {
  const KeepErrno keep;
  const bool is_fault = info->si_code > 0;
  if (is_fault && absorber.load()(info->si_addr)) return;
  // Another thread may just have put the program's handler back. If this thread comes here again,
  // that handler has had its turn, and passed the signal on to us.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local unsigned seen = 0;
  const bool is_again = std::exchange(seen, installations.load()) == installations;
  if (struct sigaction current{}; is_ours(current))
    sigaction(SIGBUS, &programs, nullptr);
  else if (is_again)
    signal(SIGBUS, SIG_DFL);
  if (!is_fault) raise(SIGBUS);  // A fault comes again by itself.
}

}  // namespace

void guard(bool (*absorb)(void* address)) {
  absorber = absorb;
  // The kernel ends a process whose thread faults with the signal blocked.
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, SIGBUS);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  struct sigaction action {};
  if (is_ours(action) || is_installing.exchange(true)) return;
  if (!is_ours(action)) {
    programs = action;
    ++installations;
    action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigaction(SIGBUS, &action, nullptr);
  }
  is_installing = false;
}

}  // namespace ompmem::tracing::truncation
