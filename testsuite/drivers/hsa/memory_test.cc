// Memory from pools, and questions about addresses.

#include <cstddef>
#include <cstring>

#include "testsuite/drivers/hsa/model_test.h"

namespace {

hsa_status_t ask(const void* pointer, hsa_amd_pointer_info_t& info, uint32_t size) {
  info.size = size;
  return hsa_amd_pointer_info(pointer, &info, nullptr, nullptr, nullptr);
}

}  // namespace

MODEL_TEST(Memory, OfTheHostIsDirtyAndComesInGranules) {
  start();
  const char* block = new_pinned(page + 1);
  EXPECT_EQ(std::memchr(block, 0, 2 * page), nullptr);
  const sim_allocation allocation = control().query(block + page);
  EXPECT_EQ(allocation.kind, SIM_PINNED);
  EXPECT_EQ(allocation.base, block);
  EXPECT_EQ(allocation.size, 2 * page);
  EXPECT_EQ(allocation.device, SIM_NO_DEVICE);
}

MODEL_TEST(Memory, ShowsTheFlagsOfItsPool) {
  start();
  const auto flags = [](int pool) {
    return control().query(allocate(pools(cpu())[pool], 1)).flags;
  };
  EXPECT_EQ(flags(kernarg_pool), unsigned{SIM_FINE_GRAINED | SIM_KERNARG});
  EXPECT_EQ(flags(coarse_pool), SIM_COARSE_GRAINED);
  EXPECT_EQ(flags(fine_pool), SIM_FINE_GRAINED);
}

MODEL_TEST(Memory, OfADeviceIsUnreadableAndStaysWithItsOwner) {
  start("2");
  const char* block = allocate(pools(gpu(1))[device_pool], 1);
  EXPECT_FALSE(host_can_read(block));
  EXPECT_EQ(control().query(block).kind, SIM_DEVICE);
  EXPECT_EQ(control().query(block).device, 1);
  EXPECT_EQ(control().query(block).accessible, 0b10U);
  EXPECT_OK(allow({gpu(0)}, block));
  EXPECT_EQ(control().query(block).accessible, 0b11U);
  EXPECT_BAD_ARGUMENT(allow({cpu()}, block));
}

MODEL_TEST(Memory, RejectsBadRequests) {
  start();
  const hsa_amd_memory_pool_t pool = pools(cpu())[fine_pool];
  void* pointer = nullptr;
  EXPECT_BAD_ARGUMENT(hsa_amd_memory_pool_allocate(pool, 0, 0, &pointer));
  EXPECT_BAD_ARGUMENT(hsa_amd_memory_pool_allocate(pool, 1, 1, &pointer));
  EXPECT_BAD_ARGUMENT(hsa_amd_memory_pool_allocate(pool, 1, 0, nullptr));
  EXPECT_VIOLATION(hsa_amd_memory_pool_allocate({cpu().handle}, 1, 0, &pointer),
                   int{HSA_STATUS_ERROR_INVALID_MEMORY_POOL});
  EXPECT_VIOLATION(hsa_amd_memory_pool_allocate(pools(gpu())[group_pool], 1, 0, &pointer),
                   HSA_STATUS_ERROR_INVALID_ALLOCATION);
  EXPECT_EQ(hsa_amd_memory_pool_allocate(pool, SIZE_MAX, 0, &pointer),
            HSA_STATUS_ERROR_INVALID_ALLOCATION);
}

MODEL_TEST(Memory, RunsOutWithoutGivingNull) {
  start();
  control().set_capacity(SIM_PINNED, page);
  char* first = new_pinned(1);
  void* second = nullptr;
  EXPECT_EQ(hsa_amd_memory_pool_allocate(pools(cpu(1))[fine_pool], 1, 0, &second),
            HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_NE(second, nullptr);
  EXPECT_OK(hsa_amd_memory_pool_free(first));
  new_pinned(page);
}

MODEL_TEST(Memory, IsFreedOnceAndByItsStart) {
  start();
  char* block = new_pinned(8);
  EXPECT_BAD_ARGUMENT(hsa_amd_memory_pool_free(block + 1));
  EXPECT_BAD_ARGUMENT(hsa_amd_memory_pool_free(nullptr));
  EXPECT_OK(hsa_amd_memory_pool_free(block));
  EXPECT_FALSE(host_can_read(block));
  EXPECT_BAD_ARGUMENT(hsa_amd_memory_pool_free(block));
}

MODEL_TEST(Access, StartsEmptyAndIsReplacedByEachCall) {
  start("3");
  const char* block = new_pinned(1);
  EXPECT_EQ(control().query(block).accessible, 0U);
  EXPECT_OK(allow({gpu(0), gpu(2)}, block));
  EXPECT_EQ(control().query(block).accessible, 0b101U);
  EXPECT_OK(allow({cpu(1), gpu(1)}, block));
  EXPECT_EQ(control().query(block).accessible, 0b010U);
}

MODEL_TEST(Access, RejectsBadRequests) {
  start();
  const char* block = new_pinned(8);
  const hsa_agent_t agent = gpu();
  const uint32_t flags = 0;
  EXPECT_BAD_ARGUMENT(hsa_amd_agents_allow_access(0, &agent, nullptr, block));
  EXPECT_BAD_ARGUMENT(hsa_amd_agents_allow_access(1, &agent, &flags, block));
  EXPECT_BAD_ARGUMENT(allow({agent}, block + 1));
  EXPECT_BAD_ARGUMENT(allow({agent}, &flags));
  EXPECT_VIOLATION(allow({hsa_agent_t{1}}, block), HSA_STATUS_ERROR_INVALID_AGENT);
}

MODEL_TEST(PointerInfo, DescribesTheAllocationAroundAnAddress) {
  start("2");
  const char* block = allocate(pools(cpu(1))[coarse_pool], 100);
  EXPECT_OK(allow({gpu(1)}, block));
  hsa_amd_pointer_info_t info{};
  info.size = sizeof info;
  uint32_t count = 0;
  hsa_agent_t* list = nullptr;
  EXPECT_OK(hsa_amd_pointer_info(block + 50, &info, std::malloc, &count, &list));
  EXPECT_EQ(info.type, HSA_EXT_POINTER_TYPE_HSA);
  EXPECT_EQ(info.hostBaseAddress, block);
  EXPECT_EQ(info.agentBaseAddress, block);
  EXPECT_EQ(info.sizeInBytes, page);
  EXPECT_EQ(info.agentOwner.handle, cpu(1).handle);
  EXPECT_EQ(info.global_flags, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
  ASSERT_EQ(count, 3U);
  EXPECT_EQ(list[2].handle, gpu(1).handle);
  std::free(list);

  EXPECT_OK(ask(&count, info, sizeof info));
  EXPECT_EQ(info.type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

MODEL_TEST(PointerInfo, HonoursTheSizeOfTheStructure) {
  start();
  const char* block = new_pinned(1);
  hsa_amd_pointer_info_t info{};
  EXPECT_BAD_ARGUMENT(ask(block, info, 0));
  EXPECT_BAD_ARGUMENT(ask(nullptr, info, sizeof info));
  EXPECT_OK(ask(block, info, offsetof(hsa_amd_pointer_info_t, global_flags)));
  EXPECT_EQ(info.type, HSA_EXT_POINTER_TYPE_HSA);
  EXPECT_EQ(info.global_flags, 0U);
  EXPECT_OK(ask(block, info, sizeof info + 8));
  EXPECT_EQ(info.size, sizeof info);
}

MODEL_TEST(Locks, MayOverlapAndAreUndoneByHostAddress) {
  setenv("OMPMEM_SIM_HSA_ALIASED_LOCKS", "1", 1);
  start();
  std::vector<char> buffer(200);
  char* const first = buffer.data();
  void *whole = nullptr, *half = nullptr;
  EXPECT_OK(hsa_amd_memory_lock(first, 200, nullptr, 0, &whole));
  EXPECT_OK(hsa_amd_memory_lock(first + 100, 100, nullptr, 0, &half));
  EXPECT_NE(whole, first);
  EXPECT_NE(half, static_cast<char*>(whole) + 100);
  EXPECT_BAD_ARGUMENT(hsa_amd_memory_unlock(whole));
  EXPECT_OK(hsa_amd_memory_unlock(first));
  EXPECT_BAD_ARGUMENT(hsa_amd_memory_unlock(first));
  EXPECT_EQ(control().query(first + 99).kind, SIM_PAGEABLE);
  EXPECT_EQ(control().query(first + 100).kind, SIM_PINNED);

  // Which of two locks at one address an unlock ends is undefined.
  EXPECT_OK(hsa_amd_memory_lock(first + 100, 1, nullptr, 0, &half));
  EXPECT_BAD_ARGUMENT(hsa_amd_memory_unlock(first + 100));
}
