// A GPU's own memory, which belongs to its primary context.
#include <ompmem/plugin.h>

#include "plugin/cuda/context.h"

using namespace ompmem::cuda;

namespace {

DevicePointer as_device_pointer(const void* address) {
  return reinterpret_cast<DevicePointer>(address);
}

// In a stream of its own, since a default stream would wait for the program's unrelated work.
Result clear(DevicePointer memory, size_t size) {
  Stream stream = nullptr;
  Result result = OMPMEM_CUDA_CALL(cuStreamCreate, &stream, kStreamNonBlocking);
  if (result != kSuccess) return result;
  result = OMPMEM_CUDA_CALL(cuMemsetD8Async, memory, 0, size, stream);
  if (result == kSuccess) result = OMPMEM_CUDA_CALL(cuStreamSynchronize, stream);
  driver()->cuStreamDestroy(stream);
  return result;
}

// In the legacy stream, so that it follows the kernels that write the source. cuMemcpy alone may
// return early when the destination is device memory.
Result copy(DevicePointer to, DevicePointer from, size_t size) {
  Result result = require_legacy_stream();
  if (result == kSuccess) result = OMPMEM_CUDA_CALL(cuMemcpy, to, from, size);
  return result == kSuccess ? OMPMEM_CUDA_CALL(cuStreamSynchronize, nullptr) : result;
}

}  // namespace

void* GOMP_OFFLOAD_device_alloc(int device, size_t size) {
  DevicePointer memory = 0;
  const Result result = CALL_ON(device, cuMemAlloc, &memory, size);
  return result == kSuccess ? reinterpret_cast<void*>(memory) : nullptr;
}

bool GOMP_OFFLOAD_device_free(int device, void* memory) {
  return is_freed(CALL_ON(device, cuMemFree, as_device_pointer(memory)));
}

bool GOMP_OFFLOAD_device_memory_info(int device, size_t* total, size_t* available) {
  return CALL_ON(device, cuMemGetInfo, available, total) == kSuccess;
}

bool GOMP_OFFLOAD_device_zero(int device, void* memory, size_t size) {
  return on_device(device, [=] { return clear(as_device_pointer(memory), size); }) == kSuccess;
}

bool GOMP_OFFLOAD_device_copy(int device, void* to, const void* from, size_t size) {
  const auto calls = [=] { return copy(as_device_pointer(to), as_device_pointer(from), size); };
  return on_device(device, calls) == kSuccess;
}
