// A driver that calls a large size invalid is short of memory: the pool asks for less, and gives
// back what it can, before a request goes to its fallback.
// test-backends: cuda-sim
// test-links: linked
// test-run: OMPMEM_SIM_CUDA_LARGEST_PIN=64
// test-stderr: 1 ^ompmem: cannot pin
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(void) {
  // Chunks grow with the heap, here beyond what the driver takes.
  for (int i = 0; i < 1000; i++)
    CHECK(is_pinned(omp_alloc(MIB / 2, ompx_pinned_mem_alloc), MIB / 2));

  omp_free(omp_alloc(40 * MIB, ompx_pinned_mem_alloc), ompx_pinned_mem_alloc);
  const size_t before = pinned_bytes();
  CHECK(omp_alloc(100 * MIB, ompx_pinned_mem_alloc) == NULL);
  CHECK_LE(pinned_bytes(), before - 40 * MIB);
  return 0;
}
