// USM that the driver will not take back stays usable and is offered again.
// test-needs: gcc
// test-backends: *-sim
// test-needs: gcn
// test-stderr: 1+ ^ompmem: .*(304|OPERATING_SYSTEM|HSA_STATUS_ERROR)
// test-run: OMPMEM_SIM_HSA_SVM=none
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"

int main(void) {
  require_device();
  CHECK(grants(ompx_unified_shared_mem_alloc, 4 * MIB));
  break_call(call_to("unshare"));
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);

  const size_t kept = usm_bytes();
  void* block = omp_alloc(4 * MIB, ompx_unified_shared_mem_alloc);
  CHECK(is_usm(block, 4 * MIB) && omp_target_is_present(block, 0));
  CHECK_EQ(usm_bytes(), kept);
  omp_free(block, ompx_unified_shared_mem_alloc);

  mend_call(call_to("unshare"));
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(usm_bytes(), 0);
  return 0;
}
