#include "libgomp/objects/fence.h"

#include "libgomp/device/table.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/target.h"

namespace ompmem::objects {

std::optional<PluginDevice> device_at_work(Nature nature) {
  if (device::gpu_count() == 0) return PluginDevice{};
  if (nature.kind == OMPMEM_KIND_PINNED)
    if (const PageLocker locker = page_locker(); locker.plugin)
      return PluginDevice{locker.plugin, locker.device};
  const int number = nature.device != OMPMEM_HOST
                         ? nature.device
                         : std::max(device::resolve(OMPMEM_DEFAULT_DEVICE).value_or(0), 0);
  if (const PluginDevice device = device::plugin_of(number); device.plugin) return device;
  fail(OMPMEM_ERROR_UNSUPPORTED,
       "no ompmem plugin serves device %d; check OMPMEM_PLUGIN and the installation", number);
  return std::nullopt;
}

std::optional<Fence> Fence::of_driver(Nature nature) {
  const std::optional<PluginDevice> device = device_at_work(nature);
  if (!device) return std::nullopt;
  if (device->plugin && !device->plugin->fence) {
    fail(OMPMEM_ERROR_UNSUPPORTED,
         "%s cannot wait for a whole device; give the pool a fence of your own",
         device->plugin->name);
    return std::nullopt;
  }
  Fence fence;
  fence.driver_ = *device;
  return fence;
}

void* Fence::current_context() const {
  if (!driver_.plugin || !driver_.plugin->current_context || plugins::were_dropped())
    return nullptr;
  const DriverScope scope;
  return driver_.plugin->current_context();
}

ompmem_status Fence::wait(std::span<void* const> contexts) const {
  if (function_) return call_user("the pool's fence", [&] { return function_(data_); });
  if (!driver_.plugin || plugins::were_dropped()) return OMPMEM_SUCCESS;
  const DriverScope scope;
  return driver_.plugin->fence(driver_.ordinal, contexts.data(), contexts.size())
             ? OMPMEM_SUCCESS
             : driver_.plugin->fail(driver_.ordinal, "finish its work");
}

}  // namespace ompmem::objects
