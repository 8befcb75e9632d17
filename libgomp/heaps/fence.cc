#include "libgomp/heaps/fence.h"

#include "libgomp/device/table.h"
#include "libgomp/providers/users_code.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/target.h"

namespace ompmem::heaps {

std::optional<PluginDevice> device_at_work(const MemoryKind& kind) {
  if (device::gpu_count() == 0) return PluginDevice{};
  if (kind.pinned)
    if (const PageLocker locker = page_locker(); locker.plugin)
      return PluginDevice{locker.plugin, locker.device};
  const int number = kind.public_device() != OMPMEM_HOST
                         ? kind.public_device()
                         : std::max(device::resolve(OMPMEM_DEFAULT_DEVICE).value_or(0), 0);
  if (const PluginDevice device = device::plugin_of(number); device.plugin) return device;
  fail(OMPMEM_ERROR_UNSUPPORTED,
       "no ompmem plugin serves device %d; check OMPMEM_PLUGIN and the installation", number);
  return std::nullopt;
}

ompmem_status Fence::use_driver_of(const MemoryKind& kind) {
  const std::optional<PluginDevice> device = device_at_work(kind);
  if (!device) return OMPMEM_ERROR_UNSUPPORTED;
  if (device->plugin && !device->plugin->fence)
    return fail(OMPMEM_ERROR_UNSUPPORTED,
                "%s cannot wait for a whole device; give the pool a fence of your own",
                device->plugin->name);
  driver_ = *device;
  follows_threads_ = device->plugin != nullptr;
  return OMPMEM_SUCCESS;
}

void* Fence::current_context() const {
  if (!follows_threads_ || !driver_.plugin->current_context || plugins::were_dropped())
    return nullptr;
  const DriverScope scope;
  return driver_.plugin->current_context();
}

ompmem_status Fence::wait(std::span<void* const> contexts) const {
  if (function_) return providers::call_user("the pool's fence", [&] { return function_(data_); });
  if (!driver_.plugin || plugins::were_dropped()) return OMPMEM_SUCCESS;
  const DriverScope scope;
  return driver_.plugin->fence(driver_.ordinal, contexts.data(), contexts.size())
             ? OMPMEM_SUCCESS
             : driver_.plugin->fail(driver_.ordinal, "finish its work");
}

}  // namespace ompmem::heaps
