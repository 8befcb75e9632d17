// Finds and loads the device plugins, as OMPMEM_PLUGIN directs.
#pragma once

#include <ompmem.h>
#include <ompmem/plugin.h>

#include <span>

#include "libgomp/support/hold.h"
#include "libgomp/support/shared_object.h"
#include "libgomp/support/shelter.h"

namespace ompmem::plugins {

#define OMPMEM_PLUGIN_HOOKS(HOOK) \
  HOOK(version)                   \
  HOOK(get_num_devices)           \
  HOOK(get_name)                  \
  HOOK(get_type)                  \
  HOOK(match_device)              \
  HOOK(missed_setting)            \
  HOOK(last_error)                \
  HOOK(can_page_lock)             \
  HOOK(host_node)                 \
  HOOK(init_device)               \
  HOOK(can_share_context)         \
  HOOK(share_context)             \
  HOOK(shared_context_was_reset)  \
  HOOK(enter_shared_context)      \
  HOOK(unshare_context)           \
  HOOK(page_locked_host_alloc)    \
  HOOK(page_locked_host_free)     \
  HOOK(can_share)                 \
  HOOK(usm_hazard)                \
  HOOK(usm_alloc)                 \
  HOOK(usm_free)                  \
  HOOK(is_usm_ptr)                \
  HOOK(query_pointer)             \
  HOOK(coherence)                 \
  HOOK(last_error_code)           \
  HOOK(device_alloc)              \
  HOOK(device_free)               \
  HOOK(device_memory_info)        \
  HOOK(device_zero)               \
  HOOK(device_copy)               \
  HOOK(copy_start)                \
  HOOK(copy_wait)                 \
  HOOK(current_context)           \
  HOOK(fence)                     \
  HOOK(host_register)             \
  HOOK(host_unregister)           \
  HOOK(host_device_address)       \
  HOOK(host_reach)                \
  HOOK(prefetch)                  \
  HOOK(advise)                    \
  HOOK(mark_stream)               \
  HOOK(reduction_create)          \
  HOOK(reduction_reaches)         \
  HOOK(reduction_start)           \
  HOOK(reduction_post)            \
  HOOK(reduction_wait)            \
  HOOK(reduction_stop)            \
  HOOK(reduction_destroy)         \
  HOOK(mark_signal)               \
  HOOK(test_marker)

// A plugin's function, which is called only in a shelter.
template <class Function>
class Hook;

template <class Result, class... Arguments>
class Hook<Result(Arguments...)> {
 public:
  void find_in(const SharedObject& plugin, const char* name) { plugin.find(name, function_); }

  explicit operator bool() const { return function_ != nullptr; }

  Result operator()(Arguments... arguments) const {
    const Hold hold(Hold::kDriver);
    return sheltered([&] { return function_(arguments...); });
  }

 private:
  Result (*function_)(Arguments...) = nullptr;
};

struct Plugin {
  // False for an optional hook that the plugin lacks.
#define OMPMEM_DECLARE_HOOK(hook) \
  Hook<decltype(GOMP_OFFLOAD_##hook)> hook;  // NOLINT(*-parentheses)
  OMPMEM_PLUGIN_HOOKS(OMPMEM_DECLARE_HOOK)
#undef OMPMEM_DECLARE_HOOK

  char name[64];
  int device_count;

  // The plugin's account of the calling thread's last failure.
  const char* why() const;

  // Whether the driver says that it no longer knows its own allocation, as after a device reset.
  bool has_lost(void* memory) const;

  // Reports that failure. A driver that has failed tends to fail every call in the same way, so a
  // repetition is left out.
  void report_failure(int device, const char* action) const;

  // Makes that failure the calling thread's last error instead.
  ompmem_status fail(int device, const char* action) const;
};

struct PluginDevice {
  const Plugin* plugin = nullptr;
  int ordinal = 0;
};

// A device as one of libgomp's own plugins knows it.
struct TheirDevice {
  int type;  // An acc_device_t.
  int ordinal;
  int count;  // Of that type.
};

struct PluginFile {
  Plugin plugin;
  char problem[512];  // Why it cannot be used; else empty.
};

struct Plugins {
  std::span<const Plugin> usable;  // In the order of their file names.
  bool chosen_by_user;             // OMPMEM_PLUGIN names one, so doing without is an error.
  std::span<const PluginFile> refused;

  int device_count() const;
  PluginDevice nth_device(int number) const;  // Counting through all the plugins' devices.
  PluginDevice find(const TheirDevice& device) const;
};

// The first call loads the plugins, and with them the drivers, and counts their devices.
// A child forked after that has none: drivers do not survive fork.
Plugins loaded();
bool have_devices();  // False too if they have not been loaded.
void drop_in_child();
bool were_dropped();

// For when an offload image may have set a variable. It loads nothing.
void report_missed_settings();

// Once a driver is in use, exit tells us before it tells the driver. From then on the driver may
// be gone, and the system is about to free everything anyway.
void note_driver_in_use();
bool drivers_are_closing();

}  // namespace ompmem::plugins

namespace ompmem {  // Exempt: every layer above speaks of these two.
using plugins::Plugin, plugins::PluginDevice;
}
