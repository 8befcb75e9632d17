// libgomp's own offload plugins, as opposed to ompmem's.
#pragma once

#include <atomic>
#include <cstdint>

namespace ompmem::offload {

struct TheirPlugin {
  const char* name;
  int type;  // An acc_device_t.
  bool has_contexts;
  int device_count = 0;

  // The plugin's own hooks, set while libgomp loads it. They stay null if we stand aside.
  int (*get_num_devices)(unsigned requirements) = nullptr;  // GCC 12's ignores the argument.
  bool (*init_device)(int ordinal) = nullptr;
  bool (*fini_device)(int ordinal) = nullptr;
  bool (*free)(int ordinal, void* memory) = nullptr;
  bool (*unload_image)(int ordinal, unsigned version, const void* image) = nullptr;
  bool (*openacc_async_destruct)(void* queue) = nullptr;

  // A bit for each device that is open, and for those of them in the context of ompmem's plugin.
  std::atomic<uint64_t> open{0};
  std::atomic<uint64_t> shared{0};
};

// In the order in which GCC's builds list them.
inline constinit TheirPlugin their_plugins[] = {{.name = "nvptx", .type = 5, .has_contexts = true},
                                                {.name = "gcn", .type = 8, .has_contexts = false}};

}  // namespace ompmem::offload
