// omp_calloc gives zeroes from fresh memory, which a driver leaves dirty, and after any reuse.
// test-run: ordinary
// test-run: pinned
#include "testsuite/support/allocators.h"

static void check_and_dirty(void* block, size_t size) {
  if (!holds(block, size, 0)) FAIL("a block of %zu bytes is not zero", size);
  filled(block, size, 0xee);
}

static void reuse_at_the_same_size(omp_allocator_handle_t allocator, size_t size) {
  for (int round = 0; round < 4; round++) {
    void* first = omp_calloc(1, size, allocator);
    void* second = omp_aligned_calloc(1, size, 1, allocator);
    check_and_dirty(first, size);
    check_and_dirty(second, size);
    omp_free(first, allocator);
    omp_free(second, allocator);
  }
}

// Dirty memory is split and merged for blocks of another size.
static void reuse_at_another_size(omp_allocator_handle_t allocator, size_t size) {
  static void* blocks[2 * MIB / 128];
  const size_t count = 2 * MIB / size;
  for (size_t i = 0; i < count; i++) {
    blocks[i] = omp_calloc(size, 1, allocator);
    check_and_dirty(blocks[i], size);
  }
  for (size_t i = 0; i < count; i++) omp_free(blocks[i], allocator);
}

static void reuse_what_a_resize_gave_up(omp_allocator_handle_t allocator, size_t size) {
  void* block = filled(omp_alloc(size, allocator), size, 0xee);
  block = filled(omp_realloc(block, 2 * size, allocator, allocator), 2 * size, 0xee);
  block = omp_realloc(block, size / 2, allocator, allocator);
  reuse_at_the_same_size(allocator, size);
  omp_free(block, allocator);
}

int main(int argc, char** argv) {
  const omp_allocator_handle_t allocator =
      ALLOCATOR(PINNED_IF(equals(argument(argc, argv, 1), "pinned")), OR_NULL);
  for (size_t i = 0; i < COUNT(assorted_sizes); i++) {
    reuse_at_the_same_size(allocator, assorted_sizes[i]);
  }
  const size_t sizes[] = {128, 100000, 3000, 2 * MIB, 700000, 144, 66000};
  for (size_t i = 0; i < COUNT(sizes); i++) reuse_at_another_size(allocator, sizes[i]);
  for (size_t size = 100; size <= MIB; size *= 10) reuse_what_a_resize_gave_up(allocator, size);
  CHECK(omp_calloc(opaque(0), 8, allocator) == NULL);
  CHECK(omp_calloc(8, opaque(0), allocator) == NULL);
  return 0;
}
