// The ways in which a test steers the driver.

#include <thread>
#include <vector>

#include "testsuite/drivers/cuda/model_test.h"

MODEL_TEST(Control, CountsCallsUnderEitherName) {
  enter_primary();
  new_device(1);
  EXPECT_EQ(control().call_count("cuMemAlloc"), 1U);
  EXPECT_EQ(control().call_count("cuMemAlloc_v2"), 1U);
  EXPECT_EQ(control().call_count(nullptr), 4U);
  EXPECT_DEATH(control().call_count("cuMemAloc"), "no such call");
}

MODEL_TEST(Control, FailsTheChosenCalls) {
  enter_primary();
  control().fail_call("cuMemHostAlloc", CUDA_ERROR_UNKNOWN, 1, 2);
  void* pointer = nullptr;
  for (const CUresult expected :
       {CUDA_SUCCESS, CUDA_ERROR_UNKNOWN, CUDA_ERROR_UNKNOWN, CUDA_SUCCESS})
    EXPECT_EQ(cuMemHostAlloc(&pointer, 1, 0), expected);
  EXPECT_EQ(control().live(SIM_PINNED).allocations, 2U);
}

MODEL_TEST(Control, FailsCallsNamedInTheEnvironmentUntilCancelled) {
  setenv("OMPMEM_SIM_FAIL", "cuInit:34", 1);
  EXPECT_EQ(cuInit(0), CUDA_ERROR_STUB_LIBRARY);
  EXPECT_EQ(cuInit(0), CUDA_ERROR_STUB_LIBRARY);
  control().fail_call("cuInit", 0, 0, 0);
  EXPECT_OK(cuInit(0));
}

MODEL_TEST(Control, BlocksOneCallWhileOthersGoOn) {
  enter_primary();
  control().block_call("cuMemHostAlloc");
  EXPECT_FALSE(control().wait_until_blocked("cuMemHostAlloc", 1));
  std::thread blocked([] {
    enter_primary();
    new_pinned(1);
  });
  EXPECT_TRUE(control().wait_until_blocked("cuMemHostAlloc", 60'000));
  new_managed(1);
  EXPECT_EQ(control().live(SIM_PINNED).allocations, 0U);
  control().release_call("cuMemHostAlloc");
  blocked.join();
  EXPECT_EQ(control().live(SIM_PINNED).allocations, 1U);
}

MODEL_TEST(Control, LimitsEachKindSeparately) {
  enter_primary();
  control().set_capacity(SIM_PINNED, 1000);
  char* first = new_pinned(600);
  void* second = nullptr;
  EXPECT_EQ(cuMemHostAlloc(&second, 401, 0), CUDA_ERROR_OUT_OF_MEMORY);
  new_managed(2000);
  EXPECT_OK(cuMemFreeHost(first));
  EXPECT_OK(cuMemHostAlloc(&second, 1000, 0));
  EXPECT_EQ(control().live(SIM_PINNED).bytes, 1000U);
}

MODEL_TEST(Control, ShutsTheDriverDown) {
  enter_primary();
  char* pinned = new_pinned(1);
  control().shut_down();
  EXPECT_EQ(cuMemFreeHost(pinned), CUDA_ERROR_DEINITIALIZED);
  EXPECT_EQ(cuInit(0), CUDA_ERROR_DEINITIALIZED);
  const char* name = nullptr;
  EXPECT_OK(cuGetErrorName(CUDA_ERROR_DEINITIALIZED, &name));
  EXPECT_STREQ(name, "CUDA_ERROR_DEINITIALIZED");
}

MODEL_TEST(Control, IsAbsentFromOtherLibraries) {
  for (const char* library : {"libc.so.6", "libabsent.so.1"}) {
    setenv("OMPMEM_SIM_DRIVER", library, 1);
    EXPECT_EQ(sim_driver(), nullptr);
  }
  unsetenv("OMPMEM_SIM_DRIVER");
}

MODEL_TEST(Control, KeepsExactCountsUnderManyThreads) {
  constexpr int rounds = 200;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads)
    thread = std::thread([] {
      enter_primary();
      for (int i = 0; i < rounds; ++i) {
        char* pinned = new_pinned(8);
        const CUdeviceptr device = new_device(8);
        EXPECT_OK(cuMemcpyHtoDAsync_v2(device, pinned, 8, nullptr));
        EXPECT_OK(cuMemFreeHost(pinned));
        EXPECT_OK(cuMemFree_v2(device));
      }
    });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(control().bytes_copied(SIM_HOST_TO_DEVICE, SIM_PINNED), threads.size() * rounds * 8);
  EXPECT_EQ(control().live(SIM_PINNED).allocations, 0U);
}
