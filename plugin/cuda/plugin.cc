// The plugin for NVIDIA GPUs.
#include <ompmem/plugin.h>

#include <iterator>

#include "plugin/cuda/context.h"
#include "plugin/last_error.h"
#include "plugin/pci_node.h"

using namespace ompmem::cuda;

namespace {

constexpr int kAccDeviceNvidia = 5;

}  // namespace

unsigned GOMP_OFFLOAD_version() { return OMPMEM_PLUGIN_VERSION; }

const char* GOMP_OFFLOAD_get_name() { return "cuda"; }

int GOMP_OFFLOAD_get_type() { return kAccDeviceNvidia; }

int GOMP_OFFLOAD_get_num_devices() {
  int count = 0;
  if (!driver() || !OMPMEM_CUDA_TRY(cuInit, 0) || !OMPMEM_CUDA_TRY(cuDeviceGetCount, &count))
    return 0;
  if (count == 0) ompmem::plugin::set_last_error("the CUDA driver sees no GPU");
  return count;
}

// With unified addressing, mapped memory has the same address on the device as on the host.
// False would be final. After a driver error, each allocation finds out for itself.
bool GOMP_OFFLOAD_can_page_lock(int device) {
  return attribute(device, kCanMapHostMemory, 1) != 0 &&
         attribute(device, kUnifiedAddressing, 1) != 0 &&
         attribute(device, kComputeMode) != kComputeProhibited;
}

// The attribute is new in CUDA 12.2.
int GOMP_OFFLOAD_host_node(int device) {
  if (const int node = attribute(device, kHostNumaId, -1); node >= 0) return node;
  return ompmem::plugin::pci_node(attribute(device, kPciDomain), attribute(device, kPciBus, -1),
                                  attribute(device, kPciDevice), 0);
}

bool GOMP_OFFLOAD_init_device(int device) {
  pinning_device = device;
  Context context = nullptr;
  return retain_context(device, context) == kSuccess;
}

bool GOMP_OFFLOAD_page_locked_host_alloc(void** memory, size_t size) {
  const Result result = CALL_ON(pinning_device, cuMemHostAlloc, memory, size,
                                kHostAllocPortable | kHostAllocDeviceMap);
  if (result != kSuccess) *memory = nullptr;
  return result == kSuccess || note_if_shortage(result, size);
}

bool GOMP_OFFLOAD_page_locked_host_free(void* memory) {
  return is_freed(CALL_ON(pinning_device, cuMemFreeHost, memory));
}

bool GOMP_OFFLOAD_can_share(int device) { return attribute(device, kManagedMemory, 1) != 0; }

const char* GOMP_OFFLOAD_usm_hazard(int device) {
  if (attribute(device, kConcurrentManagedAccess, 1) != 0) return nullptr;
  return "it has no concurrent managed access, as under WSL2 and on Jetson, so a thread that "
         "touches any such memory while a kernel runs will crash";
}

void* GOMP_OFFLOAD_usm_alloc(int device, size_t size) {
  DevicePointer memory = 0;
  const Result result = CALL_ON(device, cuMemAllocManaged, &memory, size, kAttachGlobal);
  return result == kSuccess ? reinterpret_cast<void*>(memory) : nullptr;
}

bool GOMP_OFFLOAD_usm_free(int device, void* memory) {
  return is_freed(CALL_ON(device, cuMemFree, reinterpret_cast<DevicePointer>(memory)));
}

// Managed pages move to whoever uses them. Pinned ones stay, so their atomics are up to the link.
unsigned GOMP_OFFLOAD_coherence(int device, ompmem_plugin_memory memory) {
  constexpr unsigned kBoth = OMPMEM_PLUGIN_CONCURRENT | OMPMEM_PLUGIN_ATOMIC;
  if (memory == OMPMEM_PLUGIN_USM)
    return attribute(device, kConcurrentManagedAccess) != 0 ? kBoth : 0;
  return attribute(device, kHostNativeAtomics) != 0 ? kBoth : unsigned{OMPMEM_PLUGIN_CONCURRENT};
}

bool GOMP_OFFLOAD_query_pointer(const void* address, ompmem_plugin_allocation* allocation) {
  *allocation = {OMPMEM_PLUGIN_UNKNOWN, -1, nullptr, 0};
  if (!driver()) return true;
  unsigned type = 0, managed = 0;
  int device = 0;
  DevicePointer base = 0;
  size_t size = 0;
  int wanted[] = {kPointerMemoryType, kPointerIsManaged, kPointerDevice, kPointerRangeStart,
                  kPointerRangeSize};
  void* answers[] = {&type, &managed, &device, &base, &size};
  const Result result = driver()->cuPointerGetAttributes(std::size(wanted), wanted, answers,
                                                         reinterpret_cast<DevicePointer>(address));
  // Either is the documented answer for an address that is not the driver's.
  if (result == kInvalidContext || (result == kSuccess && type == 0)) return true;
  if (!succeeded("cuPointerGetAttributes", result)) return false;
  *allocation = {managed != 0              ? OMPMEM_PLUGIN_USM
                 : type == kHostMemoryType ? OMPMEM_PLUGIN_PINNED
                                           : OMPMEM_PLUGIN_DEVICE,
                 device, reinterpret_cast<void*>(base), size};
  return true;
}
