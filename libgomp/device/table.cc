#include "libgomp/device/table.h"

#include <algorithm>
#include <atomic>

#include "libgomp/device/libgomp_devices.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/last_error.h"

namespace ompmem::device {
namespace {

PluginDevice find_plugin_device(int number) {
  const plugins::Plugins found = plugins::loaded();
  const std::optional<LibgompDevice> in_libgomp = libgomp_device(number);
  return in_libgomp ? found.find(*in_libgomp) : found.nth_device(number);
}

}  // namespace

int gpu_count() {
  const int of_plugins = plugins::loaded().device_count();
  const int of_libgomp = plugins::were_dropped() ? 0 : count_in_libgomp();
  return std::min(of_libgomp != 0 ? of_libgomp : of_plugins, kMostDevices);
}

std::optional<int> resolve(int number, int count) {
  if (number == OMPMEM_DEFAULT_DEVICE) {
    number = runtimes::default_device();
    return number >= 0 && number < count ? number : OMPMEM_HOST;
  }
  if (number >= OMPMEM_HOST && number <= count) return number == count ? OMPMEM_HOST : number;
  fail(OMPMEM_ERROR_INVALID_ARGUMENT,
       "there is no device %d among %d; use a lower number, OMPMEM_HOST or OMPMEM_DEFAULT_DEVICE",
       number, count);
  return std::nullopt;
}

PluginDevice plugin_of(int number) {
  if (number < 0 || plugins::were_dropped()) return {};
  if (runtimes::libgomp() && !libgomps_are_final()) return find_plugin_device(number);
  return table[number].plugin.get(find_plugin_device, number);
}

int number_of(PluginDevice device) {
  for (int number = gpu_count(); number-- > 0;) {
    const PluginDevice known = plugin_of(number);
    if (known.plugin == device.plugin && known.ordinal == device.ordinal) return number;
  }
  return OMPMEM_HOST;
}

void note_mapping_on(int number) {
  if (number >= 0 && number < kMostDevices && !table[number].has_mappings)
    table[number].has_mappings = true;
}

bool is_mapped_on(int number, const void* address) {
  // libgomp has the number beyond its last device for the host, where everything is present.
  if (!table[number].has_mappings || number >= count_in_libgomp()) return false;
  const DriverScope scope;
  return runtimes::libgomp()->target_is_present(address, number) != 0;
}

}  // namespace ompmem::device
