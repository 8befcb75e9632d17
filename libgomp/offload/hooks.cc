#include "libgomp/offload/hooks.h"

#include <algorithm>
#include <string_view>

#include "libgomp/offload/contexts.h"
#include "libgomp/offload/memory.h"
#include "libgomp/offload/progress.h"
#include "libgomp/support/imports.h"
#include "libgomp/support/loaded_objects.h"
#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"

namespace ompmem::offload {
namespace {

constexpr std::string_view kHookPrefix = "GOMP_OFFLOAD_";

// GOMP_VERSION of GCC 16. A later one may give a hook other parameters.
constexpr unsigned kNewestVersion = 3;

constinit std::atomic<bool> is_in_place{false};

// A hook is not told whose it is, so each plugin needs wrappers of its own.
template <size_t kPlugin, auto kWrapper, class Result, class... Arguments>
void* stand_before(void* theirs, Result (*&kept)(Arguments...)) {
  kept = reinterpret_cast<Result (*)(Arguments...)>(theirs);
  return reinterpret_cast<void*>(
      +[](Arguments... arguments) { return kWrapper(their_plugins[kPlugin], arguments...); });
}

template <size_t kPlugin>
void* wrap(std::string_view hook, void* theirs) {
#define OMPMEM_WRAP(name) \
  if (hook == #name) return stand_before<kPlugin, name>(theirs, their_plugins[kPlugin].name);
  OMPMEM_WRAP(get_num_devices)
  OMPMEM_WRAP(init_device)
  OMPMEM_WRAP(fini_device)
  OMPMEM_WRAP(alloc)
  OMPMEM_WRAP(free)
  OMPMEM_WRAP(host2dev)
  OMPMEM_WRAP(dev2host)
  OMPMEM_WRAP(memcpy2d)
  OMPMEM_WRAP(memcpy3d)
  OMPMEM_WRAP(run)
  OMPMEM_WRAP(openacc_async_host2dev)
  OMPMEM_WRAP(openacc_async_dev2host)
  OMPMEM_WRAP(openacc_async_queue_callback)
  OMPMEM_WRAP(unload_image)
  OMPMEM_WRAP(openacc_async_destruct)
#undef OMPMEM_WRAP
  return theirs;
}

void* find_for_libgomp(void* handle, const char* name) {
  void* const theirs = dlsym(handle, name);
  std::string_view hook = name;
  if (!theirs || !hook.starts_with(kHookPrefix)) return theirs;
  hook.remove_prefix(kHookPrefix.size());
  const SharedObject plugin(handle);
  unsigned (*version)() = nullptr;
  int (*get_type)() = nullptr;
  if (!plugin.find("GOMP_OFFLOAD_version", version) ||
      !plugin.find("GOMP_OFFLOAD_get_type", get_type))
    return theirs;
  const char* const obstacle = !settings().offload_hooks    ? "OMPMEM_OFFLOAD_HOOKS is off"
                               : version() > kNewestVersion ? "its version is unknown"
                                                            : nullptr;
  if (hook == "version")
    trace("offload hooks of %s: %s", path_of(theirs), obstacle ? obstacle : "wrapped");
  if (obstacle) return theirs;
  static_assert(std::size(their_plugins) == 2);
  if (get_type() == their_plugins[0].type) return wrap<0>(hook, theirs);
  return get_type() == their_plugins[1].type ? wrap<1>(hook, theirs) : theirs;
}

bool replace_dlsym(const SharedObject& libgomp) {
  link_map* map = nullptr;
  if (dlinfo(libgomp.handle(), RTLD_DI_LINKMAP, &map) != 0) return false;
  // The walk's lock keeps a second thread from sealing the page while the first one writes to it.
  const auto visit = [](dl_phdr_info* object, size_t, void* data) {
    if (object->dlpi_name != static_cast<link_map*>(data)->l_name) return 0;
    const Imports imports(*object);
    bool replaced = true;
    imports.for_each([&](const Import& import) {
      if (import.name == "dlsym")
        replaced &= imports.replace(import, reinterpret_cast<void*>(find_for_libgomp));
    });
    return int{replaced};
  };
  return walk_loaded_objects(visit, map) != 0;
}

}  // namespace

void wrap_hooks_of(const SharedObject& libgomp, bool has_loaded_plugins) {
  if (has_loaded_plugins) {
    note_counting();
    trace("offload hooks: not wrapped, since libgomp had loaded its plugins before ompmem met it");
  } else if (replace_dlsym(libgomp)) {
    is_in_place = true;
  } else {
    trace("offload hooks: not wrapped, since libgomp's pointer to dlsym cannot be written");
  }
}

bool has_wrapped_hooks() {
  return std::ranges::any_of(their_plugins,
                             [](const TheirPlugin& it) { return it.run != nullptr; });
}

bool will_wrap_hooks() { return is_in_place && !counts_devices() && settings().offload_hooks; }

}  // namespace ompmem::offload
