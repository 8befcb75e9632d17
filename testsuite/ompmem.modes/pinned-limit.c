// Under a finite `ulimit -l` everything else works. The mode says how to lift it, unless a driver
// pins.
// test-flags: -foffload-memory=pinned
// test-links: linked
// test-run:
// test-backends: mlock
// test-stderr: 1 ^ompmem: .*-foffload-memory=pinned.*ulimit -l unlimited
// test-run:
// test-backends: cuda-* hsa-*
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
