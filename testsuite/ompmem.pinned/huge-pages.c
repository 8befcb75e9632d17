// Big blocks from mmap are placed and marked for huge pages.
// test-backends: mlock
#include "testsuite/support/allocators.h"
#include "testsuite/support/kernel.h"

static void check_allocator(omp_allocator_handle_t allocator) {
  void* block = omp_alloc(4 * MIB, allocator);
  CHECK(is_aligned(block, 2 * MIB));
  CHECK_EQ(bytes_with_flag(block, 4 * MIB, " hg "), 4 * MIB);
  omp_free(block, allocator);
}

int main(void) {
  if (access("/sys/kernel/mm/transparent_hugepage", F_OK) != 0) unsupported("no huge pages");
  check_allocator(omp_default_mem_alloc);
  check_allocator(ompx_pinned_mem_alloc);
  return 0;
}
