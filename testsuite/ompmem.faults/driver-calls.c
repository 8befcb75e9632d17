// Each call of a driver may fail, for want of memory or for good.
// test-links: without-libgomp
// test-backends: *-sim
// test-stderr: 0+ ^ompmem: (cuda|hsa) device 0 cannot
// test-run: OMPMEM_QUIET=1 allocating
// test-run: OMPMEM_QUIET=1 OMPMEM_KEEP=0 allocating
// test-run: OMPMEM_QUIET=1 other
// test-run: OMPMEM_QUIET=1 discovering
#include "testsuite/ompmem.faults/sweep.h"
#include "testsuite/support/driver_calls.h"

enum { CUDA_OUT_OF_MEMORY = 2, HSA_OUT_OF_RESOURCES = 0x1008 };

static const struct {
  const char* group;
  const char* name;
} calls[] = {
    {"allocating", "cuMemHostAlloc"},
    {"allocating", "cuMemAllocManaged"},
    {"other", "cuMemFreeHost"},
    {"other", "cuMemFree"},
    {"other", "cuPointerGetAttributes"},
    {"other", "cuDevicePrimaryCtxRetain"},
    {"other", "cuCtxPushCurrent"},
    {"other", "cuCtxPopCurrent"},
    {"discovering", "cuInit"},
    {"discovering", "cuDeviceGetCount"},
    {"discovering", "cuDeviceGet"},
    {"discovering", "cuDeviceGetAttribute"},
    {"allocating", "hsa_amd_memory_pool_allocate"},
    {"allocating", "hsa_amd_agents_allow_access"},
    {"allocating", "hsa_amd_svm_attributes_set"},
    {"other", "hsa_amd_memory_pool_free"},
    {"other", "hsa_amd_pointer_info"},
    {"discovering", "hsa_init"},
    {"discovering", "hsa_system_get_info"},
    {"discovering", "hsa_iterate_agents"},
    {"discovering", "hsa_agent_get_info"},
    {"discovering", "hsa_amd_agent_iterate_memory_pools"},
    {"discovering", "hsa_amd_memory_pool_get_info"},
    {"discovering", "hsa_amd_agent_memory_pool_get_info"},
};

static void check_context_is_as_it_was(void) {
  if (!equals(fault.call, "cuCtxPopCurrent")) CHECK_EQ(sim()->current_context().stack_depth, 0);
}

int main(int argc, char** argv) {
  const char* group = argument(argc, argv, 1);
  const struct injector driver = {sim()->fail_call, sim()->call_count, check_context_is_as_it_was};
  const int hard_error = on_hsa() ? (int)HSA_GENERIC_ERROR : (int)CUDA_OPERATING_SYSTEM_ERROR;
  const int no_memory = on_hsa() ? HSA_OUT_OF_RESOURCES : CUDA_OUT_OF_MEMORY;
  int swept = 0, wrong = 0;
  for (size_t i = 0; i < COUNT(calls); i++) {
    const char* name = calls[i].name;
    if (!equals(calls[i].group, group) || on_hsa() != (name[0] == 'h')) continue;
    wrong += sweep(&driver, name, hard_error,
                   equals(group, "discovering") ? DEVICE_MAY_BE_LOST : WHEN_HIT);
    if (equals(group, "allocating")) wrong += sweep(&driver, name, no_memory, NEVER);
    swept++;
  }
  CHECK(swept > 0);
  CHECK_EQ(wrong, 0);
  return 0;
}
