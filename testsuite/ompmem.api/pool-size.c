// pool_size counts the user's bytes exactly, whatever the alignment, and never drifts.
// test-run: ordinary
// test-run: pinned
// test-stderr: 1 ^ompmem: cannot pin
#include "testsuite/support/allocators.h"

enum { POOL = 2 << 20 };

static void each_size_is_charged_as_asked(omp_allocator_handle_t allocator) {
  for (size_t i = 0; i < COUNT(assorted_sizes); i++) {
    void* block = omp_alloc(assorted_sizes[i], allocator);
    CHECK(has_left(allocator, POOL - assorted_sizes[i]));
    omp_free(block, omp_null_allocator);
    CHECK(has_left(allocator, POOL));
  }
}

static void a_resize_is_charged_by_its_difference(omp_allocator_handle_t allocator) {
  const size_t sizes[] = {10, 11, 70000, POOL - 1, POOL, 70001, 9};
  void* block = NULL;
  for (size_t i = 0; i < COUNT(sizes); i++) {
    block = filled(omp_realloc(block, sizes[i], allocator, allocator), sizes[i], 5);
    CHECK(omp_realloc((void*)address_of(block), POOL + 1, allocator, allocator) == NULL);
    CHECK(holds(block, sizes[i], 5));
    CHECK(has_left(allocator, POOL - sizes[i]));
  }
  CHECK(omp_realloc(block, opaque(0), allocator, allocator) == NULL);
  CHECK(has_left(allocator, POOL));
}

static void equal_traits_do_not_share_a_pool(bool pinned) {
  const omp_allocator_handle_t first = ALLOCATOR(PINNED_IF(pinned), POOL_SIZE(100), OR_NULL);
  const omp_allocator_handle_t second = ALLOCATOR(PINNED_IF(pinned), POOL_SIZE(100), OR_NULL);
  void* of_first = omp_alloc(30, first);
  CHECK(omp_alloc(31, second) != NULL);
  CHECK(has_left(first, 70) && has_left(second, 69));
  omp_free(of_first, omp_null_allocator);
  CHECK(has_left(first, 100) && has_left(second, 69));
}

int main(int argc, char** argv) {
  const bool pinned = equals(argument(argc, argv, 1), "pinned");
  for (size_t alignment = 1; alignment <= 4096; alignment *= 64) {
    const omp_allocator_handle_t allocator =
        ALLOCATOR(PINNED_IF(pinned), ALIGNED(alignment), POOL_SIZE(POOL), OR_NULL);
    each_size_is_charged_as_asked(allocator);
    a_resize_is_charged_by_its_difference(allocator);
    omp_destroy_allocator(allocator);
  }
  equal_traits_do_not_share_a_pool(pinned);
  return 0;
}
