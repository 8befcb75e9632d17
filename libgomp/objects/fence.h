#pragma once

#include <optional>
#include <span>

#include "libgomp/objects/provider.h"
#include "libgomp/plugins/plugins.h"

namespace ompmem::objects {

// How a pool waits for the devices: by the user's function, by a driver, or with no GPU not at all.
class Fence {
 public:
  Fence() = default;
  Fence(ompmem_fence function, void* data) : function_(function), data_(data) {}

  // The driver's for that memory. Nothing, with the thread's error set, if it has none.
  static std::optional<Fence> of_driver(Nature nature);

  bool waits() const { return function_ || driver_.plugin; }

  bool is_users() const { return function_ != nullptr; }

  // What wait() must be given for the work that the calling thread has submitted, or null.
  void* current_context() const;

  ompmem_status wait(std::span<void* const> contexts) const;

 private:
  ompmem_fence function_ = nullptr;
  void* data_ = nullptr;
  PluginDevice driver_;
};

// The device whose work is likeliest to use that memory, or none if there is no GPU.
// Nothing, with the thread's error set, if no plugin serves it.
std::optional<PluginDevice> device_at_work(Nature nature);

}  // namespace ompmem::objects
