// A child can allocate whatever the parent's other threads were doing at the fork.
// test-stderr: 0-1 ^ompmem: cannot pin
#include "testsuite/support/churn.h"
#include "testsuite/support/kernel.h"

static void child(void) {
  const omp_allocator_handle_t pinned = ALLOCATOR(PINNED, POOL_SIZE(4 * MIB), OR_NULL);
  for (size_t size = 16; size <= MIB; size *= 16) {
    CHECK(grants(omp_default_mem_alloc, size));
    CHECK(is_locked(omp_alloc(size, pinned), size));
  }
  omp_destroy_allocator(pinned);
}

int main(void) {
  start_churn();
  for (int i = 0; i < 50; i++) run_in_child(child);
  await_more_churn();
  return 0;
}
