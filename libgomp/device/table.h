// The devices of ompmem.h: libgomp's where it has any, and otherwise those of the plugins.
#pragma once

#include <optional>

#include "libgomp/device/libgomp_devices.h"
#include "libgomp/support/mutex.h"

namespace ompmem::device {

inline constexpr int kMostDevices = 64;

// An answer that is found at first use. Finding it may open libraries, which takes the loader's
// lock, so no thread waits for another's search: the first to finish publishes its answer.
template <class Answer>
class Lazy {
 public:
  template <class Find>
  const Answer& get(Find find, int device) {
    if (!known_.done()) {
      const Answer found = find(device);
      known_.run([&] { answer_ = found; });
    }
    return answer_;
  }
  bool is_known() const { return known_.done(); }

 private:
  Once known_;
  Answer answer_{};
};

// Who provides a device's unified shared memory.
struct UsmSource : PluginDevice {
  const char* obstacle = nullptr;  // Why there can be none; else null.
};

// All that is known of one device. Memory must go back to whoever gave it, so no answer changes.
struct Device {
  Lazy<PluginDevice> plugin;
  Lazy<std::optional<LibgompDevice>> in_libgomp;
  Lazy<UsmSource> usm;
  Lazy<bool> memory_is_libgomps;
  Lazy<ompmem_plugin_reach> reach;
  std::atomic<bool> has_mappings{false};
  std::atomic<long> blocks{0};  // That libgomp has there now; counted in the unified mode.
};
inline constinit Device table[kMostDevices];

int gpu_count();

// A GPU's number or OMPMEM_HOST, of `count` GPUs. Nothing, with the thread's error set, if the
// number means neither.
std::optional<int> resolve(int number, int count = gpu_count());

// Who serves a GPU, if any plugin does.
PluginDevice plugin_of(int number);

// The number of a plugin's device; OMPMEM_HOST if it has none.
int number_of(PluginDevice device);

// Asking libgomp what a device holds would open it, so we remember where data was ever mapped.
void note_mapping_on(int number);
bool is_mapped_on(int number, const void* address);

}  // namespace ompmem::device
