// A pool's block keeps its alignment through omp_realloc, whether that came from the trait of an
// allocator that fell back to the pool or from the argument of omp_aligned_alloc.
// test-links: linked
// test-backends: mlock
// test-run: trait
// test-run: argument
// test-run: OMPMEM_CHECK=1 trait
// test-run: OMPMEM_CHECK=1 argument
#include "testsuite/ompmem.pools/support/subjects.h"
#include "testsuite/support/allocators.h"

enum { KEPT = 40 };

static bool by_trait;

// Several blocks are live, so that none is aligned by chance.
static void resize_blocks(omp_allocator_handle_t first, size_t alignment,
                          omp_allocator_handle_t later) {
  static const size_t sizes[] = {100, 100, 3000, 70000, 5000, KEPT};
  void* blocks[4];
  for (size_t i = 0; i < COUNT(blocks); i++) {
    blocks[i] = by_trait ? omp_alloc(100, first) : omp_aligned_alloc(alignment, alignment, first);
    CHECK(is_aligned(filled(blocks[i], KEPT, 7), alignment));
  }
  for (size_t step = 0; step < COUNT(sizes); step++) {
    for (size_t i = 0; i < COUNT(blocks); i++) {
      blocks[i] = omp_realloc(blocks[i], sizes[step], later, omp_null_allocator);
      if (!is_aligned(blocks[i], alignment))
        FAIL("%p, of %zu bytes, is not aligned to %zu", blocks[i], sizes[step], alignment);
      CHECK(holds(blocks[i], KEPT, 7));
    }
  }
  for (size_t i = 0; i < COUNT(blocks); i++) omp_free(blocks[i], omp_null_allocator);
}

static void keep_alignment(struct subject* subject) {
  uintptr_t of_pool = 0;
  CHECK_OK(ompmem_pool_get_allocator(subject->pool, &of_pool));
  for (size_t alignment = 64; alignment <= 32 * KIB; alignment *= 8) {
    const omp_allocator_handle_t allocator =
        by_trait ? ALLOCATOR(ALIGNED(alignment), POOL_SIZE(1), OR_FROM(of_pool))
                 : (omp_allocator_handle_t)of_pool;
    resize_blocks(allocator, alignment, allocator);
    resize_blocks(allocator, alignment, omp_null_allocator);
    resize_blocks(allocator, alignment, omp_default_mem_alloc);
    if (by_trait) omp_destroy_allocator(allocator);
  }
}

int main(int argc, char** argv) {
  by_trait = equals(argument(argc, argv, 1), "trait");
  struct source source;
  open_source(&source, OMPMEM_KIND_PAGEABLE);
  for_each_subject_of(&source, keep_alignment);
  close_source(&source);
  return 0;
}
