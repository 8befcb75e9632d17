// Under an 8 MiB `ulimit -l`, a large block locks little more than its size and can grow to 7 MiB.
// test-backends: mlock
#include "testsuite/support/allocators.h"
#include "testsuite/support/kernel.h"

static void sizes_are_not_rounded_far_up(void) {
  for (size_t size = MIB + 1; size < 7 * MIB; size += MIB) {
    const size_t before = locked_bytes();
    void* block = omp_alloc(size, ompx_pinned_mem_alloc);
    CHECK(is_locked(block, size));
    CHECK_LE(locked_bytes(), before + size + 256 * KIB);
    omp_free(block, ompx_pinned_mem_alloc);
    CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  }
}

static void freed_blocks_make_room_for_larger_ones(void) {
  for (size_t size = 300; size <= 7 * MIB; size += size / 9) {
    void* block = omp_alloc(size, ompx_pinned_mem_alloc);
    if (!is_locked(block, size)) FAIL("no locked block of %zu bytes", size);
    omp_free(block, ompx_pinned_mem_alloc);
  }
}

// The old and the new size do not fit together, so a copy would fail.
static void realloc_grows_past_half_the_limit(void) {
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  void* block = filled(omp_alloc(4 * MIB, ompx_pinned_mem_alloc), 4 * MIB, 3);
  for (size_t size = 5 * MIB; size <= 7 * MIB; size += MIB) {
    block = omp_realloc(block, size, omp_null_allocator, omp_null_allocator);
    CHECK(is_locked(block, size) && holds(block, 4 * MIB, 3));
  }
}

int main(void) {
  limit_locked_memory(8 * MIB);
  sizes_are_not_rounded_far_up();
  freed_blocks_make_room_for_larger_ones();
  realloc_grows_past_half_the_limit();
  return 0;
}
