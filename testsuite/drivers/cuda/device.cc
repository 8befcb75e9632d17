// Initialisation and device queries.

#include "testsuite/drivers/cuda/device.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "testsuite/drivers/cuda/call.h"

using namespace sim::cuda;

int sim::cuda::device_attribute(const Machine& machine, CUdevice device, int attribute) {
  const auto chosen = machine.attributes.find({device, attribute});
  if (chosen != machine.attributes.end()) return chosen->second;

  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 2048;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 1'000'000;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return 8;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: return 1 + machine.physical_numbers[device];
    case CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID: return machine.host_node;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return 65536;
    // libgomp allocates stacks in proportion to the multiprocessors.
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT: return 2;
    case CU_DEVICE_ATTRIBUTE_GPU_OVERLAP:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM: return 1;
    default: return 0;
  }
}

int sim::cuda::driver_version() { return integer_setting("OMPMEM_SIM_CUDA_VERSION", 13000); }

bool sim::cuda::is_too_large_to_pin(size_t size) {
  const size_t mebibytes = integer_setting("OMPMEM_SIM_CUDA_LARGEST_PIN", 0);
  return mebibytes != 0 && size > mebibytes << 20;
}

CUresult cuInit(unsigned flags) {
  Call call(__func__, Needs::process);
  if (call.refused()) return call.refusal();
  if (flags != 0) return call.bad_flags();
  if (call.state->phase == sim::Phase::running) return CUDA_SUCCESS;

  sim::Machine machine = sim::read_machine();
  if (machine.device_count() == 0) return CUDA_ERROR_NO_DEVICE;
  call.state->machine = std::move(machine);
  call.state->phase = sim::Phase::running;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  Call call(__func__, Needs::nothing);
  if (call.refused()) return call.refusal();
  if (version == nullptr) return call.null_argument();
  *version = driver_version();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (count == nullptr) return call.null_argument();
  *count = call.machine().device_count();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (device == nullptr) return call.null_argument();
  // No violation: this is how a client validates a number that its user chose.
  if (!call.machine().has_device(ordinal)) return CUDA_ERROR_INVALID_DEVICE;
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (name == nullptr || length <= 0) return call.misuse(CUDA_ERROR_INVALID_VALUE, "no buffer");
  if (!call.machine().has_device(device)) return call.bad_device();
  std::snprintf(name, length, "Simulated GPU %d", call.machine().physical_numbers[device]);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(unsigned char (*uuid)[16], CUdevice device) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (uuid == nullptr) return call.null_argument();
  if (!call.machine().has_device(device)) return call.bad_device();
  std::ranges::fill(*uuid, 1 + call.machine().physical_numbers[device]);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, int attribute, CUdevice device) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (value == nullptr) return call.null_argument();
  if (!call.machine().has_device(device)) return call.bad_device();
  // No violation: the client may be newer than the driver.
  if (attribute <= 0 || attribute >= CU_DEVICE_ATTRIBUTE_MAX) return CUDA_ERROR_INVALID_VALUE;
  *value = device_attribute(call.machine(), device, attribute);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (bytes == nullptr) return call.null_argument();
  if (!call.machine().has_device(device)) return call.bad_device();
  *bytes = call.state->memory.device_total();
  return CUDA_SUCCESS;
}
