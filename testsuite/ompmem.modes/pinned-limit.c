// Under a finite `ulimit -l` the mode says how to lift it, and everything else works.
// test-flags: -foffload-memory=pinned
// test-links: linked
// test-stderr: 1 ^ompmem: .*-foffload-memory=pinned.*ulimit -l unlimited
#include "testsuite/ompmem.modes/support/locking.h"
#include "testsuite/ompmem.modes/support/modes.h"
#include "testsuite/support/allocators.h"

static void lower_limit(void) { limit_locked_memory(4 * MIB); }

// Only these run earlier than the mode's start.
__attribute__((used, section(".preinit_array"))) static void (*const first)(void) = lower_limit;

int main(void) {
  CHECK(!locks_new_mappings());
  int threads = 0;
#pragma omp parallel num_threads(8) reduction(+ : threads)
  threads++;
  CHECK_EQ(threads, 8);

  CHECK(is_pinned(omp_alloc(MIB, ALLOCATOR(PINNED, OR_NULL)), MIB));
  void* beyond_limit = malloc(8 * MIB);
  CHECK(is_drivers_if_large(beyond_limit, 8 * MIB));
  free(beyond_limit);
  return 0;
}
