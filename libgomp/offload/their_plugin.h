// libgomp's own offload plugins, as opposed to ompmem's.
#pragma once

#include <atomic>
#include <cstdint>

#include "libgomp/plugins/plugins.h"

namespace ompmem::offload {

struct TheirPlugin {
  const char* name;
  int type;  // An acc_device_t.
  bool has_contexts;
  bool needs_gpu;  // It ends the program if its runtime is installed and finds none.
  int device_count = 0;
  int first_number = -1;  // OpenMP's for its first device.

  // The plugin's own hooks, set while libgomp loads it. They stay null if we stand aside.
  int (*get_num_devices)(unsigned requirements) = nullptr;  // GCC 12's ignores the argument.
  bool (*init_device)(int ordinal) = nullptr;
  bool (*fini_device)(int ordinal) = nullptr;
  bool (*free)(int ordinal, void* memory) = nullptr;
  void* (*alloc)(int ordinal, size_t size) = nullptr;
  bool (*host2dev)(int ordinal, void* to, const void* from, size_t size) = nullptr;
  bool (*dev2host)(int ordinal, void* to, const void* from, size_t size) = nullptr;
  using AsyncCopy = bool(int ordinal, void* to, const void* from, size_t size, void* queue);
  AsyncCopy* openacc_async_host2dev = nullptr;
  AsyncCopy* openacc_async_dev2host = nullptr;
  // The device that is the host is -1, and so is a result that asks for plain copies instead.
  int (*memcpy2d)(int to_ordinal, int from_ordinal, size_t width, size_t rows, void* to, size_t,
                  size_t, size_t, const void* from, size_t, size_t, size_t) = nullptr;
  int (*memcpy3d)(int to_ordinal, int from_ordinal, size_t width, size_t rows, size_t planes,
                  void* to, size_t, size_t, size_t, size_t, size_t, const void* from, size_t,
                  size_t, size_t, size_t, size_t) = nullptr;
  void (*run)(int ordinal, void* region, void* data, void** arguments) = nullptr;
  void (*openacc_async_queue_callback)(void* queue, void (*call)(void*), void* data) = nullptr;
  bool (*unload_image)(int ordinal, unsigned version, const void* image) = nullptr;
  bool (*openacc_async_destruct)(void* queue) = nullptr;

  // A bit for each device that is open, and for those of them in the context of ompmem's plugin.
  std::atomic<uint64_t> open{0};
  std::atomic<uint64_t> shared{0};
  const Plugin* sharer = nullptr;  // Of those contexts.
};

// In the order in which GCC's builds list them.
inline constinit TheirPlugin their_plugins[] = {
    {.name = "nvptx", .type = 5, .has_contexts = true, .needs_gpu = false},
    {.name = "gcn", .type = 8, .has_contexts = false, .needs_gpu = true}};

}  // namespace ompmem::offload
