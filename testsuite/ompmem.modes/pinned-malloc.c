// The pinned trait and the program's large blocks get driver memory; small blocks do not.
// test-flags: -foffload-memory=pinned
// test-links: linked
// test-stderr: 0-1 ^ompmem: .*does not lock all memory
#include "testsuite/ompmem.modes/support/c_functions.h"
#include "testsuite/support/allocators.h"

static void check_realloc(void) {
  void* block = filled(malloc(100), 100, 1);
  block = resized(block, 100, LARGE);
  CHECK(is_drivers_if_large(block, LARGE));
  block = resized(block, LARGE, 3 * MIB);
  CHECK(is_drivers_if_large(block, 3 * MIB));
  free(resized(block, 3 * MIB, 100));
}

int main(void) {
  CHECK(is_pinned(omp_alloc(100, ALLOCATOR(PINNED, OR_NULL)), 100));
  const size_t sizes[] = {100, LARGE - 1, LARGE, 3 * MIB};
  for (size_t i = 0; i < COUNT(sizes); i++) check_c_functions(sizes[i], is_drivers_if_large);
  check_realloc();
  CHECK(is_hosts(omp_alloc(MIB, ompx_host_mem_alloc), MIB));
  return 0;
}
