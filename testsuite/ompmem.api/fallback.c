// Where a request goes when its allocator's pool is full.
// test-stderr: 1 ^ompmem: cannot pin
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

enum { SMALL_POOL = 1000, LARGE_POOL = 10000, SIZE = 4000 };

static void default_memory_is_ordinary_and_uncharged(void) {
  const omp_allocator_handle_t allocator = ALLOCATOR(PINNED, POOL_SIZE(SMALL_POOL));
  CHECK(is_pinned(omp_alloc(1, allocator), 1));
  void* spilled = omp_calloc(SIZE, 1, allocator);
  CHECK(is_ordinary(spilled, SIZE) && holds(spilled, SIZE, 0));
  CHECK(is_pinned(omp_alloc(SMALL_POOL - 1, allocator), SMALL_POOL - 1));
  omp_free(spilled, allocator);
  CHECK(is_ordinary(omp_alloc(1, allocator), 1));
}

static void default_memory_is_not_the_default_allocator(void) {
  omp_set_default_allocator(ALLOCATOR(PINNED));
  CHECK(is_ordinary(omp_alloc(SIZE, ALLOCATOR(POOL_SIZE(SMALL_POOL))), SIZE));
  omp_set_default_allocator(omp_default_mem_alloc);
}

static void null_fallback_refuses_every_routine(void) {
  const omp_allocator_handle_t allocator = ALLOCATOR(POOL_SIZE(SMALL_POOL), OR_NULL);
  CHECK(omp_alloc(SIZE, allocator) == NULL);
  CHECK(omp_aligned_alloc(32, SIZE, allocator) == NULL);
  CHECK(omp_calloc(SIZE, 1, allocator) == NULL);
  CHECK(omp_aligned_calloc(32, 1, SIZE, allocator) == NULL);
  CHECK(omp_realloc(NULL, SIZE, allocator, allocator) == NULL);
  CHECK(has_left(allocator, SMALL_POOL));
}

static void the_serving_allocator_applies_its_traits_and_pays(void) {
  const omp_allocator_handle_t last =
      ALLOCATOR(PINNED, ALIGNED(8192), POOL_SIZE(LARGE_POOL), OR_NULL);
  const omp_allocator_handle_t middle = ALLOCATOR(POOL_SIZE(SMALL_POOL), OR_FROM(last));
  const omp_allocator_handle_t first = ALLOCATOR(POOL_SIZE(SMALL_POOL), OR_FROM(middle));
  void* block = omp_alloc(SIZE, first);
  CHECK(is_pinned(block, SIZE) && is_aligned(block, 8192));
  CHECK(has_left(last, LARGE_POOL - SIZE));
  CHECK(omp_alloc(LARGE_POOL, first) == NULL);
  omp_free(block, first);
  CHECK(has_left(last, LARGE_POOL));
}

int main(void) {
  default_memory_is_ordinary_and_uncharged();
  default_memory_is_not_the_default_allocator();
  null_fallback_refuses_every_routine();
  the_serving_allocator_applies_its_traits_and_pays();
  return 0;
}
