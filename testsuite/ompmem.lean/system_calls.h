// Counts the system calls or the instructions of a piece of code, by tracing a child that runs it.
#ifndef OMPMEM_TESTSUITE_LEAN_SYSTEM_CALLS_H
#define OMPMEM_TESTSUITE_LEAN_SYSTEM_CALLS_H

#include "testsuite/support/check.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

struct system_calls {
  size_t all;
  size_t to_backend;  // Chunks locked, resized or given back.
  size_t clones;
  int trims_to_come;  // Aligning a new mapping takes up to two munmap calls, which release nothing.
};

static inline void note_system_call(struct system_calls* calls, uint64_t number) {
  if (number == SYS_exit_group) return;
  calls->all++;
  calls->clones += number == SYS_clone;
  if (number == SYS_munmap && calls->trims_to_come > 0) {
    calls->trims_to_come--;
    return;
  }
  calls->trims_to_come = number == SYS_mmap ? 2 : 0;
  calls->to_backend +=
      number == SYS_mlock || number == SYS_mlock2 || number == SYS_mremap || number == SYS_munmap;
}

// Both functions run in the child, and only the second is watched.
static inline pid_t start_traced(void (*warm_up)(void), void (*body)(void)) {
  fflush(stdout);
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    warm_up();
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0) _exit(EXIT_UNSUPPORTED);
    kill(getpid(), SIGSTOP);
    body();
    _exit(0);
  }

  int status = 0;
  CHECK_EQ(waitpid(child, &status, 0), child);
  if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_UNSUPPORTED) unsupported("ptrace is barred");
  CHECK(WIFSTOPPED(status) && WSTOPSIG(status) == SIGSTOP);
  const uintptr_t options = PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;
  CHECK_EQ(ptrace(PTRACE_SETOPTIONS, child, NULL, (void*)options), 0);
  return child;
}

static inline size_t instructions_of(void (*warm_up)(void), void (*body)(void)) {
  const pid_t child = start_traced(warm_up, body);
  size_t count = 0;
  int status = 0;
  do {
    CHECK_EQ(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL), 0);
    CHECK_EQ(waitpid(child, &status, 0), child);
    count++;
  } while (WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP);
  CHECK_EQ(status, 0);
  return count;
}

static inline struct system_calls system_calls_of(void (*warm_up)(void), void (*body)(void)) {
  enum { SYSTEM_CALL_STOP = SIGTRAP | 0x80 };
  const pid_t child = start_traced(warm_up, body);
  int status = 0;
  struct system_calls calls = {0};
  for (;;) {
    CHECK_EQ(ptrace(PTRACE_SYSCALL, child, NULL, NULL), 0);
    CHECK_EQ(waitpid(child, &status, 0), child);
    if (!WIFSTOPPED(status)) break;
    CHECK_EQ(WSTOPSIG(status), SYSTEM_CALL_STOP);
    struct __ptrace_syscall_info call;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, child, (void*)sizeof call, &call) < 0) {
      unsupported("the kernel does not name traced calls");
    }
    if (call.op == PTRACE_SYSCALL_INFO_ENTRY) note_system_call(&calls, call.entry.nr);
  }
  CHECK_EQ(status, 0);
  return calls;
}

static inline void no_warm_up(void) {}

#endif
