// The rules of graph capture.

#include <thread>

#include "testsuite/drivers/cuda/model_test.h"

namespace {

constexpr int global = CU_STREAM_CAPTURE_MODE_GLOBAL, local = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
              relaxed = CU_STREAM_CAPTURE_MODE_RELAXED;

bool ends_whole(CUstream stream) {
  CUgraph graph = nullptr;
  const CUresult result = cuStreamEndCapture(stream, &graph);
  EXPECT_EQ(result, graph != nullptr ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  return graph != nullptr && cuGraphDestroy(graph) == CUDA_SUCCESS;
}

bool may_allocate(int capture_mode, int thread_mode, bool in_capturing_thread) {
  CUcontext context = enter_primary();
  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  EXPECT_OK(cuStreamBeginCapture_v2(stream, capture_mode));
  CUresult result = CUDA_SUCCESS;
  const auto allocate = [&] {
    CUdeviceptr address = 0;
    EXPECT_OK(cuCtxSetCurrent(context));
    EXPECT_OK(cuThreadExchangeStreamCaptureMode(&thread_mode));
    result = cuMemAlloc_v2(&address, 1);
    EXPECT_OK(cuThreadExchangeStreamCaptureMode(&thread_mode));
  };
  in_capturing_thread ? allocate() : std::thread(allocate).join();
  EXPECT_EQ(result, ends_whole(stream) ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  control().reset_counts();
  return result == CUDA_SUCCESS;
}

MODEL_TEST(Capture, BothModesDecideWhetherAnUnsafeCallRuinsIt) {
  for (const int capture_mode : {global, local, relaxed})
    for (const int thread_mode : {global, local, relaxed}) {
      EXPECT_EQ(may_allocate(capture_mode, thread_mode, true),
                capture_mode == relaxed || thread_mode == relaxed);
      EXPECT_EQ(may_allocate(capture_mode, thread_mode, false),
                capture_mode != global || thread_mode != global);
    }
}

MODEL_TEST(Capture, NoModeAllowsWaitingForItsContext) {
  enter_primary();
  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  EXPECT_OK(cuStreamBeginCapture_v2(stream, relaxed));
  EXPECT_VIOLATION(cuCtxSynchronize(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_FALSE(ends_whole(stream));
}

MODEL_TEST(Capture, OnlyABlockingStreamBarsTheLegacyOne) {
  enter_primary();
  const CUdeviceptr memory = new_device(1);
  CUstream blocking = new_stream(0), other = new_stream(CU_STREAM_NON_BLOCKING);
  int status = -1;
  EXPECT_OK(cuStreamBeginCapture_v2(other, relaxed));
  EXPECT_OK(cuStreamIsCapturing(nullptr, &status));
  EXPECT_EQ(status, CU_STREAM_CAPTURE_STATUS_NONE);
  EXPECT_OK(cuMemsetD8Async(memory, 0, 1, nullptr));

  EXPECT_OK(cuStreamBeginCapture_v2(blocking, relaxed));
  EXPECT_EQ(cuStreamIsCapturing(nullptr, &status), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  EXPECT_VIOLATION(cuMemsetD8Async(memory, 0, 1, nullptr), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  EXPECT_FALSE(ends_whole(blocking));
  EXPECT_TRUE(ends_whole(other));
}

}  // namespace
