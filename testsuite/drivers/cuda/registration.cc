// Pinning the client's own memory.  An overlap and an unknown address are no violations: the errors
// are how a client learns of another's registration, and of a reset.

#include "testsuite/drivers/common/pages.h"
#include "testsuite/drivers/cuda/call.h"
#include "testsuite/drivers/cuda/device.h"
#include "testsuite/drivers/cuda/old_pages.h"

using namespace sim::cuda;

namespace {

constexpr unsigned read_only = 8;

bool is_vacant(const sim::Memory& memory, uintptr_t begin, uintptr_t end) {
  return memory.find(begin) == nullptr && memory.is_uniform(begin, end - begin);
}

bool keeps_host_addresses(const sim::Machine& machine) {
  for (CUdevice device = 0; device < machine.device_count(); ++device)
    if (device_attribute(machine, device,
                         CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM) == 0)
      return false;
  return true;
}

}  // namespace

CUresult cuMemHostRegister_v2(void* pointer, size_t size, unsigned flags) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (pointer == nullptr) return call.null_argument();
  if ((flags & ~(unsigned{SIM_PORTABLE | SIM_DEVICE_MAPPED} | read_only)) != 0)
    return call.bad_flags();
  const auto begin = reinterpret_cast<uintptr_t>(pointer);
  const uintptr_t end = begin + size;
  if (end <= begin || !sim::is_mapped(begin, size))
    return call.misuse(CUDA_ERROR_INVALID_VALUE, "the range is empty or not wholly mapped");
  if (is_too_large_to_pin(size)) return CUDA_ERROR_INVALID_VALUE;
  // No violation either: a client cannot ask the driver what is writable.
  if ((flags & read_only) == 0 && !(sim::is_writable(begin) && sim::is_writable(end - 1)))
    return CUDA_ERROR_INVALID_VALUE;
  if ((flags & read_only) != 0 &&
      device_attribute(call.machine(), call.context().device,
                       CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED) == 0)
    return CUDA_ERROR_NOT_SUPPORTED;

  sim::Memory& memory = call.state->memory;
  if (sim::integer_setting("OMPMEM_SIM_CUDA_EXCLUSIVE_PAGES", 0) != 0
          ? !is_vacant(memory, sim::page_floor(begin), sim::page_ceiling(end))
          : !is_vacant(memory, begin, end))
    return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;

  Context& context = call.context();
  const sim::Machine& machine = call.machine();
  const bool registered = memory.add_registration(
      {.kind = SIM_PINNED,
       .size = size,
       .device = context.device,
       .owner = &context,
       .flags = flags & ~read_only,
       .accessible = (flags & SIM_PORTABLE) != 0 ? machine.all_devices() : 1U << context.device,
       .base = begin,
       .alias = keeps_host_addresses(machine) ? 0 : sim::new_alias(begin, size)});
  if (registered) note_registration(*memory.find(begin));
  return registered ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemHostUnregister(void* pointer) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const sim::Allocation* allocation = call.state->memory.find(address);
  if (allocation == nullptr) return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
  if (!allocation->registered || allocation->base != address)
    return call.misuse(CUDA_ERROR_INVALID_VALUE, "the address is not the start of a registration");
  call.state->memory.release(address);
  return CUDA_SUCCESS;
}
