// The pointer query knows device memory that the program allocated itself.
// test-links: unlinked
// test-backends: cuda-* hsa-*
// test-run: OMPMEM_SIM_DEVICES=2
#include "testsuite/ompmem.plugin/plugins.h"

// HSA's handles are structures of one 64-bit word.
typedef int (*hsa_visitor)(uint64_t handle, void* data);

static int keep_last(uint64_t handle, void* kept) {
  *(uint64_t*)kept = handle;
  return 0;
}

static int keep_first(uint64_t handle, void* kept) {
  return *(uint64_t*)kept == 0 ? keep_last(handle, kept) : 0;
}

// The simulated runtime lists its GPUs last, and their global pool first.
static void* allocate_on_last_hsa_device(void) {
  void* runtime = open_library(setting("OMPMEM_SIM_DRIVER"), RTLD_LAZY);
  int (*agents)(hsa_visitor, void*) = find_symbol(runtime, "hsa_iterate_agents");
  int (*pools)(uint64_t, hsa_visitor, void*) =
      find_symbol(runtime, "hsa_amd_agent_iterate_memory_pools");
  int (*allocate)(uint64_t, size_t, uint32_t, void**) =
      find_symbol(runtime, "hsa_amd_memory_pool_allocate");
  uint64_t agent = 0, pool = 0;
  void* memory = NULL;
  CHECK(agents(keep_last, &agent) == 0 && pools(agent, keep_first, &pool) == 0);
  CHECK_EQ(allocate(pool, MIB, 0, &memory), 0);
  return memory;
}

static void* allocate_on_cuda_device(int device) {
  void *context = NULL, *memory = NULL;
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxRetain, (void**, int), &context, device), 0);
  CHECK_EQ(CUDA_CALL(cuCtxPushCurrent_v2, (void*), context), 0);
  CHECK_EQ(CUDA_CALL(cuMemAlloc_v2, (void**, size_t), &memory, MIB), 0);
  CHECK_EQ(CUDA_CALL(cuCtxPopCurrent_v2, (void**), &context), 0);
  return memory;
}

int main(void) {
  const int last = open_plugin_of_backend() - 1;
  void* memory = on_hsa() ? allocate_on_last_hsa_device() : allocate_on_cuda_device(last);
  check_is_known_as(OMPMEM_PLUGIN_DEVICE, memory, MIB);
  CHECK_EQ(query(memory).device, last);
  return 0;
}
