// No plugin or driver is opened before the first pinned request.
// test-backends: cuda-* hsa-*
// test-run:
// test-run: OMPMEM_PLUGIN=cuda OMPMEM_ALLOCATOR=omp_default_mem_space:pinned=true
// test-backends: cuda-*
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(void) {
  const omp_allocator_handle_t pinned = ALLOCATOR(PINNED, OR_NULL);
  omp_destroy_allocator(ALLOCATOR(PINNED, POOL_SIZE(MIB)));
  CHECK(omp_get_default_allocator() != omp_null_allocator);
  omp_set_default_allocator(pinned);
#pragma omp parallel num_threads(2)
  CHECK(grants(omp_default_mem_alloc, 100) && grants(omp_high_bw_mem_alloc, 4 * MIB));
  CHECK(omp_alloc(opaque(0), pinned) == NULL);
  CHECK(!is_loaded("libompmem-plugin") && !is_loaded("libcuda.so") && !is_loaded("libhsa"));

  void* block = omp_alloc(100, pinned);
  CHECK(is_loaded("libompmem-plugin") && is_loaded(on_hsa() ? "libhsa" : "libcuda.so"));
  CHECK(is_pinned(block, 100));
  return 0;
}
