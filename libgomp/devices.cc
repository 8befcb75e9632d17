#include "libgomp/devices.h"

#include <algorithm>
#include <atomic>

#include "libgomp/host_runtime.h"
#include "libgomp/offload_devices.h"
#include "libgomp/per_device.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/last_error.h"

namespace ompmem {
namespace {

constinit std::atomic<uint64_t> devices_with_mappings{0};

PluginDevice find_plugin_device(int number) {
  const Plugins found = plugins();
  const std::optional<OffloadDevice> in_libgomp = offload_device(number);
  return in_libgomp ? found.find(*in_libgomp) : found.nth_device(number);
}

}  // namespace

int gpu_count() {
  const int of_plugins = plugins().device_count();
  const int of_libgomp = plugins_were_dropped() ? 0 : offload_device_count();
  return std::min(of_libgomp != 0 ? of_libgomp : of_plugins, kMostDevices);
}

std::optional<int> resolve_device(int number, int count) {
  if (number == OMPMEM_DEFAULT_DEVICE) {
    number = default_device();
    return number >= 0 && number < count ? number : OMPMEM_HOST;
  }
  if (number >= OMPMEM_HOST && number <= count) return number == count ? OMPMEM_HOST : number;
  fail(OMPMEM_ERROR_INVALID_ARGUMENT,
       "there is no device %d among %d; use a lower number, OMPMEM_HOST or OMPMEM_DEFAULT_DEVICE",
       number, count);
  return std::nullopt;
}

PluginDevice plugin_device(int number) {
  static constinit PerDevice<PluginDevice> devices;
  if (number < 0 || plugins_were_dropped()) return {};
  if (host_runtime() && !offload_devices_are_final()) return find_plugin_device(number);
  return devices.get(number, find_plugin_device);
}

int number_of(PluginDevice device) {
  for (int number = gpu_count(); number-- > 0;) {
    const PluginDevice known = plugin_device(number);
    if (known.plugin == device.plugin && known.ordinal == device.ordinal) return number;
  }
  return OMPMEM_HOST;
}

void note_mapping_on(int number) {
  if (number < 0 || number >= kMostDevices) return;
  const uint64_t bit = uint64_t{1} << number;
  if ((devices_with_mappings.load(std::memory_order_relaxed) & bit) == 0)
    devices_with_mappings |= bit;
}

bool is_mapped_on(int number, const void* address) {
  // libgomp has the number beyond its last device for the host, where everything is present.
  if ((devices_with_mappings >> number & 1) == 0 || number >= offload_device_count()) return false;
  const DriverScope scope;
  return host_runtime()->target_is_present(address, number) != 0;
}

}  // namespace ompmem
