// Allocators may be made and destroyed freely: equal ones are independent, and loops leak nothing.
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static void an_equal_allocator_outlives_its_twin(void) {
  const omp_allocator_handle_t first = ALLOCATOR(PINNED, ALIGNED(512), OR_NULL);
  const omp_allocator_handle_t second = ALLOCATOR(PINNED, ALIGNED(512), OR_NULL);
  void* block = filled(omp_alloc(100, second), 100, 1);
  omp_destroy_allocator(first);
  const omp_allocator_handle_t other = ALLOCATOR(POOL_SIZE(1), OR_NULL);
  block = omp_realloc(block, 5000, omp_null_allocator, omp_null_allocator);
  CHECK(is_pinned(block, 5000) && is_aligned(block, 512) && holds(block, 100, 1));
  omp_free(block, second);
  omp_destroy_allocator(second);
  omp_destroy_allocator(other);
}

static void many_allocators_live_at_once(void) {
  static omp_allocator_handle_t allocators[5000];
  for (size_t i = 0; i < COUNT(allocators); i++)
    allocators[i] = ALLOCATOR(POOL_SIZE(i + 1), OR_NULL);
  for (size_t i = 0; i < COUNT(allocators); i++) {
    CHECK(has_left(allocators[i], i + 1));
    omp_destroy_allocator(allocators[i]);
  }
}

static void make_use_and_destroy(int rounds) {
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < rounds; i++) {
    const omp_allocator_handle_t allocator =
        i % 2 == 0 ? ALLOCATOR(PINNED, POOL_SIZE(MIB + i), OR_NULL) : ALLOCATOR(ALIGNED(64));
    CHECK(grants(allocator, 200));
    omp_destroy_allocator(allocator);
  }
}

int main(void) {
  an_equal_allocator_outlives_its_twin();
  many_allocators_live_at_once();
  make_use_and_destroy(1000);
  const size_t resident = status_bytes("VmRSS:");
  make_use_and_destroy(100000);
  CHECK_LE(status_bytes("VmRSS:"), resident + 4 * MIB);
  return 0;
}
