// A million small blocks of USM take fewer than 50 allocations from the driver.
// test-backends: *-sim
// test-links: linked without-libgomp
// test-needs: gcn
// test-run:
// test-run: OMPMEM_SIM_HSA_SVM=none
// test-backends: hsa-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"

static void* blocks[1000000];

static void allocate_and_free_all(omp_allocator_handle_t allocator) {
  for (size_t i = 0; i < COUNT(blocks); i++) {
    blocks[i] = omp_alloc(64, allocator);
    CHECK(i % 50000 == 0 ? is_usm(blocks[i], 64) : blocks[i] != NULL);
  }
  CHECK_LE(usm_bytes(), 2 * 64 * COUNT(blocks));
  for (size_t i = 0; i < COUNT(blocks); i++) omp_free(blocks[i], allocator);
}

int main(void) {
  require_device();
  allocate_and_free_all(ompx_unified_shared_mem_alloc);
  const uint64_t allocations = sim()->call_count(call_to("share"));
  CHECK(allocations > 0);
  CHECK_LE(allocations, 49);

  allocate_and_free_all(ompx_gnu_managed_mem_alloc);
  CHECK_EQ(sim()->call_count(call_to("share")), allocations);
  return 0;
}
