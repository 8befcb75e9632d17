#pragma once

#include <optional>
#include <span>

#include "libgomp/plugins/plugins.h"
#include "libgomp/providers/provider.h"

namespace ompmem::heaps {

// How a pool waits for the devices: by the user's function, by a driver, or with no GPU not at all.
class Fence {
 public:
  Fence() = default;
  Fence(ompmem_fence function, void* data) : function_(function), data_(data) {}

  // The driver's for the device's own context, whatever context a freeing thread has.
  explicit Fence(PluginDevice device) : driver_(device) {}

  ompmem_status use_driver_of(const MemoryKind& kind);

  bool waits() const { return function_ || driver_.plugin; }

  bool is_users() const { return function_ != nullptr; }

  // What wait() must be given for the work that the calling thread has submitted, or null.
  void* current_context() const;

  ompmem_status wait(std::span<void* const> contexts) const;

 private:
  ompmem_fence function_ = nullptr;
  void* data_ = nullptr;
  PluginDevice driver_;
  bool follows_threads_ = false;
};

// The device whose work is likeliest to use that memory, or none if there is no GPU.
// Nothing, with the thread's error set, if no plugin serves it.
std::optional<PluginDevice> device_at_work(const MemoryKind& kind);

}  // namespace ompmem::heaps
