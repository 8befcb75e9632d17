// Before a request fails, idle threads' caches and other kinds' free chunks are given back.
// test-links: linked
// test-backends: mlock *-sim
// test-run: OMPMEM_KEEP=1G OMPMEM_PINNED_LIMIT=4M idle-threads
// test-run: OMPMEM_KEEP=1G OMPMEM_PINNED_LIMIT=4M other-space
// test-run: OMPMEM_KEEP=1G address-space
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

#include <ompmem.h>

static void cache_ordinary_memory_up_to_address_limit(void) {
  CHECK(grants(ompx_pinned_mem_alloc, 100));
  const size_t before = status_bytes("VmSize:");
  ompmem_pool pool = NULL;
  void* block = NULL;
  CHECK_EQ(ompmem_get_pool(OMPMEM_KIND_PAGEABLE, OMPMEM_HOST, &pool), OMPMEM_SUCCESS);
  CHECK(ompmem_pool_alloc(pool, 32 * MIB, &block) == OMPMEM_SUCCESS &&
        ompmem_free(block) == OMPMEM_SUCCESS);
  CHECK_LE(before + 32 * MIB, status_bytes("VmSize:"));
  struct rlimit limit;
  CHECK_EQ(getrlimit(RLIMIT_AS, &limit), 0);
  limit.rlim_cur = status_bytes("VmSize:") + MIB;
  CHECK_EQ(setrlimit(RLIMIT_AS, &limit), 0);
}

int main(int argc, char** argv) {
  const char* holder = argument(argc, argv, 1);
  require_pinnable(8 * MIB);
  if (equals(holder, "idle-threads")) {
#pragma omp parallel num_threads(6)
    for (size_t size = 16; size <= 16 * KIB; size *= 4) CHECK(grants(ompx_pinned_mem_alloc, size));
  } else if (equals(holder, "other-space")) {
    CHECK(grants(ALLOCATOR_IN(ompx_host_mem_space, PINNED, OR_NULL), 3 * MIB));
  } else {
    cache_ordinary_memory_up_to_address_limit();
  }
  CHECK(pinned_bytes() > 0);
  CHECK(is_pinned(omp_alloc(4 * MIB, ompx_pinned_mem_alloc), 4 * MIB));
  return 0;
}
