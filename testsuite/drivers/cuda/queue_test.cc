// The test's own work, the default streams, and the lives of contexts.

#include <thread>

#include "testsuite/drivers/cuda/model_test.h"

namespace {

uintptr_t queue(CUstream stream) { return reinterpret_cast<uintptr_t>(stream); }

MODEL_TEST(Queue, WorkUsesItsRangeUntilItsOwnStreamCompletes) {
  enter_primary();
  CUstream slow = new_stream(0), fast = new_stream(0);
  char bytes[4] = {};
  control().submit(queue(slow), bytes, 1, 1);
  control().submit(queue(fast), bytes + 1, 2, 2);
  EXPECT_TRUE(control().is_in_use(bytes + 2, 2));
  EXPECT_FALSE(control().is_in_use(bytes + 3, 1));
  control().complete(queue(fast));
  EXPECT_TRUE(bytes[0] == 0 && bytes[1] == 2 && bytes[2] == 2 && bytes[3] == 0);
  EXPECT_TRUE(control().is_in_use(bytes, 1));
  EXPECT_FALSE(control().is_in_use(bytes + 1, 3));
  EXPECT_OK(cuCtxSynchronize());
  EXPECT_EQ(bytes[0], 1);
}

MODEL_TEST(Queue, ChangingWhatPendingWorkReadsIsAViolation) {
  enter_primary();
  char* memory = reinterpret_cast<char*>(new_device(8));
  control().copy(memory, "unread", 7);
  control().submit(0, memory, 2, SIM_READ);
  control().copy(memory + 2, "x", 1);
  control().complete_all();
  EXPECT_EQ(control().violations(), 0U);
  control().submit(0, memory, 2, SIM_READ);
  control().copy(memory + 1, "x", 1);
  EXPECT_VIOLATION(cuCtxSynchronize(), CUDA_SUCCESS);
  EXPECT_FALSE(host_can_read(address_of(memory)));
}

MODEL_TEST(Queue, EachThreadHasAStreamThatJoinsOnlyTheLegacyOne) {
  CUcontext context = enter_primary();
  char others = 0, own = 0;
  std::thread([&] {
    EXPECT_OK(cuCtxSetCurrent(context));
    control().submit(CU_STREAM_PER_THREAD_AS_INT, &others, 1, 1);
  }).join();
  control().submit(CU_STREAM_PER_THREAD_AS_INT, &own, 1, 1);
  control().complete(CU_STREAM_PER_THREAD_AS_INT);
  EXPECT_TRUE(own == 1 && others == 0);
  control().complete(CU_STREAM_LEGACY_AS_INT);
  EXPECT_EQ(others, 1);
}

MODEL_TEST(Queue, FillsAndCopiesWithinTheDeviceDoNotWait) {
  enter_primary();
  const CUdeviceptr source = new_device(8), destination = new_device(8);
  EXPECT_VIOLATION(cuMemsetD8Async(source, 7, 9, nullptr), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuMemsetD8Async(source, 7, 8, nullptr));
  EXPECT_OK(cuMemcpy(destination, source, 8));
  EXPECT_EQ(control().pending_work(), 2U);
  EXPECT_TRUE(control().is_in_use(reinterpret_cast<void*>(destination), 1));
  char last = 0;
  EXPECT_OK(cuMemcpy(address_of(&last), destination + 7, 1));
  EXPECT_EQ(last, 7);
}

MODEL_TEST(Queue, AStreamKnowsItsContextAndAResetChangesTheId) {
  CUcontext primary = enter_primary(), found = nullptr;
  CUstream stream = new_stream(0);
  EXPECT_OK(cuCtxPopCurrent_v2(nullptr));
  EXPECT_EQ(cuStreamGetCtx(nullptr, &found), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_OK(cuStreamGetCtx(stream, &found));
  EXPECT_EQ(found, primary);

  unsigned long long before = 0, after = 0;
  unsigned version = 0;
  EXPECT_OK(cuCtxGetId(primary, &before));
  EXPECT_OK(cuDevicePrimaryCtxReset_v2(0));
  EXPECT_VIOLATION(cuCtxGetId(primary, &after), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_VIOLATION(cuCtxGetApiVersion(primary, &version), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_OK(cuCtxGetId(enter_primary(), &after));
  EXPECT_NE(before, after);
}

}  // namespace
