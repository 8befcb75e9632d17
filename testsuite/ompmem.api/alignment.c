// The larger of the alignment trait and argument holds, from 1 byte to a huge page.
// test-run: ordinary
// test-run: pinned
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static bool pinned;

static void* checked(void* block, size_t size, size_t alignment) {
  if (!is_aligned(block, alignment)) FAIL("%p is not aligned to %zu", block, alignment);
  CHECK(!pinned || is_pinned(block, size));
  return filled(block, size, 1);
}

static void check_trait(size_t alignment) {
  const omp_allocator_handle_t allocator =
      ALLOCATOR(PINNED_IF(pinned), ALIGNED(alignment), OR_NULL);
  CHECK(aligns_to(allocator, alignment));
  omp_free(checked(omp_calloc(7, 100, allocator), 700, alignment), allocator);
  omp_free(checked(omp_aligned_alloc(8, 72, allocator), 72, alignment), allocator);

  const size_t sizes[] = {40, 3000, 70000, MIB + 8, 2 * MIB + 8, 90000, 8};
  void* block = NULL;
  for (size_t i = 0; i < COUNT(sizes); i++) {
    const omp_allocator_handle_t named = i % 2 == 0 ? allocator : omp_null_allocator;
    block = checked(omp_realloc(block, sizes[i], named, named), sizes[i], alignment);
  }
  omp_free(block, allocator);
  omp_destroy_allocator(allocator);
}

static void check_argument(size_t alignment, omp_allocator_handle_t allocator) {
  void* first = checked(omp_aligned_alloc(alignment, alignment, allocator), alignment, alignment);
  void* second = omp_aligned_calloc(alignment, 2, alignment, allocator);
  CHECK(holds(second, 2 * alignment, 0));
  omp_free(checked(second, 2 * alignment, alignment), allocator);
  omp_free(first, allocator);
}

int main(int argc, char** argv) {
  pinned = equals(argument(argc, argv, 1), "pinned");
  if (pinned) require_pinnable(16 * MIB);
  for (size_t alignment = 1; alignment <= 2 * MIB; alignment *= 2) {
    check_trait(alignment);
    const omp_allocator_handle_t made = ALLOCATOR(PINNED_IF(pinned), ALIGNED(2), OR_NULL);
    check_argument(alignment, made);
    check_argument(alignment, pinned ? ompx_pinned_mem_alloc : omp_default_mem_alloc);
    omp_destroy_allocator(made);
  }
  return 0;
}
