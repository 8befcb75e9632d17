// Every lookup into the program's own libgomp. ompmem does not link it: that would start libgomp
// in each shell and launcher that inherits LD_PRELOAD. It may be absent, or be loaded later.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace ompmem {

// libgomp's own routines, never ours.
struct HostRuntime {
  void* (*aligned_alloc)(size_t alignment, size_t size, uintptr_t allocator);
  void* (*realloc)(void* block, size_t size, uintptr_t allocator, uintptr_t free_allocator);
  void (*free)(void* block, uintptr_t allocator);
  void (*destroy_allocator)(uintptr_t allocator);
  uintptr_t (*get_default_allocator)();
  void (*set_default_allocator)(uintptr_t allocator);
  int (*pause_resource)(int kind, int device);
  int (*pause_resource_all)(int kind);
  int (*get_default_device)();
  int (*get_num_devices)();
  int (*acc_get_num_devices)(int type);

  // What get_default_allocator() gives where nobody has set one.
  uintptr_t untouched_default_allocator;
};

// Null while the process has no libgomp. Once found, libgomp stays loaded.
const HostRuntime* host_runtime();

// default-device-var; without libgomp, OMP_DEFAULT_DEVICE.
int default_device();

// One of libgomp's devices, as its own plugins know it.
struct OffloadDevice {
  int type;  // An acc_device_t.
  int ordinal;
};

// These two make libgomp load its plugins, and so their drivers.
int offload_device_count();
std::optional<OffloadDevice> offload_device(int number);

// Says so if the program's allocator calls reach libgomp instead of us.
void check_lookup_order();

}  // namespace ompmem
