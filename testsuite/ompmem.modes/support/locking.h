// Whether the kernel locks all of this process's memory.
#ifndef OMPMEM_TESTSUITE_MODES_LOCKING_H
#define OMPMEM_TESTSUITE_MODES_LOCKING_H

#include "testsuite/support/kernel.h"

// NOLINTBEGIN(modernize-*): this header is C.

static inline bool may_lock_everything(void) {
  struct rlimit limit;
  CHECK_EQ(getrlimit(RLIMIT_MEMLOCK, &limit), 0);
  if (limit.rlim_cur == RLIM_INFINITY) return true;
  const size_t size = limit.rlim_cur + 64 * KIB;
  void* memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  // The system call, because a sanitizer's mlock always succeeds.
  const bool locked = syscall(SYS_mlock2, memory, size, MLOCK_ONFAULT) == 0;
  CHECK_EQ(munmap(memory, size), 0);
  return locked;
}

static inline void require_no_lock_limit(void) {
  if (!may_lock_everything()) unsupported("the memlock limit is finite");
}

// A locked mapping must also stay empty until it is touched, or thread stacks would fill memory.
static inline bool locks_new_mappings(void) {
  void* page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(page != MAP_FAILED);
  unsigned char resident = 0;
  CHECK_EQ(mincore(page, 1, &resident), 0);
  CHECK_EQ(resident & 1, 0);
  const bool locked = is_locked(page, 1);
  CHECK_EQ(munmap(page, 1), 0);
  return locked;
}

// NOLINTEND(modernize-*)

#endif
