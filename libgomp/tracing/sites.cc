#include "libgomp/tracing/sites.h"

#include <execinfo.h>

#include <algorithm>

#include "libgomp/support/driver_scope.h"
#include "libgomp/support/loaded_objects.h"
#include "libgomp/support/shared_object.h"
#include "libgomp/support/shelter.h"
#include "libgomp/tracing/events.h"

namespace ompmem::tracing {
namespace {

bool is_in_library(const void* site) {
  const dl_phdr_info object = object_at(site);
  const std::string_view file = file_name(object.dlpi_name ? object.dlpi_name : "");
  return file.starts_with("libstdc++") || file.starts_with("libc++") ||
         file.starts_with("libgfortran");
}

}  // namespace

const void* site_behind_libraries(const void* caller) {
  if (!is_on()) return nullptr;
  if (!is_in_library(caller)) return caller;
  const DriverScope untracked;  // The unwinder allocates.
  void* frames[16];
  // The first call loads the unwinder. The others must see the thread's own stack.
  if (static constinit std::atomic<bool> is_loaded{false}; !is_loaded)
    sheltered([&] { backtrace(frames, std::size(frames)), is_loaded = true; });
  void** const end = frames + backtrace(frames, std::size(frames));
  void** const found = std::find_if_not(std::find(frames, end, caller), end, is_in_library);
  return found != end ? *found : caller;
}

}  // namespace ompmem::tracing
