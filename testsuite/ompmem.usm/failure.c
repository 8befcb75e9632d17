// A device that cannot provide USM is reported once, with the reason, and the fallback applies.
// test-backends: *-sim
// test-links: linked preloaded without-libgomp
// test-needs: gcn
// test-run: full
// test-stderr: 1 ^ompmem: cannot get .*([Oo]ut of|OUT_OF)
// test-run: OMPMEM_QUIET=1 full
// test-run: broken
// test-stderr: 1 ^ompmem: cannot get .*(304|OPERATING_SYSTEM|HSA_STATUS_ERROR)
// test-run: OMPMEM_SIM_HSA_SVM=none broken
// test-backends: hsa-sim
// test-stderr: 1 ^ompmem: cannot get .*HSA_STATUS_ERROR
// test-run: OMPMEM_SIM_ATTRIBUTE=0:83=0 incapable
// test-backends: cuda-sim
// test-stderr: 1 ^ompmem: cannot get .*not support
// test-run: OMPMEM_SIM_HSA_SVM=none OMPMEM_SIM_HSA_NO_FINE_POOL=1 incapable
// test-backends: hsa-sim
// test-stderr: 1 ^ompmem: cannot get .*not support
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"

static void check_fallbacks(size_t size) {
  CHECK(!grants(USM_ALLOCATOR(OR_NULL), size));
  void* blocks[] = {omp_calloc(size, 1, ompx_unified_shared_mem_alloc),
                    omp_calloc(size, 1, ompx_gnu_managed_mem_alloc),
                    omp_calloc(size, 1, USM_ALLOCATOR(OR_FROM(ompx_host_mem_alloc)))};
  for (size_t i = 0; i < COUNT(blocks); i++) {
    CHECK(is_plain(blocks[i], size) && holds(blocks[i], size, 0));
    omp_free(blocks[i], omp_null_allocator);
  }
}

static void check_refusals_leak_nothing(void) {
  const omp_allocator_handle_t strict = USM_ALLOCATOR(OR_NULL);
  const size_t address_space = status_bytes("VmSize:");
  for (int i = 0; i < 20; i++) CHECK(!grants(strict, 8 * MIB));
  CHECK_LE(status_bytes("VmSize:"), address_space + 16 * MIB);
  CHECK_EQ(usm_bytes(), 0);
}

int main(int argc, char** argv) {
  require_device();
  const char* fault = argument(argc, argv, 1);
  if (equals(fault, "full")) sim()->set_capacity(usm_kind(), 0);
  if (equals(fault, "broken")) break_call(call_to("share"));
  check_fallbacks(100);
  check_fallbacks(MIB);
  check_refusals_leak_nothing();
  CHECK_EQ(sim()->current_context().stack_depth, 0);
  if (equals(fault, "incapable")) return 0;

  sim()->set_capacity(usm_kind(), SIZE_MAX);
  mend_call(call_to("share"));
  CHECK(is_usm(omp_alloc(100, ompx_unified_shared_mem_alloc), 100));
  return 0;
}
