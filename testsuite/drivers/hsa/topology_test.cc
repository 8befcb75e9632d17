// Agents, pools and their properties.

#include <array>

#include "testsuite/drivers/hsa/model_test.h"

namespace {

using Numbers = std::vector<uint32_t>;

Numbers of_each_agent(hsa_agent_info_t attribute) {
  Numbers values;
  for (const hsa_agent_t agent : agents())
    EXPECT_OK(hsa_agent_get_info(agent, attribute, &values.emplace_back()));
  return values;
}

template <class Type>
Type property(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute) {
  Type value{};
  EXPECT_OK(hsa_amd_memory_pool_get_info(pool, attribute, &value));
  return value;
}

Numbers pool_flags(hsa_agent_t agent) {
  Numbers flags;
  for (const hsa_amd_memory_pool_t pool : pools(agent))
    flags.push_back(property<uint32_t>(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS));
  return flags;
}

// For each agent: 0 for never, 1 for by default and 2 for on request.
Numbers access_to(hsa_amd_memory_pool_t pool) {
  Numbers values;
  for (const hsa_agent_t agent : agents())
    EXPECT_OK(hsa_amd_agent_memory_pool_get_info(agent, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS,
                                                 &values.emplace_back()));
  return values;
}

}  // namespace

MODEL_TEST(Agents, AreCpusAndThenTheVisibleGpus) {
  setenv("OMPMEM_SIM_HSA_CPUS", "1", 1);
  setenv("ROCR_VISIBLE_DEVICES", "2,0", 1);
  start("3");
  EXPECT_EQ(of_each_agent(HSA_AGENT_INFO_DEVICE),
            (Numbers{HSA_DEVICE_TYPE_CPU, HSA_DEVICE_TYPE_GPU, HSA_DEVICE_TYPE_GPU}));
  EXPECT_EQ(of_each_agent(HSA_AGENT_INFO_NODE), (Numbers{0, 3, 1}));
  EXPECT_EQ(control().device(0).physical_number, 2);
}

MODEL_TEST(Agents, AreOnlyCpusWhenEveryGpuIsHidden) {
  setenv("ROCR_VISIBLE_DEVICES", "", 1);
  start();
  EXPECT_EQ(of_each_agent(HSA_AGENT_INFO_DEVICE), Numbers(2, HSA_DEVICE_TYPE_CPU));
}

MODEL_TEST(Agents, AreVisitedUntilACallbackObjects) {
  start();
  int visits = 0;
  const auto stop = [](hsa_agent_t agent, void* count) {
    EXPECT_EQ(pools(agent).size(), 3U);
    ++*static_cast<int*>(count);
    return HSA_STATUS_INFO_BREAK;
  };
  EXPECT_EQ(hsa_iterate_agents(stop, &visits), HSA_STATUS_INFO_BREAK);
  EXPECT_EQ(visits, 1);
  EXPECT_BAD_ARGUMENT(hsa_iterate_agents(nullptr, nullptr));
}

MODEL_TEST(Pools, OfAHostEndWithThePlainFineGrainedOne) {
  start("2");
  EXPECT_EQ(pool_flags(cpu(0)), (Numbers{3, 4, 2}));
  EXPECT_EQ(pool_flags(cpu(1)), (Numbers{3, 4, 2}));
  const hsa_amd_memory_pool_t pool = pools(cpu())[fine_pool];
  EXPECT_EQ(access_to(pool), (Numbers{1, 1, 2, 2}));
  EXPECT_TRUE(property<bool>(pool, HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL));
}

MODEL_TEST(Pools, OfAGpuAreClosedToTheHost) {
  start("2");
  const auto own = pools(gpu());
  ASSERT_EQ(own.size(), 2U);
  EXPECT_EQ(access_to(own[device_pool]), (Numbers{0, 0, 1, 2}));
  EXPECT_EQ(access_to(own[group_pool]), (Numbers{0, 0, 1, 0}));
  EXPECT_EQ(property<uint32_t>(own[group_pool], HSA_AMD_MEMORY_POOL_INFO_SEGMENT),
            HSA_AMD_SEGMENT_GROUP);
  EXPECT_FALSE(property<bool>(own[group_pool], HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED));
}

MODEL_TEST(Pools, CanLackThePlainFineGrainedOne) {
  setenv("OMPMEM_SIM_HSA_NO_FINE_POOL", "1", 1);
  start();
  EXPECT_EQ(pool_flags(cpu(1)), (Numbers{3, 4}));
}

MODEL_TEST(Pools, CanBarOneGpu) {
  setenv("OMPMEM_SIM_HSA_BARRED_DEVICE", "1", 1);
  start("2");
  const auto host = pools(cpu(1));
  EXPECT_EQ(access_to(host[fine_pool]), (Numbers{1, 1, 2, 0}));
  EXPECT_EQ(access_to(host[kernarg_pool]), (Numbers{1, 1, 2, 2}));
  EXPECT_FALSE(property<bool>(host[fine_pool], HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL));
  const char* block = new_pinned(1);
  EXPECT_BAD_ARGUMENT(allow({gpu(0), gpu(1)}, block));
  EXPECT_EQ(control().query(block).accessible, 0U);
}

MODEL_TEST(Pools, WriteOneByteForABool) {
  start();
  std::array<char, 2> bytes{7, 7};
  EXPECT_OK(hsa_amd_memory_pool_get_info(
      pools(cpu())[fine_pool], HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, bytes.data()));
  EXPECT_EQ(bytes, (std::array<char, 2>{1, 7}));
}

MODEL_TEST(Pools, StateTheAlignmentThatTheyGive) {
  setenv("OMPMEM_SIM_MISALIGN", "1", 1);
  start();
  EXPECT_EQ(
      property<size_t>(pools(cpu())[fine_pool], HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT),
      256U);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(new_pinned(1)) % page, 256U);
}
