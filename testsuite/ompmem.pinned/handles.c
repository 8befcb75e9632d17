// The predefined pinned handles of GCC 16 and of the devel/omp branch pin memory.
// test-run: 200
// test-run: 9
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(int argc, char** argv) {
  CHECK_EQ(ompx_pinned_mem_alloc, 200);
  CHECK_EQ(ompx_gnu_pinned_mem_alloc, 200);
  const omp_allocator_handle_t handle = strtoul(argument(argc, argv, 1), NULL, 10);

  void* block = omp_calloc(10, 10, handle);
  CHECK(is_pinned(block, 100) && holds(block, 100, 0));
  block = omp_realloc(block, MIB, omp_null_allocator, handle);
  CHECK(is_pinned(block, MIB));
  omp_free(block, handle);

  CHECK(is_pinned(omp_alloc(100, ALLOCATOR(POOL_SIZE(1), OR_FROM(handle))), 100));
  omp_set_default_allocator(handle);
  CHECK_EQ(omp_get_default_allocator(), handle);
#pragma omp parallel num_threads(2)
  CHECK(is_pinned(omp_alloc(100, omp_null_allocator), 100));
  return 0;
}
