// A driver promises no alignment, yet blocks are aligned, whole, and freed by the right address.
// test-backends: *-sim
// test-run: OMPMEM_SIM_MISALIGN=1
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(void) {
  for (size_t alignment = 16; alignment <= 4 * MIB; alignment *= 4) {
    const omp_allocator_handle_t allocator = ALLOCATOR(PINNED, ALIGNED(alignment), OR_NULL);
    void* blocks[COUNT(assorted_sizes)];
    for (size_t i = 0; i < COUNT(blocks); i++) {
      blocks[i] = omp_alloc(assorted_sizes[i], allocator);
      CHECK(is_aligned(blocks[i], alignment) && is_pinned(blocks[i], assorted_sizes[i]));
      CHECK(!is_aligned(sim()->query(blocks[i]).base, 4096));
      filled(blocks[i], assorted_sizes[i], (int)i);
    }
    for (size_t i = 0; i < COUNT(blocks); i++) {
      CHECK(holds(blocks[i], assorted_sizes[i], (int)i));
      omp_free(blocks[i], allocator);
    }
    CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
    CHECK_EQ(pinned_bytes(), 0);
  }
  return 0;
}
