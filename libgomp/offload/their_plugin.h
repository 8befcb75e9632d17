// libgomp's own offload plugins, as opposed to ompmem's.
#pragma once

#include <atomic>
#include <cstdint>

namespace ompmem::offload {

// The hooks are the plugin's own. They are set while libgomp loads it, before any is called.
struct TheirPlugin {
  int type;  // An acc_device_t.
  bool (*init_device)(int ordinal) = nullptr;
  bool (*fini_device)(int ordinal) = nullptr;

  // A bit for each device that was last opened in the context of ompmem's plugin.
  std::atomic<uint64_t> sharing_context{0};
};

// nvptx and gcn.
inline constinit TheirPlugin their_plugins[] = {{.type = 5}, {.type = 8}};

}  // namespace ompmem::offload
