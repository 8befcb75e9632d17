#include "libgomp/device/usm.h"

#include <algorithm>
#include <atomic>

#include "libgomp/device/libgomp_devices.h"
#include "libgomp/device/table.h"
#include "libgomp/offload/progress.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/message.h"

namespace ompmem::device {
namespace {

UsmSource find_source(int device) {
  const auto [plugin, ordinal] = plugin_of(device);
  if (!plugin) return {{}, "no ompmem plugin serves it; check OMPMEM_PLUGIN and the installation"};
  if (!plugin->usm_alloc || !plugin->usm_free)
    return {{}, "its plugin offers none; use ompx_pinned_mem_alloc or map clauses"};
  const DriverScope scope;
  if (plugin->can_share && !plugin->can_share(ordinal))
    return {{}, "the device does not support it; use ompx_pinned_mem_alloc or map clauses"};
  return {{plugin, ordinal}};
}

void warn_of_hazard(int device, const UsmSource& source) {
  static constinit std::atomic<bool> has_warned{false};
  if (has_warned || !source.plugin->usm_hazard) return;
  if (const char* hazard = source.plugin->usm_hazard(source.ordinal);
      hazard && !has_warned.exchange(true))
    report_notice(
        "unified shared memory is not safe on device %d: %s; give its allocator the pinned trait, "
        "or use -foffload-memory=pinned and map clauses",
        device, hazard);
}

}  // namespace

int usm_count() {
  if (plugins::were_dropped()) return 0;
  if (!runtimes::libgomp()) return plugins::loaded().device_count();
  const int count = count_in_libgomp();
  static constinit std::atomic<bool> looked_for_gpu{false};
  if (count == 0 && !looked_for_gpu.load(std::memory_order_relaxed) &&
      !looked_for_gpu.exchange(true) && plugins::loaded().device_count() != 0)
    report_notice(
        "unified shared memory is ordinary memory here: there is a GPU, but libgomp has no device; "
        "%s",
        offload::requirements() != 0
            ? "check that the GPU meets the program's `requires`, with GOMP_DEBUG=1"
            : "install GCC's offloading support (Debian: gcc-offload-nvptx or gcc-offload-amdgcn) "
              "and "
              "check OMP_TARGET_OFFLOAD");
  return count;
}

int usm_default() {
  const int count = std::min(usm_count(), kMostDevices);
  const int device = count != 0 ? runtimes::default_device() : OMPMEM_HOST;
  return device >= 0 && device < count ? device : OMPMEM_HOST;
}

UsmSource usm_source(int device) { return table[device].usm.get(find_source, device); }

void* gomp_usm_alloc(int device, size_t size) {
  const UsmSource source = usm_source(device);
  if (!source.plugin) return nullptr;
  const DriverScope scope;
  void* memory = source.plugin->usm_alloc(source.ordinal, size);
  if (!memory) return nullptr;
  plugins::note_driver_in_use();
  warn_of_hazard(device, source);
  return memory;
}

void gomp_usm_prefer(int device, void* memory, size_t size, bool on_host) {
  const UsmSource source = usm_source(device);
  if (!source.plugin || !source.plugin->advise) return;
  const DriverScope scope;
  source.plugin->advise(source.ordinal, memory, size, OMPMEM_PLUGIN_PREFERRED_LOCATION,
                        on_host ? OMPMEM_HOST : source.ordinal);
}

bool gomp_usm_free(int device, void* memory) {
  const UsmSource source = usm_source(device);
  if (!source.plugin) return false;
  const DriverScope scope;
  const Plugin& plugin = *source.plugin;
  if (plugin.has_lost(memory) || plugin.usm_free(source.ordinal, memory)) return true;
  plugin.report_failure(source.ordinal, "free unified shared memory");
  return false;
}

}  // namespace ompmem::device
