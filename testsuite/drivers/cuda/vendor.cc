// CUDA's answers to the shared machinery.

#include "testsuite/drivers/common/vendor.h"

#include "testsuite/drivers/cuda/objects.h"

namespace sim::vendor {

std::span<const std::string_view> call_names() {
  static constexpr std::string_view names[] = {
      "cuInit",
      "cuDriverGetVersion",
      "cuGetErrorName",
      "cuGetErrorString",
      "cuDeviceGetCount",
      "cuDeviceGet",
      "cuDeviceGetName",
      "cuDeviceGetAttribute",
      "cuDeviceTotalMem",
      "cuDevicePrimaryCtxRetain",
      "cuDevicePrimaryCtxRelease",
      "cuDevicePrimaryCtxReset",
      "cuDevicePrimaryCtxGetState",
      "cuCtxCreate",
      "cuCtxDestroy",
      "cuCtxPushCurrent",
      "cuCtxPopCurrent",
      "cuCtxGetCurrent",
      "cuCtxSetCurrent",
      "cuCtxGetDevice",
      "cuCtxSynchronize",
      "cuMemHostAlloc",
      "cuMemAllocHost",
      "cuMemAllocManaged",
      "cuMemAlloc",
      "cuMemFreeHost",
      "cuMemFree",
      "cuMemGetInfo",
      "cuMemHostGetFlags",
      "cuMemHostGetDevicePointer",
      "cuMemGetAddressRange",
      "cuPointerGetAttribute",
      "cuPointerGetAttributes",
      "cuMemcpy",
      "cuMemcpyHtoD",
      "cuMemcpyDtoH",
      "cuMemcpyHtoDAsync",
      "cuMemcpyDtoHAsync",
      "cuMemcpyDtoDAsync",
      "cuStreamCreate",
      "cuStreamDestroy",
      "cuStreamQuery",
      "cuStreamSynchronize",
      "cuStreamAddCallback",
      "cuStreamWaitEvent",
      "cuEventCreate",
      "cuEventDestroy",
      "cuEventRecord",
      "cuEventQuery",
      "cuEventSynchronize",
      "cuEventElapsedTime",
      "cuLinkCreate",
      "cuLinkAddData",
      "cuLinkComplete",
      "cuLinkDestroy",
      "cuModuleLoad",
      "cuModuleLoadData",
      "cuModuleUnload",
      "cuModuleGetFunction",
      "cuModuleGetGlobal",
      "cuFuncGetAttribute",
      "cuOccupancyMaxPotentialBlockSize",
      "cuLaunchKernel",
  };
  return names;
}

std::string_view call_prefix() { return "cu"; }

const char* device_count_variable() { return "OMPMEM_SIM_DEVICES"; }

const char* visible_devices_variable() { return "CUDA_VISIBLE_DEVICES"; }

sim_device context_history(int ordinal) { return cuda::objects().devices[ordinal].history; }

sim_context current_context() {
  cuda::Context* context = cuda::this_thread().current();
  if (context == nullptr) return {nullptr, SIM_NO_DEVICE, 0, 0};
  return {context->handle(), context->device, context->is_primary ? 1 : 0,
          cuda::this_thread().depth};
}

std::vector<Allocation> adopted_memory(uintptr_t /*begin*/, uintptr_t /*end*/) { return {}; }

}  // namespace sim::vendor
