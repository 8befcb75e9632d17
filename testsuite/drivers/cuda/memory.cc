// Allocating and freeing.

#include "testsuite/drivers/cuda/call.h"
#include "testsuite/drivers/cuda/device.h"

using namespace sim::cuda;

namespace {

constexpr unsigned host_flags =
    CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;

// CUDA's flags are recorded and reported as they are.
static_assert(int{CU_MEMHOSTALLOC_PORTABLE} == SIM_PORTABLE &&
              int{CU_MEMHOSTALLOC_DEVICEMAP} == SIM_DEVICE_MAPPED &&
              int{CU_MEMHOSTALLOC_WRITECOMBINED} == SIM_WRITE_COMBINED);

// Only what the manual promises: pinned memory that is not portable counts for its own device
// alone.
unsigned devices_with_access(const Call& call, sim_kind kind, unsigned flags) {
  const sim::Machine& machine = call.machine();
  if (kind != SIM_MANAGED)
    return (flags & SIM_PORTABLE) != 0 ? machine.all_devices() : 1U << call.context().device;
  unsigned devices = 0;
  for (CUdevice device = 0; device < machine.device_count(); ++device)
    if (device_attribute(machine, device, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY) != 0)
      devices |= 1U << device;
  return devices;
}

CUresult allocate(Call& call, CUdeviceptr* address, sim_kind kind, size_t size, unsigned flags) {
  if (address == nullptr) return call.null_argument();
  if (size == 0) return call.misuse(CUDA_ERROR_INVALID_VALUE, "the size is zero");
  Context& context = call.context();
  const sim::Allocation* allocation =
      call.state->memory.allocate({.kind = kind,
                                   .size = size,
                                   .device = context.device,
                                   .owner = &context,
                                   .flags = flags,
                                   .accessible = devices_with_access(call, kind, flags)},
                                  call.machine().misalign);
  if (allocation == nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = allocation->base;
  return CUDA_SUCCESS;
}

CUresult allocate_pinned(Call& call, void** pointer, size_t size, unsigned flags) {
  if (pointer == nullptr) return call.null_argument();
  if (is_too_large_to_pin(size)) return CUDA_ERROR_INVALID_VALUE;
  CUdeviceptr address = 0;
  const CUresult result =
      size > 0 ? allocate(call, &address, SIM_PINNED, size, flags) : CUDA_SUCCESS;
  if (result == CUDA_SUCCESS) *pointer = reinterpret_cast<void*>(address);
  return result;
}

const char* fault_in_free(const sim::Allocation* allocation, uintptr_t address, bool as_pinned) {
  if (allocation == nullptr) return "the address is not in a live allocation";
  if (allocation->base != address) return "the address is not the start of its allocation";
  if (allocation->registered) return "the memory was registered, not allocated";
  if (!allocation->freeable) return "the address belongs to a module";
  if ((allocation->kind == SIM_PINNED) != as_pinned) return "the other free function is needed";
  return nullptr;
}

CUresult release(Call& call, uintptr_t address, bool as_pinned) {
  if (address == 0) return CUDA_SUCCESS;  // libgomp frees the array of a kernel without arguments.

  sim::Memory& memory = call.state->memory;
  const sim::Allocation* allocation = memory.find(address);
  if (const char* fault = fault_in_free(allocation, address, as_pinned))
    return call.misuse(CUDA_ERROR_INVALID_VALUE, fault);

  // Every context can reach pinned and managed memory.
  const uint64_t id = allocation->id;
  if (allocation->kind == SIM_DEVICE)
    call.state->work.wait(call.state, static_cast<Context*>(allocation->owner)->work);
  else
    call.state->work.wait_for_all(call.state);

  allocation = memory.find(address);
  if (allocation == nullptr || allocation->id != id)
    return call.misuse(CUDA_ERROR_INVALID_VALUE, "another thread freed the allocation");
  memory.release(address);
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuMemHostAlloc(void** pointer, size_t size, unsigned flags) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if ((flags & ~host_flags) != 0) return call.bad_flags();
  return allocate_pinned(call, pointer, size, flags);
}

CUresult cuMemAllocHost_v2(void** pointer, size_t size) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  return allocate_pinned(call, pointer, size, SIM_DEVICE_MAPPED);
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t size, unsigned flags) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST) return call.bad_flags();
  const CUdevice device = call.context().device;
  if (device_attribute(call.machine(), device, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY) == 0)
    return CUDA_ERROR_NOT_SUPPORTED;
  return allocate(call, address, SIM_MANAGED, size,
                  flags == CU_MEM_ATTACH_HOST ? SIM_ATTACHED_TO_HOST : 0);
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t size) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  return allocate(call, address, SIM_DEVICE, size, 0);
}

CUresult cuMemFreeHost(void* pointer) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  return release(call, reinterpret_cast<uintptr_t>(pointer), true);
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  return release(call, address, false);
}

CUresult cuMemGetInfo_v2(size_t* free_bytes, size_t* total_bytes) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (free_bytes == nullptr || total_bytes == nullptr) return call.null_argument();
  *free_bytes = call.state->memory.device_free(call.context().device);
  *total_bytes = call.state->memory.device_total();
  return CUDA_SUCCESS;
}
