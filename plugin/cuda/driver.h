// The part of the CUDA Driver API that the plugin uses, so that it builds without the toolkit.
// A test compares all of it with the toolkit's cuda.h and libcuda.so.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ompmem::cuda {

using Result = int;
using Device = int;
using DevicePointer = unsigned long long;
using Context = struct ContextRecord*;
using Stream = struct StreamRecord*;
using Event = struct EventRecord*;
using Module = struct ModuleRecord*;
using Function = struct FunctionRecord*;

// The handles of the default streams. The null handle means the first.
inline constexpr uintptr_t kLegacyStream = 1, kPerThreadStream = 2;

struct Location {
  int type;
  int id;
};

// Our name, cuda.h's name, value.
#define OMPMEM_CUDA_CONSTANTS(CONSTANT)                                                         \
  CONSTANT(kSuccess, CUDA_SUCCESS, 0)                                                           \
  CONSTANT(kInvalidValue, CUDA_ERROR_INVALID_VALUE, 1)                                          \
  CONSTANT(kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                           \
  CONSTANT(kDeinitialized, CUDA_ERROR_DEINITIALIZED, 4)                                         \
  CONSTANT(kStubLibrary, CUDA_ERROR_STUB_LIBRARY, 34)                                           \
  CONSTANT(kCanMapHostMemory, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 19)                      \
  CONSTANT(kMultiprocessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                  \
  CONSTANT(kComputeMode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20)                                  \
  CONSTANT(kUnifiedAddressing, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 41)                      \
  CONSTANT(kPciBus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 33)                                         \
  CONSTANT(kPciDevice, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 34)                                   \
  CONSTANT(kPciDomain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 50)                                   \
  CONSTANT(kHostNumaId, CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID, 134)                                  \
  CONSTANT(kManagedMemory, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 83)                              \
  CONSTANT(kInvalidDevice, CUDA_ERROR_INVALID_DEVICE, 101)                                      \
  CONSTANT(kInvalidContext, CUDA_ERROR_INVALID_CONTEXT, 201)                                    \
  CONSTANT(kInvalidHandle, CUDA_ERROR_INVALID_HANDLE, 400)                                      \
  CONSTANT(kNotReady, CUDA_ERROR_NOT_READY, 600)                                                \
  CONSTANT(kLaunchFailed, CUDA_ERROR_LAUNCH_FAILED, 719)                                        \
  CONSTANT(kNeedsNewerDriver, CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER, 36)                        \
  CONSTANT(kStreamNonBlocking, CU_STREAM_NON_BLOCKING, 1)                                       \
  CONSTANT(kEventDisableTiming, CU_EVENT_DISABLE_TIMING, 2)                                     \
  CONSTANT(kContextIsDestroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                           \
  CONSTANT(kAlreadyRegistered, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, 712)                  \
  CONSTANT(kNotPermitted, CUDA_ERROR_NOT_PERMITTED, 800)                                        \
  CONSTANT(kNotRegistered, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, 713)                          \
  CONSTANT(kHostNativeAtomics, CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED, 86)            \
  CONSTANT(kConcurrentManagedAccess, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89)         \
  CONSTANT(kPageableMemoryAccess, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88)               \
  CONSTANT(kKeepsHostPointers, CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, 91) \
  CONSTANT(kHostRegisterReadOnly, CU_MEMHOSTREGISTER_READ_ONLY, 8)                              \
  CONSTANT(kHostRegisterPortable, CU_MEMHOSTREGISTER_PORTABLE, 1)                               \
  CONSTANT(kHostRegisterDeviceMap, CU_MEMHOSTREGISTER_DEVICEMAP, 2)                             \
  CONSTANT(kLocationDevice, CU_MEM_LOCATION_TYPE_DEVICE, 1)                                     \
  CONSTANT(kLocationHost, CU_MEM_LOCATION_TYPE_HOST, 2)                                         \
  CONSTANT(kAdviseSetReadMostly, CU_MEM_ADVISE_SET_READ_MOSTLY, 1)                              \
  CONSTANT(kAdviseUnsetAccessedBy, CU_MEM_ADVISE_UNSET_ACCESSED_BY, 6)                          \
  CONSTANT(kCaptureImplicit, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906)                           \
  CONSTANT(kCaptureRelaxed, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                  \
  CONSTANT(kAttachGlobal, CU_MEM_ATTACH_GLOBAL, 1)                                              \
  CONSTANT(kPointerContext, CU_POINTER_ATTRIBUTE_CONTEXT, 1)                                    \
  CONSTANT(kPointerMemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                             \
  CONSTANT(kPointerBufferId, CU_POINTER_ATTRIBUTE_BUFFER_ID, 7)                                 \
  CONSTANT(kPointerIsManaged, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                               \
  CONSTANT(kPointerDevice, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                              \
  CONSTANT(kPointerRangeStart, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                       \
  CONSTANT(kPointerRangeSize, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                              \
  CONSTANT(kHostMemoryType, CU_MEMORYTYPE_HOST, 1)                                              \
  CONSTANT(kComputeProhibited, CU_COMPUTEMODE_PROHIBITED, 2)                                    \
  CONSTANT(kHostAllocPortable, CU_MEMHOSTALLOC_PORTABLE, 1)                                     \
  CONSTANT(kHostAllocDeviceMap, CU_MEMHOSTALLOC_DEVICEMAP, 2)

// The function's name, the symbol that cuda.h maps it to, its parameters. All return a Result.
#define OMPMEM_CUDA_FUNCTIONS(FUNCTION)                                                       \
  FUNCTION(cuInit, cuInit, (unsigned))                                                        \
  FUNCTION(cuGetErrorName, cuGetErrorName, (Result, const char**))                            \
  FUNCTION(cuGetErrorString, cuGetErrorString, (Result, const char**))                        \
  FUNCTION(cuDeviceGetCount, cuDeviceGetCount, (int*))                                        \
  FUNCTION(cuDeviceGet, cuDeviceGet, (Device*, int))                                          \
  FUNCTION(cuMemGetInfo, cuMemGetInfo_v2, (size_t*, size_t*))                                 \
  FUNCTION(cuDeviceGetAttribute, cuDeviceGetAttribute, (int*, int, Device))                   \
  FUNCTION(cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain, (Context*, Device))            \
  FUNCTION(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2, (Device))                 \
  FUNCTION(cuDevicePrimaryCtxGetState, cuDevicePrimaryCtxGetState, (Device, unsigned*, int*)) \
  FUNCTION(cuCtxGetCurrent, cuCtxGetCurrent, (Context*))                                      \
  FUNCTION(cuCtxSetCurrent, cuCtxSetCurrent, (Context))                                       \
  FUNCTION(cuCtxGetDevice, cuCtxGetDevice, (Device*))                                         \
  FUNCTION(cuCtxPushCurrent, cuCtxPushCurrent_v2, (Context))                                  \
  FUNCTION(cuCtxPopCurrent, cuCtxPopCurrent_v2, (Context*))                                   \
  FUNCTION(cuMemHostAlloc, cuMemHostAlloc, (void**, size_t, unsigned))                        \
  FUNCTION(cuMemFreeHost, cuMemFreeHost, (void*))                                             \
  FUNCTION(cuMemHostRegister, cuMemHostRegister_v2, (void*, size_t, unsigned))                \
  FUNCTION(cuMemHostUnregister, cuMemHostUnregister, (void*))                                 \
  FUNCTION(cuMemHostGetDevicePointer, cuMemHostGetDevicePointer_v2,                           \
           (DevicePointer*, void*, unsigned))                                                 \
  FUNCTION(cuDriverGetVersion, cuDriverGetVersion, (int*))                                    \
  FUNCTION(cuMemAllocManaged, cuMemAllocManaged, (DevicePointer*, size_t, unsigned))          \
  FUNCTION(cuMemFree, cuMemFree_v2, (DevicePointer))                                          \
  FUNCTION(cuPointerGetAttributes, cuPointerGetAttributes, (unsigned, int*, void**, DevicePointer))

// Pinned memory and USM do without these. One that the driver lacks returns kNeedsNewerDriver.
#define OMPMEM_CUDA_OPTIONAL_FUNCTIONS(FUNCTION)                                             \
  FUNCTION(cuCtxGetId, cuCtxGetId, (Context, unsigned long long*))                           \
  FUNCTION(cuCtxSynchronize, cuCtxSynchronize, ())                                           \
  FUNCTION(cuMemAlloc, cuMemAlloc_v2, (DevicePointer*, size_t))                              \
  FUNCTION(cuMemAllocHost, cuMemAllocHost_v2, (void**, size_t))                              \
  FUNCTION(cuMemcpy, cuMemcpy, (DevicePointer, DevicePointer, size_t))                       \
  FUNCTION(cuMemcpyAsync, cuMemcpyAsync, (DevicePointer, DevicePointer, size_t, Stream))     \
  FUNCTION(cuMemsetD8Async, cuMemsetD8Async, (DevicePointer, unsigned char, size_t, Stream)) \
  FUNCTION(cuStreamCreate, cuStreamCreate, (Stream*, unsigned))                              \
  FUNCTION(cuStreamDestroy, cuStreamDestroy_v2, (Stream))                                    \
  FUNCTION(cuStreamGetCtx, cuStreamGetCtx, (Stream, Context*))                               \
  FUNCTION(cuStreamIsCapturing, cuStreamIsCapturing, (Stream, int*))                         \
  FUNCTION(cuStreamSynchronize, cuStreamSynchronize, (Stream))                               \
  FUNCTION(cuStreamWaitEvent, cuStreamWaitEvent, (Stream, Event, unsigned))                  \
  FUNCTION(cuThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode, (int*))     \
  FUNCTION(cuStreamQuery, cuStreamQuery, (Stream))                                           \
  FUNCTION(cuModuleLoadData, cuModuleLoadData, (Module*, const void*))                       \
  FUNCTION(cuModuleGetFunction, cuModuleGetFunction, (Function*, Module, const char*))       \
  FUNCTION(cuModuleUnload, cuModuleUnload, (Module))                                         \
  FUNCTION(cuLaunchKernel, cuLaunchKernel,                                                   \
           (Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
            Stream, void**, void**))                                                         \
  FUNCTION(cuEventCreate, cuEventCreate, (Event*, unsigned))                                 \
  FUNCTION(cuEventDestroy, cuEventDestroy_v2, (Event))                                       \
  FUNCTION(cuEventRecord, cuEventRecord, (Event, Stream))                                    \
  FUNCTION(cuEventQuery, cuEventQuery, (Event))                                              \
  FUNCTION(cuEventSynchronize, cuEventSynchronize, (Event))

// Null before CUDA 12.2.
#define OMPMEM_CUDA_NEWER_FUNCTIONS(FUNCTION)                   \
  FUNCTION(cuMemPrefetchAsync, cuMemPrefetchAsync_v2,           \
           (DevicePointer, size_t, Location, unsigned, Stream)) \
  FUNCTION(cuMemAdvise, cuMemAdvise_v2, (DevicePointer, size_t, int, Location))

// What those replace, and cuda.h no longer declares.
#define OMPMEM_CUDA_OLDER_FUNCTIONS(FUNCTION)                                                  \
  FUNCTION(cuMemPrefetchAsync_v1, cuMemPrefetchAsync, (DevicePointer, size_t, Device, Stream)) \
  FUNCTION(cuMemAdvise_v1, cuMemAdvise, (DevicePointer, size_t, int, Device))

#define OMPMEM_DEFINE_CONSTANT(name, cuda_name, value) inline constexpr int name = value;
OMPMEM_CUDA_CONSTANTS(OMPMEM_DEFINE_CONSTANT)
#undef OMPMEM_DEFINE_CONSTANT

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define OMPMEM_DECLARE_FUNCTION(name, symbol, parameters) Result(*name) parameters;
  OMPMEM_CUDA_FUNCTIONS(OMPMEM_DECLARE_FUNCTION)
  OMPMEM_CUDA_NEWER_FUNCTIONS(OMPMEM_DECLARE_FUNCTION)
  OMPMEM_CUDA_OLDER_FUNCTIONS(OMPMEM_DECLARE_FUNCTION)
  OMPMEM_CUDA_OPTIONAL_FUNCTIONS(OMPMEM_DECLARE_FUNCTION)
#undef OMPMEM_DECLARE_FUNCTION
};

// libcuda.so.1, opened when the plugin is loaded. Null, with the last error set, if it is missing.
const Driver* driver();

// True for kSuccess; anything else becomes the last error.
bool succeeded(const char* function, Result result);

// Whether a refusal to pin that much means that memory is short, as the last error then says too.
// Some kernels and drivers call a size of about 2 GB invalid, or less when much is pinned already.
bool note_if_shortage(Result result, size_t size);

inline Result noted(const char* function, Result result) {
  succeeded(function, result);
  return result;
}

}  // namespace ompmem::cuda

// Calls a driver function and returns its Result, which becomes the last error if it is one.
#define OMPMEM_CUDA_CALL(function, ...) \
  ::ompmem::cuda::noted(#function, ::ompmem::cuda::driver()->function(__VA_ARGS__))

// The same, but says only whether it succeeded.
#define OMPMEM_CUDA_TRY(function, ...) \
  ::ompmem::cuda::succeeded(#function, ::ompmem::cuda::driver()->function(__VA_ARGS__))
