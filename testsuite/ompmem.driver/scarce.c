// Before a request fails, free chunks go back to the driver and a smaller chunk is tried.
// test-backends: *-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(void) {
  static void* blocks[14 * MIB / 256];
  limit_pinned_memory(16 * MIB);
  const size_t sizes[] = {256, 14 * MIB, 128 * KIB, 7 * MIB, 4096, MIB};
  for (size_t s = 0; s < COUNT(sizes); s++) {
    const size_t size = sizes[s], count = 14 * MIB / size;
    for (size_t i = 0; i < count; i++) {
      blocks[i] = omp_alloc(size, ompx_pinned_mem_alloc);
      if (!is_pinned(blocks[i], size)) FAIL("block %zu of %zu bytes is not pinned", i, size);
    }
    for (size_t i = 0; i < count; i++) omp_free(blocks[i], ompx_pinned_mem_alloc);
  }
  return 0;
}
