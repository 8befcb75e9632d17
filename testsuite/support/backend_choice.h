// Checks which backend ompmem chose, by its own word and by what happens to memory.
#ifndef OMPMEM_TESTSUITE_SUPPORT_BACKEND_CHOICE_H
#define OMPMEM_TESTSUITE_SUPPORT_BACKEND_CHOICE_H

#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

#include <ompmem.h>

// Any other name is that of a mock plugin, which fills its memory with its name's first letter.
static inline void check_backend_is(const char* expected) {
  const char* chosen = FUNCTION_IN(RTLD_DEFAULT, ompmem_pinned_backend)();
  if (!equals(chosen, expected)) FAIL("the backend is %s, not %s", chosen, expected);

  void* block = omp_alloc(100, ompx_pinned_mem_alloc);
  if (equals(expected, "mlock")) {
    CHECK(is_locked(block, 100));
    return;
  }
  if (equals(expected, "unavailable")) {
    CHECK(block == NULL);
    CHECK(grants(ALLOCATOR(PINNED), MIB));
  } else if (equals(expected, "cuda")) {
    CHECK(cuda_has_pinned(block, 100));
  } else if (equals(expected, "hsa")) {
    CHECK(on_hsa() && is_pinned(block, 100));
  } else {
    CHECK(holds(block, 100, expected[0]));
  }
  CHECK_EQ(locked_bytes(), 0);
}

#endif
