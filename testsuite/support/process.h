// Threads and child processes.
#ifndef OMPMEM_TESTSUITE_SUPPORT_PROCESS_H
#define OMPMEM_TESTSUITE_SUPPORT_PROCESS_H

#include "testsuite/support/check.h"

#include <pthread.h>
#include <sys/wait.h>

// NOLINTBEGIN(modernize-*): this header is C.

static inline pthread_t start_thread(void* (*body)(void*), void* data) {
  pthread_t thread;
  CHECK_EQ(pthread_create(&thread, NULL, body, data), 0);
  return thread;
}

static inline void* join_thread(pthread_t thread) {
  void* result = NULL;
  CHECK_EQ(pthread_join(thread, &result), 0);
  return result;
}

static inline void* run_in_thread(void* (*body)(void*), void* data) {
  return join_thread(start_thread(body, data));
}

// The child leaves through exit, so that the library's exit handling runs there too.
static inline void run_in_child(void (*body)(void)) {
  enum { SECONDS_UNTIL_DEADLOCKED = 60 };
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    alarm(SECONDS_UNTIL_DEADLOCKED);
    body();
    exit(0);
  }
  int wait_status = -1;
  CHECK_EQ(waitpid(child, &wait_status, 0), child);
  CHECK_EQ(wait_status, 0);
}

// NOLINTEND(modernize-*)

#endif
