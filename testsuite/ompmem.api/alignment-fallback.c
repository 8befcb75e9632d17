// Alignment survives a fallback, and a realloc after it.
// test-backends: mlock
// test-run: named
// test-run: null
#include "testsuite/support/allocators.h"

enum { POOL = 64 };

static void check_full_pool(omp_allocator_handle_t full, size_t alignment, bool named) {
  const omp_allocator_handle_t handle = named ? full : omp_null_allocator;
  for (int i = 0; i < 3; i++) {
    CHECK(is_aligned(omp_calloc(POOL, 3, full), alignment));
    CHECK(is_aligned(omp_aligned_alloc(2 * alignment, 2 * alignment, full), 2 * alignment));

    void* spilled = filled(omp_alloc(POOL + 1, full), POOL + 1, 7);
    CHECK(is_aligned(spilled, alignment));
    spilled = omp_realloc(spilled, alignment + 5000, handle, handle);
    CHECK(is_aligned(spilled, alignment) && holds(spilled, POOL + 1, 7));

    void* outgrown = omp_realloc(filled(omp_alloc(POOL, full), POOL, 8), 9000, handle, handle);
    CHECK(is_aligned(outgrown, alignment) && holds(outgrown, POOL, 8));
  }
}

int main(int argc, char** argv) {
  const bool named = equals(argument(argc, argv, 1), "named");
  for (size_t alignment = 128; alignment <= 2 * MIB; alignment *= 4) {
    check_full_pool(ALLOCATOR(ALIGNED(alignment), POOL_SIZE(POOL)), alignment, named);
    check_full_pool(ALLOCATOR(ALIGNED(alignment), POOL_SIZE(POOL), OR_FROM(omp_const_mem_alloc)),
                    alignment, named);
  }
  return 0;
}
