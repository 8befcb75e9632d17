#include "libgomp/target.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "libgomp/host_runtime.h"
#include "libgomp/support/message.h"
#include "libgomp/support/mutex.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/text.h"

namespace ompmem {
namespace {

constinit Once chosen;
constinit PageLocker locker;

// Not held across fork: a child that could see it held has no plugins.
constinit Mutex init_mutex;
constinit std::atomic<bool> device_is_ready{false};

// Once exit has begun the driver may be gone, and the system frees everything anyway.
constinit std::atomic<bool> exiting{false};

bool is_capable(const Plugin& plugin, int device) {
  return device >= 0 && device < plugin.device_count && plugin.page_locked_host_alloc &&
         plugin.page_locked_host_free && (!plugin.can_page_lock || plugin.can_page_lock(device));
}

PageLocker first_capable(const Plugin& plugin) {
  for (int device = 0; device < plugin.device_count; ++device)
    if (is_capable(plugin, device)) return {&plugin, device};
  return {};
}

struct DefaultDevice {
  int number = -1;
  std::optional<OffloadDevice> in_libgomp;
};

// Asking libgomp makes it open every driver that it knows, so only a GPU warrants that.
DefaultDevice find_default_device(std::span<const Plugin> plugins) {
  if (std::ranges::none_of(plugins, &Plugin::device_count)) return {};
  const int number = default_device();
  return {number, offload_device(number)};
}

// Where libgomp's numbering does not tell, the number counts through the plugins' own devices.
PageLocker match(std::span<const Plugin> plugins, const DefaultDevice& wanted) {
  for (const Plugin& plugin : plugins)
    if (wanted.in_libgomp && plugin.get_type && plugin.get_type() == wanted.in_libgomp->type)
      return {&plugin, wanted.in_libgomp->ordinal};
  int number = wanted.number;
  for (const Plugin& plugin : plugins) {
    if (number < plugin.device_count) return {&plugin, number};
    number -= plugin.device_count;
  }
  return {};
}

void report_unmet_choice(const Plugin& plugin) {
  const std::string_view choice = environment("OMPMEM_PLUGIN");
  report_error(
      "OMPMEM_PLUGIN=\"%.*s\" cannot be met, so pinned requests will fail: %s; unset it, or set "
      "it to none for mlock",
      OMPMEM_TEXT(choice),
      plugin.device_count == 0 ? plugin.why() : "none of its devices can page-lock memory");
}

PageLocker choose(const Plugins& plugins, const DefaultDevice& wanted) {
  PageLocker choice = match(plugins.usable, wanted);
  if (choice.plugin && !is_capable(*choice.plugin, choice.device)) choice = {};
  const Plugin* rival = nullptr;
  for (const Plugin& plugin : plugins.usable) {
    if (&plugin == choice.plugin) continue;
    const PageLocker candidate = first_capable(plugin);
    if (!choice.plugin)
      choice = candidate;
    else if (!rival)
      rival = candidate.plugin;
  }
  if (rival)
    report_notice("both %s and %s can pin memory; using %s (choose with OMPMEM_PLUGIN)",
                  choice.name(), rival->name, choice.name());
  if (choice.plugin) {
    trace("discovery: pinning through %s device %d; the default device is %d", choice.name(),
          choice.device, wanted.number);
  } else if (plugins.chosen_by_user) {
    choice.unavailable = true;
    if (!plugins.usable.empty()) report_unmet_choice(plugins.usable.front());
  } else {
    trace("discovery: no capable device; pinning with mlock");
  }
  return choice;
}

// A driver that has failed tends to fail every call in the same way; one line for that is enough.
void report_driver_error(const char* action) {
  static constinit std::atomic<size_t> last_hash{0};
  const char* why = locker.plugin->why();
  size_t hash = reinterpret_cast<size_t>(action);
  for (const char c : std::string_view(why)) hash = hash * 31 + c;
  if (last_hash.exchange(hash) == hash) return;
  report_error("%s device %d cannot %s: %s; check the driver, or set OMPMEM_PLUGIN=none for mlock",
               locker.name(), locker.device, action, why);
}

bool ready_device() {
  if (device_is_ready.load(std::memory_order_acquire)) return true;
  const Lock lock(init_mutex);
  if (device_is_ready) return true;
  if (locker.plugin->init_device && !locker.plugin->init_device(locker.device)) {
    report_driver_error("be opened");
    return false;
  }
  // Registered after the driver's own handlers, so run before them.
  atexit([] { exiting = true; });
  device_is_ready.store(true, std::memory_order_release);
  return true;
}

}  // namespace

PageLocker page_locker() {
  if (plugins_were_dropped()) return {.unavailable = chosen.done() && locker.unavailable};
  if (!chosen.done()) {
    // These two may load libraries, which must not happen while other threads wait below.
    const Plugins found = plugins();
    const DefaultDevice wanted = find_default_device(found.usable);
    chosen.run([&] { locker = choose(found, wanted); });
  }
  return locker;
}

bool gomp_page_locked_host_alloc(void** memory, size_t size, bool* driver_error) {
  const PageLocker current = page_locker();
  if (current.uses_mlock()) return false;
  *memory = nullptr;
  *driver_error = current.unavailable || !ready_device();
  if (!*driver_error && !current.plugin->page_locked_host_alloc(memory, size)) {
    report_driver_error("allocate pinned memory");
    *memory = nullptr;
    *driver_error = true;
  }
  return true;
}

bool gomp_page_locked_host_free(void* memory) {
  if (exiting) return false;
  if (locker.plugin->page_locked_host_free(memory)) return true;
  report_driver_error("free pinned memory");
  return false;
}

}  // namespace ompmem
