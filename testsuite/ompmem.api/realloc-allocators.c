// omp_realloc between allocators, and with null handles, which mean the block's own allocator.
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

enum { POOL = 4 << 20, ALIGNMENT = 1024 };

static void move_into_and_out_of_pinned_memory(size_t size) {
  const omp_allocator_handle_t pinned = ALLOCATOR(PINNED, OR_NULL);
  void* block = filled(omp_alloc(size, omp_default_mem_alloc), size, 1);
  block = omp_realloc(block, size, pinned, omp_default_mem_alloc);
  CHECK(is_pinned(block, size) && holds(block, size, 1));
  block = omp_realloc(block, size + 1, omp_null_allocator, omp_null_allocator);
  CHECK(is_pinned(block, size + 1) && holds(block, size, 1));
  block = omp_realloc(block, size, omp_default_mem_alloc, omp_null_allocator);
  CHECK(is_ordinary(block, size) && holds(block, size, 1));

  omp_set_default_allocator(pinned);
  block = omp_realloc(block, 2 * size, omp_null_allocator, omp_null_allocator);
  CHECK(is_ordinary(block, 2 * size) && holds(block, size, 1));
  omp_free(block, omp_null_allocator);
  block = omp_realloc(NULL, size, omp_null_allocator, omp_null_allocator);
  CHECK(is_pinned(block, size));
  omp_free(block, omp_null_allocator);
  omp_set_default_allocator(omp_default_mem_alloc);
}

static void the_charge_moves_with_the_block(size_t size) {
  const omp_allocator_handle_t from = ALLOCATOR(POOL_SIZE(POOL), OR_NULL);
  const omp_allocator_handle_t to = ALLOCATOR(POOL_SIZE(POOL), ALIGNED(ALIGNMENT), OR_NULL);
  void* block = filled(omp_alloc(size, from), size, 2);
  CHECK(omp_realloc((void*)address_of(block), POOL + 1, to, from) == NULL);
  CHECK(has_left(from, POOL - size) && has_left(to, POOL));

  block = omp_realloc(block, size, to, omp_null_allocator);
  CHECK(is_aligned(block, ALIGNMENT) && holds(block, size, 2));
  CHECK(has_left(from, POOL) && has_left(to, POOL - size));
  block = omp_realloc(block, 2 * size, omp_null_allocator, omp_null_allocator);
  CHECK(is_aligned(block, ALIGNMENT) && has_left(to, POOL - 2 * size));
  CHECK(omp_realloc(block, opaque(0), omp_null_allocator, omp_null_allocator) == NULL);
  CHECK(has_left(to, POOL));
}

// Blocks of one size, which may lie side by side, each remember their own allocator's fallback.
static void neighbours_keep_their_allocators(size_t size) {
  const omp_allocator_handle_t strict = ALLOCATOR(POOL_SIZE(size), OR_NULL);
  void* before = omp_alloc(size, omp_default_mem_alloc);
  void* limited = omp_alloc(size, strict);
  void* after = omp_alloc(size, omp_default_mem_alloc);
  CHECK(omp_realloc(limited, size + 1, omp_null_allocator, omp_null_allocator) == NULL);
  CHECK(omp_realloc(before, size + 1, omp_null_allocator, omp_null_allocator) != NULL);
  CHECK(omp_realloc(after, size + 1, omp_null_allocator, omp_null_allocator) != NULL);
}

int main(void) {
  for (size_t i = 0; i < COUNT(assorted_sizes); i++) {
    move_into_and_out_of_pinned_memory(assorted_sizes[i]);
    the_charge_moves_with_the_block(assorted_sizes[i]);
    neighbours_keep_their_allocators(assorted_sizes[i]);
  }
  return 0;
}
