// After a reset with no live block, a pause makes allocation work again. A reset at the end of the
// program needs nothing.
// test-links: without-libgomp
// test-backends: cuda-*
// The plugin learns of a reset only by a call that fails.
// test-stderr: 0-3 ^simulated driver: violation .*destroyed or reset
// test-run: mid-run
// test-run: at-the-end
// test-run: OMPMEM_CHECK=1 mid-run
// test-run: OMPMEM_CHECK=1 at-the-end
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

static void use_the_driver(void) {
  for (size_t i = 0; i < COUNT(assorted_sizes); i++) {
    const size_t size = assorted_sizes[i];
    void* pinned = omp_calloc(size, 1, ompx_pinned_mem_alloc);
    void* shared = omp_calloc(size, 1, ompx_unified_shared_mem_alloc);
    CHECK(is_pinned(pinned, size) && holds(pinned, size, 0));
    CHECK(is_usm(shared, size) && holds(shared, size, 0));
    omp_free(filled(pinned, size, 'p'), ompx_pinned_mem_alloc);
    omp_free(filled(shared, size, 's'), ompx_unified_shared_mem_alloc);
  }
}

static void reset_device(void) {
  if (on_simulator()) CHECK(pinned_bytes() > 0 && usm_bytes() > 0);
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxReset_v2, (int), 0), 0);
  if (on_simulator()) CHECK_EQ(pinned_bytes() + usm_bytes(), 0);
}

int main(int argc, char** argv) {
  use_the_driver();
  if (equals(argument(argc, argv, 1), "at-the-end")) {
    reset_device();
    return 0;
  }
  for (int round = 0; round < 3; round++) {
    reset_device();
    CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
    use_the_driver();
  }
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  if (on_simulator()) CHECK_EQ(pinned_bytes() + usm_bytes(), 0);
  return 0;
}
