// Each predefined handle and space has its value and its kind of memory.
// test-links: linked preloaded without-libgomp
// test-needs: gcn
// test-run:
// test-run: OMPMEM_SIM_HSA_SVM=none
// test-backends: hsa-sim
// test-run: OMPMEM_SIM_HSA_SVM=default
// test-backends: hsa-sim
// test-run: OMPMEM_PLUGIN=auto
// test-backends: mlock
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

_Static_assert(ompx_unified_shared_mem_space == 5 && ompx_unified_shared_mem_alloc == 10, "");
_Static_assert(ompx_host_mem_space == 6 && ompx_host_mem_alloc == 11, "");
_Static_assert(ompx_gnu_managed_mem_space == 200 && ompx_gnu_managed_mem_alloc == 201, "");

static void check_gives(omp_allocator_handle_t allocator, bool (*is_right)(void*, size_t)) {
  CHECK(allocator != omp_null_allocator);
  for (size_t size = 1; size <= MIB; size *= 32) {
    void* block = filled(omp_alloc(size, allocator), size, 1);
    if (!is_right(block, size)) FAIL("%zu bytes of allocator %lu", size, (uintptr_t)allocator);
    CHECK(is_aligned(block, 16));
    omp_free(block, allocator);
  }
}

int main(void) {
  require_device();
  check_gives(ompx_unified_shared_mem_alloc, is_shared);
  check_gives(ompx_gnu_managed_mem_alloc, is_shared);
  check_gives(ompx_host_mem_alloc, is_plain);
  check_gives(omp_init_allocator(ompx_unified_shared_mem_space, 0, NULL), is_shared);
  check_gives(omp_init_allocator(ompx_gnu_managed_mem_space, 0, NULL), is_shared);
  check_gives(omp_init_allocator(ompx_host_mem_space, 0, NULL), is_plain);
  check_gives(ALLOCATOR_IN(ompx_host_mem_space, PINNED), is_pinned);
  check_gives(omp_default_mem_alloc, is_plain);

  omp_set_default_allocator(ompx_unified_shared_mem_alloc);
  CHECK_EQ(omp_get_default_allocator(), ompx_unified_shared_mem_alloc);
  CHECK(is_shared(omp_alloc(100, omp_null_allocator), 100));
  CHECK(is_plain(omp_alloc(100, ompx_host_mem_alloc), 100));
  CHECK(!grants(ompx_host_mem_alloc, opaque(SIZE_MAX / 4)));
  return 0;
}
