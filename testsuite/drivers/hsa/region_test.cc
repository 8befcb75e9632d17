// What a client of the core API uses to open a device: regions and packet queues.

#include "testsuite/drivers/hsa/model_test.h"

namespace {

std::vector<hsa_region_t> regions(hsa_agent_t agent) {
  std::vector<hsa_region_t> list;
  EXPECT_OK(hsa_agent_iterate_regions(agent, collect<hsa_region_t>, &list));
  return list;
}

void* new_coarse(hsa_agent_t agent) {
  void* memory = nullptr;
  for (const hsa_region_t region : regions(agent)) {
    uint32_t flags = 0;
    EXPECT_OK(hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
    if (memory == nullptr && flags == HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED) {
      EXPECT_OK(hsa_memory_allocate(region, 1, &memory));
    }
  }
  return memory;
}

hsa_status_t create_queue(hsa_agent_t agent, uint32_t size, hsa_queue_t** queue) {
  return hsa_queue_create(agent, size, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, UINT32_MAX,
                          UINT32_MAX, queue);
}

}  // namespace

MODEL_TEST(Regions, OnlyTheFirstGpuListsItsOwn) {
  start("2");
  EXPECT_EQ(regions(gpu(0)).size(), regions(gpu(1)).size() + pools(gpu(0)).size());
  void *first = new_coarse(gpu(0)), *second = new_coarse(gpu(1));
  EXPECT_EQ(control().query(first).kind, SIM_DEVICE);
  EXPECT_EQ(control().query(second).kind, SIM_PINNED);
  EXPECT_EQ(control().query(second).accessible, 0b11U);
  EXPECT_OK(hsa_memory_assign_agent(second, gpu(1), HSA_ACCESS_PERMISSION_RW));
  EXPECT_BAD_ARGUMENT(hsa_memory_assign_agent(first, gpu(1), HSA_ACCESS_PERMISSION_RW));
}

MODEL_TEST(Regions, MemoryGoesBackTheWayItCame) {
  start();
  void* memory = new_coarse(gpu());
  EXPECT_BAD_ARGUMENT(hsa_memory_free(new_pinned(1)));
  EXPECT_BAD_ARGUMENT(hsa_amd_memory_pool_free(memory));
  EXPECT_OK(hsa_memory_free(memory));
  EXPECT_EQ(control().live(SIM_DEVICE).bytes, 0U);
  EXPECT_BAD_ARGUMENT(hsa_memory_free(memory));
}

MODEL_TEST(PacketQueues, KeepToTheAgentsSizes) {
  start();
  uint32_t least = 0, most = 0;
  EXPECT_OK(hsa_agent_get_info(gpu(), HSA_AGENT_INFO_QUEUE_MIN_SIZE, &least));
  EXPECT_OK(hsa_agent_get_info(gpu(), HSA_AGENT_INFO_QUEUE_MAX_SIZE, &most));
  hsa_queue_t* queue = nullptr;
  EXPECT_BAD_ARGUMENT(create_queue(gpu(), least / 2, &queue));
  EXPECT_BAD_ARGUMENT(create_queue(gpu(), least + 1, &queue));
  EXPECT_VIOLATION(create_queue(gpu(), most * 2, &queue), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_OK(create_queue(gpu(), most, &queue));
  EXPECT_EQ(queue->size, most);
  EXPECT_OK(hsa_queue_destroy(queue));
  EXPECT_VIOLATION(hsa_queue_destroy(queue), HSA_STATUS_ERROR_INVALID_QUEUE);
}

MODEL_TEST(Code, IsNotModelled) {
  start();
  EXPECT_VIOLATION(hsa_executable_freeze({}, nullptr), HSA_STATUS_ERROR);
}
