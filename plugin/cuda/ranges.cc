// Pinning in place, prefetching and advice.
#include <linux/futex.h>
#include <ompmem/plugin.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "plugin/cuda/context.h"

using namespace ompmem::cuda;

namespace {

static_assert(kAdviseSetReadMostly == OMPMEM_PLUGIN_READ_MOSTLY &&
              kAdviseUnsetAccessedBy == OMPMEM_PLUGIN_NOT_ACCESSED_BY);

// The older hints name the host as a device, and the ones of CUDA 12.2 take a Location.
bool takes_locations() {
  int version = 0;
  return !driver()->cuMemAdvise_v1 ||
         (driver()->cuMemAdvise && driver()->cuDriverGetVersion(&version) == kSuccess &&
          version >= 12020);
}

Location location_of(int target) {
  return target < 0 ? Location{kLocationHost, 0} : Location{kLocationDevice, target};
}

// Other GPUs take all managed memory at each launch, and refuse to be named in a hint.
bool pages_on_demand(int device) { return attribute(device, kConcurrentManagedAccess, 1) != 0; }

// The kernel ORs the word with 0, atomically, or says that it cannot. A waiter may wake early.
bool is_read_only(const char* byte) {
  const uintptr_t word = reinterpret_cast<uintptr_t>(byte) & -sizeof(int);
  int unwatched = 0;
  return syscall(SYS_futex, &unwatched, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                 FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0x5a5)) < 0 &&
         errno == EFAULT;
}

}  // namespace

bool GOMP_OFFLOAD_host_register(int device, void* memory, size_t size, bool* is_taken) {
  constexpr unsigned kFlags = kHostRegisterPortable | kHostRegisterDeviceMap;
  Result result = CALL_ON(device, cuMemHostRegister, memory, size, kFlags);
  const char* const bytes = static_cast<char*>(memory);
  if (result != kSuccess && result != kAlreadyRegistered && is_read_only(bytes) &&
      is_read_only(bytes + size - 1))
    result = CALL_ON(device, cuMemHostRegister, memory, size, kFlags | kHostRegisterReadOnly);
  note_if_shortage(result, size);
  *is_taken = result == kAlreadyRegistered;
  return result == kSuccess;
}

// A device reset ends registrations too.
bool GOMP_OFFLOAD_host_unregister(int device, void* memory) {
  const Result result = CALL_ON(device, cuMemHostUnregister, memory);
  return is_freed(result) || result == kNotRegistered;
}

bool GOMP_OFFLOAD_host_device_address(int device, void* memory, void** address) {
  DevicePointer mapped = 0;
  if (CALL_ON(device, cuMemHostGetDevicePointer, &mapped, memory, 0) != kSuccess) return false;
  *address = reinterpret_cast<void*>(mapped);
  return true;
}

ompmem_plugin_reach GOMP_OFFLOAD_host_reach(int device) {
  return attribute(device, kPageableMemoryAccess) != 0 ? OMPMEM_PLUGIN_REACHES_ALL
         : attribute(device, kKeepsHostPointers) != 0  ? OMPMEM_PLUGIN_REACHES_REGISTERED
                                                       : OMPMEM_PLUGIN_REACHES_NOTHING;
}

// In the default stream, so that the device's later work there finds the pages in place.
bool GOMP_OFFLOAD_prefetch(int device, const void* memory, size_t size, int target) {
  if (target >= 0) device = target;
  if (!pages_on_demand(device)) return true;
  const auto address = reinterpret_cast<DevicePointer>(memory);
  return kSuccess == on_device(device, [&] {
           if (is_legacy_stream_barred()) return kSuccess;  // A hint is not worth a ruined graph.
           return takes_locations()
                      ? OMPMEM_CUDA_CALL(cuMemPrefetchAsync, address, size, location_of(target), 0,
                                         nullptr)
                      : OMPMEM_CUDA_CALL(cuMemPrefetchAsync_v1, address, size, target, nullptr);
         });
}

bool GOMP_OFFLOAD_advise(int device, const void* memory, size_t size, ompmem_plugin_advice advice,
                         int target) {
  if (!pages_on_demand(target >= 0 ? target : device)) return true;
  const auto address = reinterpret_cast<DevicePointer>(memory);
  return kSuccess == (takes_locations()
                          ? CALL_ON(device, cuMemAdvise, address, size, advice, location_of(target))
                          : CALL_ON(device, cuMemAdvise_v1, address, size, advice, target));
}
