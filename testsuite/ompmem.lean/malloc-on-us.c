// A program's own malloc may take its large blocks from omp_alloc.
// test-backends: mlock
// test-links: linked
// test-flags: -fno-builtin
#include "testsuite/support/allocators.h"

#include <ompmem.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
void* __libc_malloc(size_t size);
void __libc_free(void* block);
// NOLINTEND(bugprone-reserved-identifier)

static bool is_started;

void* malloc(size_t size) {
  return is_started && size >= MIB ? omp_alloc(size, omp_default_mem_alloc) : __libc_malloc(size);
}

void free(void* block) {
  if (!is_started || ompmem_free(block) != OMPMEM_SUCCESS) __libc_free(block);
}

int main(void) {
  is_started = true;
  for (int round = 0; round < 3; round++) {
    void* block = filled(malloc(2 * MIB), 2 * MIB, 1);
    omp_free(filled(omp_alloc(MIB, omp_default_mem_alloc), MIB, 2), omp_default_mem_alloc);
    CHECK(holds(block, 2 * MIB, 1));
    free(block);
  }
  ompmem_pool pool = NULL;
  ompmem_pool_stats stats = OMPMEM_POOL_STATS_INIT;
  CHECK_EQ(ompmem_get_pool(OMPMEM_KIND_PAGEABLE, OMPMEM_HOST, &pool), OMPMEM_SUCCESS);
  CHECK_EQ(ompmem_pool_get_stats(pool, &stats), OMPMEM_SUCCESS);
  CHECK_EQ(stats.live_bytes, 0);
  return 0;
}
