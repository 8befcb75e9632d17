// What the tests of the HSA model share.

#ifndef OMPMEM_TESTSUITE_DRIVERS_HSA_MODEL_TEST_H
#define OMPMEM_TESTSUITE_DRIVERS_HSA_MODEL_TEST_H

#include <hsa/hsa_ext_amd.h>

#include <vector>

#include "testsuite/drivers/common/harness.h"

inline const struct sim_driver& control() { return *sim_driver_named("libhsa-runtime64.so.1"); }

#define EXPECT_OK(call) EXPECT_EQ(call, HSA_STATUS_SUCCESS)
#define EXPECT_BAD_ARGUMENT(call) EXPECT_VIOLATION(call, HSA_STATUS_ERROR_INVALID_ARGUMENT)

inline const size_t page = sysconf(_SC_PAGESIZE);

// Positions among an agent's pools.
enum { kernarg_pool = 0, coarse_pool = 1, fine_pool = 2, device_pool = 0, group_pool = 1 };

template <class Handle>
hsa_status_t collect(Handle handle, void* list) {
  static_cast<std::vector<Handle>*>(list)->push_back(handle);
  return HSA_STATUS_SUCCESS;
}

inline std::vector<hsa_agent_t> agents() {
  std::vector<hsa_agent_t> list;
  EXPECT_OK(hsa_iterate_agents(collect<hsa_agent_t>, &list));
  return list;
}

// Both assume the default of two CPUs.
inline hsa_agent_t cpu(int number = 0) { return agents().at(number); }
inline hsa_agent_t gpu(int ordinal = 0) { return agents().at(2 + ordinal); }

inline std::vector<hsa_amd_memory_pool_t> pools(hsa_agent_t agent) {
  std::vector<hsa_amd_memory_pool_t> list;
  EXPECT_OK(hsa_amd_agent_iterate_memory_pools(agent, collect<hsa_amd_memory_pool_t>, &list));
  return list;
}

inline void start(const char* devices = "1") {
  setenv("OMPMEM_SIM_HSA_DEVICES", devices, 1);
  EXPECT_OK(hsa_init());
}

inline char* allocate(hsa_amd_memory_pool_t pool, size_t size) {
  void* pointer = nullptr;
  EXPECT_OK(hsa_amd_memory_pool_allocate(pool, size, 0, &pointer));
  return static_cast<char*>(pointer);
}

inline char* new_pinned(size_t size) { return allocate(pools(cpu()).at(fine_pool), size); }

inline bool host_can_read(const char* pointer) {
  return host_can_read(reinterpret_cast<uintptr_t>(pointer));
}

inline hsa_status_t allow(const std::vector<hsa_agent_t>& list, const void* pointer) {
  return hsa_amd_agents_allow_access(list.size(), list.data(), nullptr, pointer);
}

#endif
