// Blocks that a leak checker must tell apart.
#ifndef OMPMEM_TESTSUITE_BUGS_SUPPORT_LEAKS_H
#define OMPMEM_TESTSUITE_BUGS_SUPPORT_LEAKS_H

#include "testsuite/ompmem.bugs/support/subject.h"
#include "testsuite/support/process.h"

static void** volatile holders[2 * COUNT(kind_names)];

// The only pointer to a block of malloc's is in the subject, which stays reachable.
static inline void* keep_through_subject(void* unused) {
  void** holder = (void**)new_subject(predefined_allocator());
  holders[2 * subject.kind + (subject.size == LARGE)] = holder;
  holder[5] = malloc(777);
  CHECK(holder[5] != NULL);
  return unused;
}

static inline void* lose_subject(void* unused) {
  new_subject(predefined_allocator());
  return unused;
}

// A thread that has ended leaves no stale pointer in a register or on a live stack.
static inline void keep_reachable(void) { run_in_thread(keep_through_subject, NULL); }

static inline void leak(void) { run_in_thread(lose_subject, NULL); }

#endif
