// Every allocating routine gives distinct, usable blocks, pinned exactly when the allocator is.
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

enum routine { ALLOC, ALIGNED_ALLOC, CALLOC, ALIGNED_CALLOC, REALLOC, ROUTINE_COUNT };

static void* allocate(enum routine routine, size_t size, omp_allocator_handle_t allocator) {
  switch (routine) {
    case ALLOC: return omp_alloc(size, allocator);
    case ALIGNED_ALLOC: return omp_aligned_alloc(1, size, allocator);
    case CALLOC: return omp_calloc(size, 1, allocator);
    case ALIGNED_CALLOC: return omp_aligned_calloc(1, 1, size, allocator);
    default: return omp_realloc(NULL, size, allocator, omp_null_allocator);
  }
}

static void check_routine(enum routine routine, omp_allocator_handle_t allocator, bool pinned) {
  void* blocks[COUNT(assorted_sizes)];
  for (size_t i = 0; i < COUNT(blocks); i++) {
    const size_t size = assorted_sizes[i];
    blocks[i] = filled(allocate(routine, size, allocator), size, (int)i + 1);
    CHECK(is_aligned(blocks[i], 16));
    CHECK(pinned ? is_pinned(blocks[i], size) : is_ordinary(blocks[i], size));
  }
  for (size_t i = 0; i < COUNT(blocks); i++) {
    CHECK(holds(blocks[i], assorted_sizes[i], (int)i + 1));
    omp_free(blocks[i], i % 2 == 0 ? allocator : omp_null_allocator);
  }
  CHECK(allocate(routine, opaque(0), allocator) == NULL);
  omp_free(NULL, allocator);
}

int main(void) {
  // With abort_fb, a size of zero must not be taken for a failure.
  const omp_allocator_handle_t pinned = ALLOCATOR(PINNED, OR_ABORT);
  const omp_allocator_handle_t ordinary = ALLOCATOR(OR_ABORT);
  for (enum routine routine = ALLOC; routine < ROUTINE_COUNT; routine++) {
    check_routine(routine, pinned, true);
    check_routine(routine, ordinary, false);
    check_routine(routine, omp_null_allocator, false);
  }
  for (omp_allocator_handle_t handle = 1; handle <= omp_thread_mem_alloc; handle++) {
    check_routine(ALLOC, handle, false);
  }
  return 0;
}
