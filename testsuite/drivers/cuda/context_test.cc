// Initialisation, devices, contexts and fork.

#include <thread>

#include "testsuite/drivers/cuda/model_test.h"

MODEL_TEST(Initialization, MustComeFirst) {
  int number = 0;
  CUcontext context = nullptr;
  EXPECT_VIOLATION(cuDeviceGetCount(&number), CUDA_ERROR_NOT_INITIALIZED);
  EXPECT_VIOLATION(cuInit(1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuCtxGetCurrent(&context), CUDA_ERROR_NOT_INITIALIZED);
  EXPECT_OK(cuDriverGetVersion(&number));
  EXPECT_FALSE(control().is_initialized());
  EXPECT_OK(cuInit(0));
  EXPECT_TRUE(control().is_initialized());
  EXPECT_OK(cuDeviceGetCount(&number));
  EXPECT_EQ(number, 1);
}

MODEL_TEST(Initialization, FailsWithoutDevices) {
  setenv("OMPMEM_SIM_DEVICES", "0", 1);
  EXPECT_EQ(cuInit(0), CUDA_ERROR_NO_DEVICE);
  setenv("OMPMEM_SIM_DEVICES", "2", 1);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  EXPECT_EQ(cuInit(0), CUDA_ERROR_NO_DEVICE);
}

MODEL_TEST(Devices, AreRenumberedUpToTheFirstInvalidEntry) {
  setenv("OMPMEM_SIM_DEVICES", "4", 1);
  setenv("CUDA_VISIBLE_DEVICES", "3,1,9,0", 1);
  enter_primary(1);
  CUdevice device = 0;
  EXPECT_EQ(cuDeviceGet(&device, 2), CUDA_ERROR_INVALID_DEVICE);
  EXPECT_EQ(control().device_count(), 2);
  EXPECT_EQ(control().device(0).physical_number, 3);
  EXPECT_EQ(control().device(0).primary_retains, 0U);
  EXPECT_EQ(control().device(1).primary_retains, 1U);
  EXPECT_EQ(control().query(new_pinned(1)).device, 1);
}

MODEL_TEST(Devices, LoseFeaturesOneByOne) {
  setenv("OMPMEM_SIM_DEVICES", "2", 1);
  setenv("OMPMEM_SIM_ATTRIBUTE", "1:83=0,1:19=0", 1);
  enter_primary(1);
  int managed = 0;
  EXPECT_OK(cuDeviceGetAttribute(&managed, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 0));
  EXPECT_EQ(managed, 1);
  CUdeviceptr address = 0;
  EXPECT_EQ(cuMemAllocManaged(&address, 1, CU_MEM_ATTACH_GLOBAL), CUDA_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(cuMemHostGetDevicePointer_v2(&address, new_pinned(1, CU_MEMHOSTALLOC_DEVICEMAP), 0),
            CUDA_ERROR_INVALID_VALUE);
}

MODEL_TEST(Contexts, RetainingMakesNoneCurrent) {
  CUcontext context = nullptr;
  CUdevice device = 0;
  void* pointer = nullptr;
  EXPECT_OK(cuInit(0));
  EXPECT_OK(cuDevicePrimaryCtxRetain(&context, 0));
  EXPECT_VIOLATION(cuMemHostAlloc(&pointer, 1, 0), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_VIOLATION(cuCtxPopCurrent_v2(&context), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_EQ(cuCtxGetDevice(&device), CUDA_ERROR_INVALID_CONTEXT);
}

MODEL_TEST(Contexts, AnExclusiveDeviceHasOnlyOne) {
  setenv("OMPMEM_SIM_ATTRIBUTE", "0:20=3", 1);
  CUcontext created = nullptr, primary = nullptr;
  EXPECT_OK(cuInit(0));
  EXPECT_OK(cuCtxCreate_v2(&created, 0, 0));
  EXPECT_EQ(cuDevicePrimaryCtxRetain(&primary, 0), CUDA_ERROR_DEVICE_UNAVAILABLE);
  EXPECT_OK(cuCtxDestroy_v2(created));
  EXPECT_EQ(enter_primary(), enter_primary());
  EXPECT_EQ(cuCtxCreate_v2(&created, 0, 0), CUDA_ERROR_DEVICE_UNAVAILABLE);
}

MODEL_TEST(Contexts, EachThreadHasItsOwnStack) {
  CUcontext primary = enter_primary();
  CUcontext created = nullptr;
  EXPECT_OK(cuCtxCreate_v2(&created, 0, 0));
  EXPECT_EQ(control().device(0).contexts_created, 1U);
  std::thread([] { EXPECT_EQ(control().current_context().handle, nullptr); }).join();
  EXPECT_EQ(control().current_context().handle, created);

  EXPECT_OK(cuCtxSetCurrent(primary));
  EXPECT_EQ(control().current_context().stack_depth, 2U);
  EXPECT_OK(cuCtxSetCurrent(nullptr));
  EXPECT_EQ(control().current_context().stack_depth, 1U);
  EXPECT_TRUE(control().current_context().is_primary);
}

MODEL_TEST(Contexts, DestructionUnmapsOnlyTheirOwnMemory) {
  CUcontext primary = enter_primary();
  char* kept = new_pinned(1);
  CUcontext created = nullptr;
  EXPECT_OK(cuCtxCreate_v2(&created, 0, 0));
  char* pinned = new_pinned(1, CU_MEMHOSTALLOC_PORTABLE);
  char* managed = new_managed(1);
  new_device(1);

  EXPECT_OK(cuCtxDestroy_v2(created));
  EXPECT_FALSE(host_can_read(address_of(pinned)));
  EXPECT_FALSE(host_can_read(address_of(managed)));
  EXPECT_TRUE(host_can_read(address_of(kept)));
  EXPECT_EQ(control().live(SIM_DEVICE).allocations, 0U);
  EXPECT_EQ(control().current_context().handle, primary);
  EXPECT_VIOLATION(cuMemFreeHost(pinned), CUDA_ERROR_INVALID_VALUE);
  EXPECT_VIOLATION(cuCtxPushCurrent_v2(created), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_VIOLATION(cuCtxDestroy_v2(primary), CUDA_ERROR_INVALID_CONTEXT);
}

MODEL_TEST(Contexts, StayCurrentWhenAnotherThreadDestroysThem) {
  CUcontext context = nullptr;
  EXPECT_OK(cuInit(0));
  EXPECT_OK(cuCtxCreate_v2(&context, 0, 0));
  std::thread([=] { EXPECT_OK(cuCtxDestroy_v2(context)); }).join();
  EXPECT_VIOLATION(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

MODEL_TEST(PrimaryContext, IsResetByTheLastRelease) {
  EXPECT_EQ(enter_primary(), enter_primary());
  char* pinned = new_pinned(1);
  EXPECT_OK(cuDevicePrimaryCtxRelease_v2(0));
  EXPECT_TRUE(host_can_read(address_of(pinned)));
  EXPECT_OK(cuDevicePrimaryCtxRelease_v2(0));
  EXPECT_FALSE(host_can_read(address_of(pinned)));
  EXPECT_VIOLATION(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  EXPECT_VIOLATION(cuDevicePrimaryCtxRelease_v2(0), CUDA_ERROR_INVALID_CONTEXT);
}

MODEL_TEST(PrimaryContext, KeepsItsReferencesOverAReset) {
  enter_primary();
  char* managed = new_managed(1);
  EXPECT_OK(cuDevicePrimaryCtxReset_v2(0));
  EXPECT_FALSE(host_can_read(address_of(managed)));
  unsigned flags = 0;
  int active = 1;
  EXPECT_OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
  EXPECT_EQ(active, 0);
  enter_primary();
  EXPECT_OK(cuCtxSynchronize());
  EXPECT_EQ(control().device(0).primary_references, 2);
}

MODEL_TEST(Fork, TakesTheDriverAndItsMemoryFromTheChild) {
  enter_primary();
  char* small = new_pinned(1);
  char* large = new_managed(8 << 20);
  in_child([=] {
    EXPECT_FALSE(host_can_read(address_of(small)));
    EXPECT_FALSE(host_can_read(address_of(large + (7 << 20))));
    EXPECT_EQ(control().query(small).kind, SIM_PAGEABLE);
    EXPECT_VIOLATION(cuMemFreeHost(small), CUDA_ERROR_NOT_INITIALIZED);
    EXPECT_VIOLATION(cuInit(0), CUDA_ERROR_NOT_INITIALIZED);
  });
  EXPECT_OK(cuMemFreeHost(small));
}

MODEL_TEST(Fork, IsHarmlessBeforeInitialization) {
  EXPECT_EQ(control().call_count(nullptr), 0U);
  in_child([] { EXPECT_OK(cuInit(0)); });
}

MODEL_TEST(Exit, LeavesTheDriverUsableToHandlers) {
  EXPECT_EXIT(
      {
        static char* pinned;
        std::atexit([] { _exit(cuMemFreeHost(pinned) == CUDA_SUCCESS ? 7 : 1); });
        enter_primary();
        pinned = new_pinned(1);
        std::exit(0);
      },
      testing::ExitedWithCode(7), "");
}
