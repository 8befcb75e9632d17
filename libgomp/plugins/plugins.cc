#include "libgomp/plugins/plugins.h"

#include <dirent.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "libgomp/support/background.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/last_error.h"
#include "libgomp/support/message.h"
#include "libgomp/support/mutex.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/shared_object.h"
#include "libgomp/support/text.h"

OMPMEM_SHELTERED_FRAMES

namespace ompmem::plugins {
namespace {

constexpr std::string_view kPrefix = "libompmem-plugin-";
constexpr std::string_view kSuffix = ".so";
constexpr size_t kMostPlugins = 8;

// "cuda" for libompmem-plugin-cuda.so; empty for a file that is not named like a plugin.
std::string_view plugin_name(std::string_view file) {
  if (!file.starts_with(kPrefix) || !file.ends_with(kSuffix)) return {};
  file.remove_prefix(kPrefix.size());
  file.remove_suffix(kSuffix.size());
  return file;
}

// The files opened so far, before any hook has been called.
struct Candidates {
  PluginFile entries[kMostPlugins];
  size_t count;
  char installed[128];  // "|cuda|hsa"

  void open(const char* path) {
    if (count == kMostPlugins) return;
    auto& [plugin, problem] = entries[count++];
    const std::string_view file = file_name(path);
    const std::string_view name = plugin_name(file).empty() ? file : plugin_name(file);
    snprintf(plugin.name, sizeof plugin.name, "%.*s", OMPMEM_TEXT(name));
    const SharedObject object = SharedObject::load(path);
    if (!object) {
      snprintf(problem, sizeof problem, "%s", dlerror());
      return;
    }
#define OMPMEM_FIND_HOOK(hook) plugin.hook.find_in(object, "GOMP_OFFLOAD_" #hook);
    OMPMEM_PLUGIN_HOOKS(OMPMEM_FIND_HOOK)
#undef OMPMEM_FIND_HOOK
  }

  // Opens the plugins beside the library: all of them, or the one that is `wanted`.
  void open_installed(std::string_view wanted) {
    char path[PATH_MAX];
    if (!own_directory(path)) return;
    const size_t length = strlen(path);
    dirent** files = nullptr;
    const int file_count = scandir(
        path, &files, [](const dirent* file) { return int{!plugin_name(file->d_name).empty()}; },
        [](const dirent** a, const dirent** b) { return strcmp((*a)->d_name, (*b)->d_name); });
    for (int i = 0; i < file_count; ++i) {
      const std::string_view name = plugin_name(files[i]->d_name);
      const size_t listed = strlen(installed);
      snprintf(installed + listed, sizeof installed - listed, "|%.*s", OMPMEM_TEXT(name));
      snprintf(path + length, sizeof path - length, "/%s", files[i]->d_name);
      if (wanted.empty() || same_word(wanted, name)) open(path);
      free(files[i]);
    }
    free(files);
  }
};

constinit Once loading;
constinit Plugin usable[kMostPlugins] = {};
constinit size_t usable_count = 0;
constinit PluginFile refused[kMostPlugins] = {};
constinit size_t refused_count = 0;
constinit bool chosen_by_user = false;
constinit std::atomic<bool> drivers_touched{false};
constinit bool dropped = false;
constinit std::atomic<bool> closing{false};

bool is_usable(PluginFile& entry) {
  auto& [plugin, problem] = entry;
  if (problem[0] != '\0') return false;
  if (!plugin.version || !plugin.get_num_devices) {
    snprintf(problem, sizeof problem, "it lacks the hook GOMP_OFFLOAD_%s",
             plugin.version ? "get_num_devices" : "version");
  } else if (const unsigned version = plugin.version(); version != OMPMEM_PLUGIN_VERSION) {
    snprintf(problem, sizeof problem, "its interface version is %u, and this ompmem needs %u",
             version, OMPMEM_PLUGIN_VERSION);
  }
  return problem[0] == '\0';
}

void adopt(Candidates& candidates) {
  for (PluginFile& entry : std::span(candidates.entries, candidates.count)) {
    if (!is_usable(entry)) {
      report_error("cannot use the plugin %s: %s; rebuild or remove it, or correct OMPMEM_PLUGIN",
                   entry.plugin.name, entry.problem);
      refused[refused_count++] = entry;
      continue;
    }
    Plugin& plugin = usable[usable_count++] = entry.plugin;
    if (const char* name = plugin.get_name ? plugin.get_name() : nullptr)
      snprintf(plugin.name, sizeof plugin.name, "%s", name);
    plugin.device_count = std::max(plugin.get_num_devices(), 0);
    if (plugin.device_count > 0)
      trace("plugin %s: %d device(s)", plugin.name, plugin.device_count);
    else
      trace("plugin %s: no device: %s", plugin.name, plugin.why());
  }
}

// Files are opened outside `loading`, by every thread that gets here: a thread that waits there
// may hold the loader's lock.
[[gnu::noinline]] void load() {
  const DriverScope scope;
  const std::string_view choice = environment("OMPMEM_PLUGIN");
  const bool automatic = choice.empty() || same_word(choice, "auto");
  const bool none = same_word(choice, "none");
  Candidates candidates{};
  if (choice.find('/') != std::string_view::npos) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", OMPMEM_TEXT(choice));
    candidates.open(path);
  } else if (!none) {
    candidates.open_installed(automatic ? "" : choice);
  }
  drivers_touched = true;
  loading.run([&] {
    chosen_by_user = !automatic && !none;
    trace("discovery: OMPMEM_PLUGIN=%.*s, %zu plugin file(s)",
          OMPMEM_TEXT(automatic ? std::string_view("auto") : choice), candidates.count);
    if (chosen_by_user && candidates.count == 0)
      report_error("OMPMEM_PLUGIN=\"%.*s\" names no installed plugin; use auto|none%s|/path",
                   OMPMEM_TEXT(choice), candidates.installed);
    adopt(candidates);
  });
}

}  // namespace

const char* Plugin::why() const {
  const char* reason = last_error ? last_error() : nullptr;
  return reason ? reason : "the plugin gives no reason";
}

bool Plugin::has_lost(void* memory) const {
  ompmem_plugin_allocation allocation{};
  return query_pointer && query_pointer(memory, &allocation) &&
         allocation.memory == OMPMEM_PLUGIN_UNKNOWN;
}

void Plugin::report_failure(int device, const char* action) const {
  static constinit std::atomic<size_t> reported[32] = {};
  size_t hash = reinterpret_cast<size_t>(action);
  for (const char c : std::string_view(why())) hash = hash * 31 + c;
  for (std::atomic<size_t>& slot : reported) {
    size_t known = 0;
    if (slot.compare_exchange_strong(known, hash)) break;
    if (known == hash) return;
  }
  report_error(
      "%s device %d cannot %s: %s; check the driver, or set OMPMEM_PLUGIN=none to do without", name,
      device, action, why());
}

ompmem_status Plugin::fail(int device, const char* action) const {
  bool is_out_of_memory = false;
  const int code = last_error_code ? last_error_code(&is_out_of_memory) : 0;
  return fail_with_code(
      is_out_of_memory ? OMPMEM_ERROR_OUT_OF_MEMORY : OMPMEM_ERROR_DRIVER, code,
      "%s device %d cannot %s: %s; %s", name, device, action, why(),
      is_out_of_memory ? "free some, or trim the pools" : "check the arguments and the driver");
}

int Plugins::device_count() const {
  int count = 0;
  for (const Plugin& plugin : usable) count += plugin.device_count;
  return count;
}

PluginDevice Plugins::nth_device(int number) const {
  for (const Plugin& plugin : usable) {
    if (number >= 0 && number < plugin.device_count) return {&plugin, number};
    number -= plugin.device_count;
  }
  return {};
}

PluginDevice Plugins::find(const TheirDevice& device) const {
  for (const Plugin& plugin : usable) {
    if (!plugin.get_type || plugin.get_type() != device.type) continue;
    const DriverScope scope;
    const int own =
        plugin.match_device ? plugin.match_device(device.ordinal, device.count) : device.ordinal;
    if (own >= 0 && own < plugin.device_count) return {&plugin, own};
  }
  return {};
}

Plugins loaded() {
  if (dropped) return {};
  if (!loading.done()) sheltered([] { load(); });
  return {{usable, usable_count}, chosen_by_user, {refused, refused_count}};
}

bool have_devices() { return loading.done() && loaded().device_count() != 0; }

void drop_in_child() { dropped = drivers_touched; }

bool were_dropped() { return dropped; }

void report_missed_settings() {
  static constinit std::atomic<bool> has_reported{false};
  if (!loading.done()) return;
  for (const Plugin& plugin : loaded().usable) {
    const char* name =
        plugin.missed_setting && plugin.device_count != 0 ? plugin.missed_setting() : nullptr;
    if (name && !has_reported.exchange(true))
      report_notice(
          "%s was set after the %s driver had started, and has no effect; export %s=%.*s before "
          "the "
          "program starts",
          name, plugin.name, name, OMPMEM_TEXT(environment(name)));
  }
}

void note_driver_in_use() {
  static constinit Once once;
  once.run([] { atexit([] { BackgroundWork::stop(), closing = true; }); });
}

bool drivers_are_closing() { return closing; }

}  // namespace ompmem::plugins
