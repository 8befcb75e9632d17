// Big pinned blocks from mmap are placed and marked for huge pages. Ordinary memory is not.
// test-backends: mlock
#include "testsuite/support/allocators.h"
#include "testsuite/support/kernel.h"

int main(void) {
  if (access("/sys/kernel/mm/transparent_hugepage", F_OK) != 0) unsupported("no huge pages");
  void* block = omp_alloc(4 * MIB, ompx_pinned_mem_alloc);
  CHECK(is_aligned(block, 2 * MIB));  // Only later ones are staggered.
  CHECK_EQ(bytes_with_flag(block, 4 * MIB, " hg "), 4 * MIB);
  CHECK_EQ(bytes_with_flag(omp_alloc(4 * MIB, omp_default_mem_alloc), 4 * MIB, " hg "), 0);
  for (int i = 0; i < 2000; i++) block = omp_alloc(60 * KIB, omp_default_mem_alloc);
  CHECK_EQ(bytes_with_flag(block, 60 * KIB, " hg "), 0);
  return 0;
}
