// Sizes that overflow when multiplied or rounded give NULL and leave the allocator sound.
// test-stderr: 0-1 ^ompmem: cannot pin
#include "testsuite/support/allocators.h"

static void check_allocator(omp_allocator_handle_t allocator) {
  const size_t huge_sizes[] = {SIZE_MAX,           SIZE_MAX - 15,    SIZE_MAX - 4095,
                               SIZE_MAX - 2 * MIB, SIZE_MAX / 2 + 1, SIZE_MAX / 2,
                               SIZE_MAX / 16 + 1};
  void* small = filled(omp_alloc(100, allocator), 100, 9);
  void* large = filled(omp_alloc(MIB, allocator), MIB, 9);
  for (size_t i = 0; i < COUNT(huge_sizes); i++) {
    const size_t size = opaque(huge_sizes[i]);
    CHECK(omp_alloc(size, allocator) == NULL);
    CHECK(omp_aligned_alloc(2 * MIB, size, allocator) == NULL);
    CHECK(omp_calloc(1, size, allocator) == NULL);
    CHECK(omp_realloc((void*)address_of(small), size, allocator, allocator) == NULL);
    CHECK(omp_realloc((void*)address_of(large), size, allocator, allocator) == NULL);
  }
  const size_t wraps_to_16 = opaque(SIZE_MAX / 16 + 2), top_bit = opaque(SIZE_MAX / 2 + 1);
  CHECK(omp_calloc(wraps_to_16, 16, allocator) == NULL);
  CHECK(omp_aligned_calloc(16, 16, wraps_to_16, allocator) == NULL);
  CHECK(omp_aligned_alloc(top_bit, 64, allocator) == NULL);
  CHECK(omp_aligned_alloc(top_bit, top_bit, allocator) == NULL);
  CHECK(holds(small, 100, 9) && holds(large, MIB, 9));
  omp_free(small, allocator);
  omp_free(large, allocator);
}

int main(void) {
  check_allocator(omp_default_mem_alloc);
  check_allocator(ompx_pinned_mem_alloc);
  check_allocator(ALLOCATOR(PINNED, ALIGNED(4096)));
  check_allocator(ALLOCATOR(POOL_SIZE(SIZE_MAX - 1), OR_NULL));
  const omp_allocator_handle_t limited = ALLOCATOR(POOL_SIZE(2 * MIB), OR_NULL);
  check_allocator(limited);
  CHECK(has_left(limited, 2 * MIB));
  return 0;
}
