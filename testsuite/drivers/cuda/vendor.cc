// CUDA's answers to the shared machinery.

#include "testsuite/drivers/common/vendor.h"

#include <utility>

#include "testsuite/drivers/common/report.h"
#include "testsuite/drivers/cuda/stream.h"

namespace sim::vendor {
namespace {

cuda::Stream& stream_of(uintptr_t queue) {
  cuda::Stream* stream = cuda::find_stream(reinterpret_cast<CUstream>(queue));
  if (stream == nullptr) die("a queue", "no such stream, or no context for a default stream");
  return *stream;
}

}  // namespace

std::span<const std::string_view> call_names() {
  static constexpr std::string_view names[] = {
      "cuInit",
      "cuDriverGetVersion",
      "cuGetErrorName",
      "cuGetErrorString",
      "cuDeviceGetCount",
      "cuDeviceGet",
      "cuDeviceGetName",
      "cuDeviceGetUuid",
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
      "cuCtxSetLimit",
      "cuCtxSynchronize",
      "cuCtxGetApiVersion",
      "cuCtxGetId",
      "cuMemHostAlloc",
      "cuMemAllocHost",
      "cuMemAllocManaged",
      "cuMemAlloc",
      "cuMemFreeHost",
      "cuMemFree",
      "cuMemGetInfo",
      "cuMemHostGetFlags",
      "cuMemHostRegister",
      "cuMemHostUnregister",
      "cuMemPrefetchAsync",
      "cuMemAdvise",
      "cuMemRangeGetAttribute",
      "cuMemHostGetDevicePointer",
      "cuMemGetAddressRange",
      "cuPointerGetAttribute",
      "cuPointerGetAttributes",
      "cuMemcpy",
      "cuMemcpyAsync",
      "cuMemcpyHtoD",
      "cuMemcpyDtoH",
      "cuMemcpyHtoDAsync",
      "cuMemcpyDtoHAsync",
      "cuMemcpyDtoDAsync",
      "cuMemcpy2D",
      "cuMemcpy2DUnaligned",
      "cuMemcpy3D",
      "cuMemsetD8",
      "cuMemsetD8Async",
      "cuStreamCreate",
      "cuStreamGetCtx",
      "cuStreamIsCapturing",
      "cuStreamBeginCapture",
      "cuStreamEndCapture",
      "cuGraphDestroy",
      "cuThreadExchangeStreamCaptureMode",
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

std::vector<Allocation> adopted_memory(sim_kind /*kind*/, uintptr_t /*begin*/, uintptr_t /*end*/) {
  return {};
}

void submit(LockedState& state, uintptr_t queue, WorkQueue::Action action, Range used) {
  cuda::enqueue(state, stream_of(queue), std::move(action), {used});
}

WorkSet work_in(LockedState& state, uintptr_t queue) {
  return cuda::predecessors(state, stream_of(queue));
}

}  // namespace sim::vendor
