#include "libgomp/api/survey.h"

#include <cstdio>
#include <cstring>

#include "libgomp/device/table.h"
#include "libgomp/device/usm.h"
#include "libgomp/linux/budget.h"
#include "libgomp/openmp/default_allocator.h"
#include "libgomp/os/mapping.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/process.h"
#include "libgomp/support/settings.h"
#include "libgomp/target.h"

namespace ompmem::api {
namespace {

constexpr size_t kTrialSize = 1 * kMiB;

// One element of an array.
class Row {
 public:
  Row(const Listener& listener, const char* array, int index)
      : listener_(listener), array_(array), index_(index) {}

  void text(const char* key, const char* value) { listener_.text(path(key), value); }
  void number(const char* key, size_t value) { listener_.number(path(key), value); }
  void flag(const char* key, bool value) { listener_.flag(path(key), value); }

 private:
  const char* path(const char* key) {
    snprintf(path_, sizeof path_, "/%s/%d/%s", array_, index_, key);
    return path_;
  }

  const Listener& listener_;
  const char* array_;
  int index_;
  char path_[64] = "";
};

// Reading them also reports those that are wrong.
void survey_settings(const Listener& listener) {
  openmp::default_allocator();
  listener.flag("/settings/check", settings().check);
  listener.number("/settings/pinned_limit_bytes", linux::budget().pinned_limit);
}

void survey_plugins(const Listener& listener) {
  int index = 0;
  const auto tell = [&](const Plugin& plugin, const char* reason) {
    Row row(listener, "plugins", index++);
    row.text("name", plugin.name);
    row.flag("usable", !reason);
    row.number("devices", plugin.device_count);
    if (reason) row.text("reason", reason);
  };
  const plugins::Plugins found = plugins::loaded();
  for (const Plugin& it : found.usable) tell(it, it.device_count == 0 ? it.why() : nullptr);
  for (const auto& [plugin, problem] : found.refused) tell(plugin, problem);
}

void survey_devices(const Listener& listener) {
  if (runtimes::libgomp())
    listener.number("/openmp/devices", runtimes::offloading().get_num_devices());
  const bool offloads = device::any_has_usm();
  for (int number = 0; number < device::gpu_count(); ++number) {
    const PluginDevice device = device::plugin_of(number);
    const char* obstacle =
        offloads ? device::usm_source(number).obstacle : "libgomp cannot offload to it";
    Row row(listener, "devices", number);
    row.number("number", number);
    row.text("plugin", device.plugin ? device.plugin->name : "none");
    row.flag("default", device::resolve(OMPMEM_DEFAULT_DEVICE) == number);
    row.flag("usm", !obstacle);
    if (obstacle) row.text("reason", obstacle);
  }
}

struct Verdict {
  const char* result;
  const char* detail;
};

constexpr Verdict verified(const char* proof) { return {"verified", proof}; }
constexpr Verdict failed(const char* reason) { return {"failed", reason}; }

bool keeps_data(char* block, ompmem_kind kind, PluginDevice device) {
  char sent[256];
  char received[sizeof sent] = {};
  for (size_t i = 0; i < sizeof sent; ++i) sent[i] = static_cast<char>(i + 1);
  const auto copy = [&](void* to, const void* from) {
    if (kind == OMPMEM_KIND_DEVICE)
      return device.plugin->device_copy(device.ordinal, to, from, sizeof sent);
    memcpy(to, from, sizeof sent);
    asm volatile("" ::: "memory");  // Or the compiler would know the answer.
    return true;
  };
  char* const tail = block + kTrialSize - sizeof sent;
  return copy(tail, sent) && copy(received, tail) && memcmp(sent, received, sizeof sent) == 0;
}

// Asks the kernel or the driver, never the pool's own records.
Verdict examine(char* block, ompmem_kind kind, PluginDevice device) {
  const DriverScope scope;
  if (!keeps_data(block, kind, device)) return failed("it does not keep what is written to it");
  if (kind == OMPMEM_KIND_PAGEABLE) return verified("written and read back");
  if (!device.plugin) {
    const size_t page = system_page_size();
    char* const first = block + padding(block, page);
    const size_t size = kTrialSize - page;
    return os::has_locked_page(first, size) && os::resident_bytes(first, size) == size
               ? verified("the kernel has it locked and resident")
               : failed("the kernel does not have it locked");
  }
  const Plugin& plugin = *device.plugin;
  if (!plugin.query_pointer) return {"unverified", "allocated, but the plugin cannot describe it"};
  ompmem_plugin_allocation allocation{};
  if (!plugin.query_pointer(block, &allocation)) return failed(plugin.why());
  if (kind == OMPMEM_KIND_PINNED && allocation.memory == OMPMEM_PLUGIN_PINNED)
    return verified("the driver knows it as pinned");
  if (kind == OMPMEM_KIND_USM && allocation.memory == OMPMEM_PLUGIN_USM)
    return verified("the driver knows it as shared");
  if (kind == OMPMEM_KIND_DEVICE && allocation.memory == OMPMEM_PLUGIN_DEVICE)
    return verified("the driver knows it; copied there and back");
  return failed("the driver does not know it as that kind of memory");
}

// The block is not freed here, so that the verdict's text stays the thread's last error.
Verdict try_kind(ompmem_kind kind, void*& block) {
  const int number = device::resolve(OMPMEM_DEFAULT_DEVICE).value_or(OMPMEM_HOST);
  PluginDevice device;
  if (kind == OMPMEM_KIND_PINNED) {
    device = {page_locker().plugin, page_locker().device};
  } else if (kind != OMPMEM_KIND_PAGEABLE) {
    const bool is_host =
        number == OMPMEM_HOST || (kind == OMPMEM_KIND_USM && !device::any_has_usm());
    if (!is_host) device = device::plugin_of(number);
    if (!is_host && !device.plugin)
      return failed("no plugin serves the device; check OMPMEM_PLUGIN");
    if (is_host && kind == OMPMEM_KIND_USM && number != OMPMEM_HOST)
      return {"pageable", "libgomp has no device, so it is ordinary memory"};
  }
  ompmem_pool pool = nullptr;
  if (ompmem_get_pool(kind, number, &pool) != OMPMEM_SUCCESS ||
      ompmem_pool_alloc(pool, kTrialSize, &block) != OMPMEM_SUCCESS)
    return failed(ompmem_last_error());
  if (device.plugin || kind == OMPMEM_KIND_PAGEABLE || kind == OMPMEM_KIND_PINNED)
    return examine(static_cast<char*>(block), kind, device);
  return {"pageable", "the host is the default device, so it is ordinary memory"};
}

void survey_trials(const Listener& listener) {
  constexpr const char* kNames[] = {"pageable", "pinned", "usm", "device"};
  for (int kind = 0; const char* name : kNames) {
    char step[64];
    snprintf(step, sizeof step, "trying %s memory", name);
    listener.text(kSurveyStep, step);
    void* block = nullptr;
    const Verdict verdict = try_kind(static_cast<ompmem_kind>(kind), block);
    Row row(listener, "trials", kind++);
    row.text("kind", name);
    row.number("bytes", kTrialSize);
    row.text("result", verdict.result);
    row.text("detail", verdict.detail);
    ompmem_free(block);
  }
}

}  // namespace
}  // namespace ompmem::api

void ompmem_survey(const ompmem::api::Listener* listener, ompmem::api::Depth depth) {
  using namespace ompmem;
  using namespace ompmem::api;
  survey_settings(*listener);
  listener->text(kSurveyStep, "loading the plugins and their drivers");
  survey_plugins(*listener);
  if (depth == Depth::kPlugins) return;
  listener->text(kSurveyStep, "asking for the devices");
  survey_devices(*listener);
  listener->text(kSurveyStep, "choosing the backend");
  listener->text("/backend", page_locker().name());
  survey_trials(*listener);
}
