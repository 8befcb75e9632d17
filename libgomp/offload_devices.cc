#include "libgomp/offload_devices.h"

#include <unistd.h>

#include <climits>
#include <cstdio>

#include "libgomp/host_runtime.h"
#include "libgomp/offload/progress.h"
#include "libgomp/offload/their_plugin.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/process.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/shared_object.h"
#include "libgomp/support/text.h"

namespace ompmem {
namespace {

using offload::their_plugins;
using offload::TheirPlugin;

// GCC installs its plugins beside libgomp.
bool is_installed(const TheirPlugin& theirs, const HostRuntime& runtime) {
  const auto lies_in = [&](std::string_view directory) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libgomp-plugin-%s.so.1", OMPMEM_TEXT(directory), theirs.name);
    return !directory.empty() && access(path, F_OK) == 0;
  };
  for (Split rest = split(environment("LD_LIBRARY_PATH"), ':');; rest = split(rest.after, ':')) {
    if (lies_in(rest.before)) return true;
    if (!rest.found) break;
  }
  std::string_view libgomp = path_of(reinterpret_cast<void*>(runtime.get_num_devices));
  libgomp.remove_suffix(file_name(libgomp).size());
  return lies_in(libgomp);
}

bool would_load(const TheirPlugin& theirs, const HostRuntime& runtime) {
  enum class Answer { kUnknown, kNo, kYes };
  static constinit std::atomic<Answer> answers[std::size(their_plugins)] = {};
  std::atomic<Answer>& answer = answers[&theirs - their_plugins];
  if (answer == Answer::kUnknown) {
    const KeepErrno keep;
    const bool is_disabled = same_word(environment("OMP_TARGET_OFFLOAD"), "disabled");
    answer = !is_disabled && is_installed(theirs, runtime) ? Answer::kYes : Answer::kNo;
  }
  return answer == Answer::kYes;
}

// Our plugin for the same vendor, if libgomp would load theirs.
const Plugin* counterpart_of(const TheirPlugin& theirs, const HostRuntime& runtime) {
  if (!would_load(theirs, runtime)) return nullptr;
  for (const Plugin& ours : plugins().usable)
    if (ours.get_type && ours.get_type() == theirs.type) return &ours;
  return nullptr;
}

int predicted_count(const TheirPlugin& theirs, const HostRuntime& runtime) {
  const Plugin* ours = counterpart_of(theirs, runtime);
  return ours ? ours->device_count : 0;
}

// All images of a program must require the same, so the first one has told libgomp everything.
// Only libgomp knows which devices meet a requirement.
bool may_ask(const HostRuntime& runtime) {
  if (offload::counts_devices()) return true;
  if (!offload::has_image()) return false;
  return offload::requirements() != 0 ||
         std::ranges::none_of(their_plugins, [&](const TheirPlugin& theirs) {
           const Plugin* ours = counterpart_of(theirs, runtime);
           return ours && ours->device_count == 0;
         });
}

// libgomp numbers its devices plugin by plugin, in the order in which it loads them.
std::optional<OffloadDevice> ask_for_device(int number, const HostRuntime& runtime) {
  for (int position = 0; runtime.acc_get_num_devices; ++position) {
    const SharedObject plugin = loaded_libgomp_plugin(position);
    int (*get_type)() = nullptr;
    if (!plugin || !plugin.find("GOMP_OFFLOAD_get_type", get_type)) break;
    const int count = runtime.acc_get_num_devices(get_type());
    void (*async_run)() = nullptr;
    if (number < count)
      return OffloadDevice{{get_type(), number, count},
                           plugin.find("GOMP_OFFLOAD_async_run", async_run)};
    number -= count;
  }
  return std::nullopt;
}

}  // namespace

bool offload_devices_are_final() {
  const HostRuntime* runtime = host_runtime();
  return runtime && may_ask(*runtime);
}

int offload_device_count() {
  const HostRuntime* runtime = host_runtime();
  if (!runtime) return 0;
  const DriverScope scope;
  if (may_ask(*runtime)) {
    offload::note_counting();
    return runtime->get_num_devices();
  }
  int count = 0;
  for (const TheirPlugin& theirs : their_plugins) count += predicted_count(theirs, *runtime);
  return count;
}

std::optional<OffloadDevice> offload_device(int number) {
  if (number < 0 || number >= offload_device_count()) return std::nullopt;
  const DriverScope scope;
  const HostRuntime& runtime = *host_runtime();
  if (offload::counts_devices()) return ask_for_device(number, runtime);
  for (const TheirPlugin& theirs : their_plugins) {
    const int count = predicted_count(theirs, runtime);
    if (number < count) return OffloadDevice{{theirs.type, number, count}, false};
    number -= count;
  }
  return std::nullopt;
}

}  // namespace ompmem
