// Every trait works in the USM spaces, whose number is the argument.
// test-needs: gcn
// test-stderr: 0-1 ^ompmem: cannot get
// test-run: 5
// test-run: 200
// test-run: 5 abort
// test-status: 1
// test-stderr: 1 ^ompmem: out of memory
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

enum { POOL = 100000 };

static omp_memspace_handle_t space;

static void alignment_holds(void) {
  for (size_t alignment = 32; alignment <= 2 * MIB; alignment *= 16) {
    const omp_allocator_handle_t allocator = ALLOCATOR_IN(space, ALIGNED(alignment));
    CHECK(aligns_to(allocator, alignment) && is_shared(omp_alloc(24, allocator), 24));
  }
}

static void pool_size_holds(void) {
  const omp_allocator_handle_t allocator = ALLOCATOR_IN(space, POOL_SIZE(POOL), OR_NULL);
  void* block = omp_alloc(300, allocator);
  CHECK(is_shared(block, 300) && has_left(allocator, POOL - 300));
  omp_free(block, omp_null_allocator);
  CHECK(has_left(allocator, POOL));
}

static void fallbacks_apply(void) {
  void* block = omp_alloc(POOL, ALLOCATOR_IN(space, POOL_SIZE(1), ALIGNED(4096)));
  CHECK(is_plain(block, POOL) && is_aligned(block, 4096));
  block = omp_alloc(POOL, ALLOCATOR_IN(space, POOL_SIZE(1), OR_FROM(ompx_pinned_mem_alloc)));
  CHECK(is_pinned(block, POOL));
  block = omp_alloc(POOL, ALLOCATOR(POOL_SIZE(1), OR_FROM(ALLOCATOR_IN(space, OR_NULL))));
  CHECK(is_shared(block, POOL));
}

static void hints_change_nothing(void) {
  const omp_allocator_handle_t allocator =
      ALLOCATOR_IN(space, {omp_atk_sync_hint, omp_atv_private}, {omp_atk_access, omp_atv_thread},
                   {omp_atk_partition, omp_atv_nearest}, PINNED_IF(false));
  CHECK(is_shared(omp_alloc(100, allocator), 100));
}

static void equal_traits_do_not_join_spaces(void) {
  const omp_allocator_handle_t ordinary = ALLOCATOR(ALIGNED(64));
  const omp_allocator_handle_t shared = ALLOCATOR_IN(space, ALIGNED(64));
  CHECK(is_plain(omp_alloc(100, ordinary), 100) && is_shared(omp_alloc(100, shared), 100));
}

int main(int argc, char** argv) {
  require_device();
  space = (omp_memspace_handle_t)atoi(argument(argc, argv, 1));
  if (argc > 2) CHECK(grants(ALLOCATOR_IN(space, POOL_SIZE(1), OR_ABORT), POOL));
  alignment_holds();
  pool_size_holds();
  fallbacks_apply();
  hints_change_nothing();
  equal_traits_do_not_join_spaces();
  return 0;
}
