// No plugin or driver is opened before the first request for USM, and libgomp's device not then.
// test-backends: cuda-* hsa-*
// test-needs: gcn
// test-run:
// test-run: OMPMEM_ALLOCATOR=ompx_unified_shared_mem_alloc
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

int main(void) {
  const omp_allocator_handle_t usm = USM_ALLOCATOR(OR_NULL);
  omp_destroy_allocator(USM_ALLOCATOR(PINNED, POOL_SIZE(MIB)));
  CHECK(omp_get_default_allocator() != omp_null_allocator);
  omp_set_default_allocator(usm);
  omp_set_default_device(0);
  CHECK(grants(ompx_host_mem_alloc, MIB) && grants(omp_default_mem_alloc, MIB));
  CHECK(omp_alloc(opaque(0), usm) == NULL);
  CHECK(!is_loaded("libompmem-plugin") && !is_loaded("libgomp-plugin"));
  CHECK(!is_loaded("libcuda.so") && !is_loaded("libhsa"));

  require_device();
  if (on_simulator()) CHECK_EQ(sim()->device(0).primary_retains, 0);
  CHECK(is_usm(omp_alloc(100, usm), 100));
  if (on_simulator()) {
    CHECK_EQ(sim()->device(0).contexts_created + sim()->live(SIM_DEVICE).bytes + pinned_bytes(), 0);
  }
  return 0;
}
