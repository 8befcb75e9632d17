#include "libgomp/target.h"

#include <atomic>

#include "libgomp/device/libgomp_devices.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/message.h"
#include "libgomp/support/mutex.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/text.h"
#include "libgomp/tracing/file.h"

namespace ompmem {
namespace {

constinit Once chosen;
constinit PageLocker locker;

// Not held across fork: a child that could see it held has no plugins.
constinit Mutex init_mutex{LockRank::kDeviceOpening};
constinit std::atomic<bool> device_is_ready{false};

constexpr int kNoHint = -1;
constinit std::atomic<bool> accepts_hints{false};
constinit std::atomic<int> hinted_device{kNoHint};

bool is_capable(const Plugin& plugin, int device) {
  return device >= 0 && device < plugin.device_count && plugin.page_locked_host_alloc &&
         plugin.page_locked_host_free && (!plugin.can_page_lock || plugin.can_page_lock(device));
}

PageLocker first_capable(const Plugin& plugin) {
  for (int device = 0; device < plugin.device_count; ++device)
    if (is_capable(plugin, device)) return {&plugin, device};
  return {};
}

struct WantedDevice {
  int number = -1;
  PluginDevice device;
};

// Asking libgomp makes it open every driver that it knows, so only a GPU warrants that. Where its
// numbering does not tell, the number counts through the plugins' own devices.
WantedDevice find_wanted_device(const plugins::Plugins& plugins) {
  const int hint = hinted_device;
  if (plugins.device_count() == 0) return {};
  const int number = hint != kNoHint ? hint : runtimes::default_device();
  const std::optional<device::LibgompDevice> in_libgomp = device::libgomp_device(number);
  const PluginDevice known = in_libgomp ? plugins.find(*in_libgomp) : PluginDevice{};
  return {number, known.plugin ? known : plugins.nth_device(number)};
}

void report_unmet_choice(const Plugin& plugin) {
  const std::string_view choice = environment("OMPMEM_PLUGIN");
  report_error(
      "OMPMEM_PLUGIN=\"%.*s\" cannot be met, so pinned requests will fail: %s; unset it, or set "
      "it to none for mlock",
      OMPMEM_TEXT(choice),
      plugin.device_count == 0 ? plugin.why() : "none of its devices can page-lock memory");
}

PageLocker choose(const plugins::Plugins& plugins, const WantedDevice& wanted) {
  PageLocker choice{wanted.device.plugin, wanted.device.ordinal};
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

bool ready_device() {
  if (device_is_ready.load(std::memory_order_acquire)) return true;
  const Lock lock(init_mutex);
  if (device_is_ready) return true;
  if (locker.plugin->init_device && !locker.plugin->init_device(locker.device)) {
    locker.plugin->report_failure(locker.device, "be opened");
    return false;
  }
  plugins::note_driver_in_use();
  device_is_ready.store(true, std::memory_order_release);
  return true;
}

}  // namespace

// `find` may load libraries, which must not happen while other threads wait for the choice.
template <class Find>
static PageLocker settle_page_locker(Find find) {
  if (plugins::were_dropped()) return {.unavailable = chosen.done() && locker.unavailable};
  if (!chosen.done()) {
    const DriverScope scope;
    const plugins::Plugins found = plugins::loaded();
    const WantedDevice wanted = find(found);
    chosen.run([&] { locker = choose(found, wanted); });
    tracing::file::note_backend(locker.name());
  }
  return locker;
}

PageLocker page_locker() { return settle_page_locker(find_wanted_device); }

PageLocker page_locker_for(PluginDevice device, int number) {
  return settle_page_locker([=](const plugins::Plugins&) { return WantedDevice{number, device}; });
}

std::optional<PageLocker> page_locker_if_settled() {
  const bool settled = chosen.done() || hinted_device != kNoHint ||
                       !environment("OMP_DEFAULT_DEVICE").empty() ||
                       plugins::loaded().device_count() <= 1;
  return settled ? std::optional(page_locker()) : std::nullopt;
}

void accept_device_hints() { accepts_hints = true; }

bool awaits_device_hint() {
  return accepts_hints.load(std::memory_order_relaxed) && !chosen.done();
}

void hint_device(int number) {
  if (number >= 0) hinted_device = number;
}

Failure gomp_page_locked_host_alloc(void** memory, size_t size) {
  const DriverScope scope;
  if (!page_locker().plugin || !ready_device()) return kRefused;
  if (locker.plugin->page_locked_host_alloc(memory, size))
    return *memory ? Failure{} : Failure::shortage(Cause::kSource);
  locker.plugin->report_failure(locker.device, "allocate pinned memory");
  *memory = nullptr;
  return kRefused;
}

bool gomp_page_locked_host_free(void* memory) {
  const DriverScope scope;
  if (locker.plugin->has_lost(memory) || locker.plugin->page_locked_host_free(memory)) return true;
  locker.plugin->report_failure(locker.device, "free pinned memory");
  return false;
}

Failure register_page_locked(void* memory, size_t size) {
  const DriverScope scope;
  if (!ready_device()) return kRefused;
  bool is_taken = false;
  if (locker.plugin->host_register(locker.device, memory, size, &is_taken)) return {};
  bool is_out_of_memory = true;
  if (locker.plugin->last_error_code) locker.plugin->last_error_code(&is_out_of_memory);
  if (is_out_of_memory) return Failure::shortage(Cause::kSource);
  locker.plugin->report_failure(locker.device, "pin placed memory");
  return kRefused;
}

bool unregister_page_locked(void* memory) {
  const DriverScope scope;
  if (locker.plugin->host_unregister(locker.device, memory)) return true;
  locker.plugin->report_failure(locker.device, "unpin placed memory");
  return false;
}

}  // namespace ompmem
