// Memory that the driver will not take back stays usable and is offered again.
// test-backends: *-sim
// test-stderr: 1+ ^ompmem: .*(304|OPERATING_SYSTEM|HSA_STATUS_ERROR)
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"

int main(void) {
  omp_free(filled(omp_alloc(4 * MIB, ompx_pinned_mem_alloc), 4 * MIB, 1), ompx_pinned_mem_alloc);
  break_call(call_to("unpin"));
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK(sim()->call_count(call_to("unpin")) > 0);

  const size_t kept = pinned_bytes();
  void* block = omp_calloc(4, MIB, ompx_pinned_mem_alloc);
  CHECK(is_pinned(block, 4 * MIB) && holds(block, 4 * MIB, 0));
  CHECK_EQ(pinned_bytes(), kept);
  omp_free(block, ompx_pinned_mem_alloc);

  mend_call(call_to("unpin"));
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(pinned_bytes(), 0);
  return 0;
}
