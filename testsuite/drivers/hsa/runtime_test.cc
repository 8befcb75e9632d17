// The life of the runtime, and the ways in which a test steers it.

#include <thread>

#include "testsuite/drivers/cuda/api.h"
#include "testsuite/drivers/hsa/model_test.h"

MODEL_TEST(Runtime, ExportsUnderTheVersionOfTheRealOne) {
  EXPECT_NE(dlvsym(RTLD_DEFAULT, "hsa_amd_svm_attributes_set", "ROCR_1"), nullptr);
  setenv("OMPMEM_SIM_DRIVER", "libhsa-runtime64.so.1", 1);
  EXPECT_EQ(sim_driver(), &control());
}

MODEL_TEST(Runtime, NeedsInitialisation) {
  bool answer = false;
  EXPECT_VIOLATION(hsa_system_get_info(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED, &answer),
                   HSA_STATUS_ERROR_NOT_INITIALIZED);
  EXPECT_VIOLATION(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
  const char* text = nullptr;
  EXPECT_EQ(hsa_status_string(HSA_STATUS_ERROR, &text), HSA_STATUS_ERROR_NOT_INITIALIZED);
  start();
  EXPECT_OK(hsa_status_string(HSA_STATUS_ERROR, &text));
  EXPECT_STREQ(text, "HSA_STATUS_ERROR: unspecified failure");
  EXPECT_EQ(hsa_status_string(static_cast<hsa_status_t>(999), &text),
            HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

MODEL_TEST(Runtime, TakesMemoryAndHandlesWithItsLastReference) {
  start();
  start();
  const hsa_agent_t old = gpu();
  const char* block = new_pinned(1);
  EXPECT_OK(hsa_shut_down());
  EXPECT_TRUE(host_can_read(block));
  EXPECT_OK(hsa_shut_down());
  EXPECT_FALSE(host_can_read(block));
  EXPECT_FALSE(control().is_initialized());
  EXPECT_EQ(control().live(SIM_PINNED).allocations, 0U);

  start();
  uint32_t node = 0;
  EXPECT_VIOLATION(hsa_agent_get_info(old, HSA_AGENT_INFO_NODE, &node),
                   HSA_STATUS_ERROR_INVALID_AGENT);
}

MODEL_TEST(Runtime, FailsToStartWithoutADevice) {
  setenv("OMPMEM_SIM_DEVICES", "0", 1);
  EXPECT_EQ(hsa_init(), 0x1008);
  EXPECT_FALSE(control().is_initialized());
  start("3");
  EXPECT_EQ(control().device_count(), 3);
}

MODEL_TEST(Runtime, IsUnusableInAForkedChild) {
  start();
  char* block = new_pinned(1);
  in_child([=] {
    EXPECT_FALSE(host_can_read(block));
    EXPECT_VIOLATION(hsa_amd_memory_pool_free(block), HSA_STATUS_ERROR);
    EXPECT_OK(hsa_init());
    EXPECT_EQ(pools(cpu()).size(), 3U);
    void* mapped = nullptr;
    EXPECT_EQ(hsa_amd_memory_lock(&mapped, 1, nullptr, 0, &mapped), HSA_STATUS_ERROR);
  });
  EXPECT_OK(hsa_amd_memory_pool_free(block));
}

MODEL_TEST(Control, ShutsTheRuntimeDown) {
  start();
  char* block = new_pinned(1);
  control().shut_down();
  EXPECT_EQ(hsa_amd_memory_pool_free(block), HSA_STATUS_ERROR_NOT_INITIALIZED);
  EXPECT_EQ(hsa_init(), HSA_STATUS_ERROR_NOT_INITIALIZED);
  EXPECT_TRUE(host_can_read(block));
  const char* text = nullptr;
  EXPECT_OK(hsa_status_string(HSA_STATUS_ERROR_NOT_INITIALIZED, &text));
}

MODEL_TEST(Control, FailsTheChosenCalls) {
  start();
  char* block = new_pinned(1);
  control().fail_call("hsa_amd_agents_allow_access", HSA_STATUS_ERROR, 0, 1);
  EXPECT_EQ(allow({gpu()}, block), HSA_STATUS_ERROR);
  EXPECT_EQ(control().query(block).accessible, 0U);
  EXPECT_OK(allow({gpu()}, block));
  EXPECT_EQ(control().call_count("hsa_amd_agents_allow_access"), 2U);
}

MODEL_TEST(Control, BlocksOneCallWhileOthersGoOn) {
  start();
  char* block = new_pinned(1);
  control().block_call("hsa_amd_memory_pool_free");
  std::thread blocked([=] { EXPECT_OK(hsa_amd_memory_pool_free(block)); });
  EXPECT_TRUE(control().wait_until_blocked("hsa_amd_memory_pool_free", 60'000));
  new_pinned(1);
  EXPECT_EQ(control().live(SIM_PINNED).allocations, 2U);
  control().release_call("hsa_amd_memory_pool_free");
  blocked.join();
  EXPECT_EQ(control().live(SIM_PINNED).allocations, 1U);
}

MODEL_TEST(Control, GivesEachVendorItsOwnFailuresFromTheEnvironment) {
  setenv("OMPMEM_SIM_FAIL", "cuInit:34,hsa_init:0x1000", 1);
  EXPECT_EQ(hsa_init(), HSA_STATUS_ERROR);
  EXPECT_EQ(cuInit(0), CUDA_ERROR_STUB_LIBRARY);
}

MODEL_TEST(Control, StillRejectsMisspeltFailures) {
  for (const char* plan : {"hsa_inti:1", "has_init:1"}) {
    setenv("OMPMEM_SIM_FAIL", plan, 1);
    EXPECT_DEATH(hsa_init(), "no such call");
  }
  unsetenv("OMPMEM_SIM_FAIL");
}

MODEL_TEST(Control, SharesNoStateWithCuda) {
  const struct sim_driver& cuda = *sim_driver_named("libcuda.so.1");
  start("2");
  const char* block = new_pinned(1);
  EXPECT_FALSE(cuda.is_initialized());
  EXPECT_EQ(cuda.call_count(nullptr), 0U);
  EXPECT_EQ(cuInit(0), CUDA_SUCCESS);
  EXPECT_EQ(cuda.device_count(), 1);
  EXPECT_EQ(cuda.query(block).kind, SIM_PAGEABLE);
  cuda.shut_down();
  EXPECT_EQ(agents().size(), 4U);
}
