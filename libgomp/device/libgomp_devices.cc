#include "libgomp/device/libgomp_devices.h"

#include <unistd.h>

#include <climits>
#include <cstdio>

#include "libgomp/offload/progress.h"
#include "libgomp/offload/their_plugin.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/buffer.h"
#include "libgomp/support/constants.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/process.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/shared_object.h"
#include "libgomp/support/shelter.h"
#include "libgomp/support/text.h"

OMPMEM_SHELTERED_FRAMES

namespace ompmem::device {
namespace {

using offload::their_plugins;
using offload::TheirPlugin;

// It looks where libgomp's dlopen would, but for the loader's cache, in whose place it looks beside
// libgomp. A libgomp that was built without offloading has no code to look up hooks.
bool is_installed(const TheirPlugin& theirs, const runtimes::Libgomp& runtime) {
  const void* const routine = reinterpret_cast<void*>(runtime.get_num_devices);
  if (!has_constant(routine, "GOMP_OFFLOAD_get_num_devices")) return false;
  const auto lies_in = [&](std::string_view directory) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libgomp-plugin-%s.so.1", OMPMEM_TEXT(directory), theirs.name);
    return access(path, F_OK) == 0;
  };
  const std::string_view libgomp = path_of(routine);
  if (lies_in({libgomp.data(), libgomp.size() - file_name(libgomp).size()})) return true;
  Dl_serinfo sizes{};
  ScopedBuffer<char> room;
  if (dlinfo(runtime.library.handle(), RTLD_DI_SERINFOSIZE, &sizes) != 0 ||
      !room.reserve(sizes.dls_size))
    return true;
  auto* const search = static_cast<Dl_serinfo*>(memcpy(room.begin(), &sizes, sizeof sizes));
  return dlinfo(runtime.library.handle(), RTLD_DI_SERINFO, search) != 0 ||
         std::ranges::any_of(std::span(+search->dls_serpath, search->dls_cnt), lies_in,
                             &Dl_serpath::dls_name);
}

bool would_load(const TheirPlugin& theirs, const runtimes::Libgomp& runtime) {
  enum class Answer { kUnknown, kNo, kYes };
  static constinit std::atomic<Answer> answers[std::size(their_plugins)] = {};
  std::atomic<Answer>& answer = answers[&theirs - their_plugins];
  if (answer == Answer::kUnknown) {
    const KeepErrno keep;
    const bool is_disabled = same_word(environment("OMP_TARGET_OFFLOAD"), "disabled");
    answer = !is_disabled && sheltered([&] { return is_installed(theirs, runtime); }) ? Answer::kYes
                                                                                      : Answer::kNo;
  }
  return answer == Answer::kYes;
}

// Our plugin for the same vendor, if libgomp would load theirs.
const Plugin* counterpart_of(const TheirPlugin& theirs, const runtimes::Libgomp& runtime) {
  if (!would_load(theirs, runtime)) return nullptr;
  for (const Plugin& ours : plugins::loaded().usable)
    if (ours.get_type && ours.get_type() == theirs.type) return &ours;
  return nullptr;
}

int predicted_count(const TheirPlugin& theirs, const runtimes::Libgomp& runtime) {
  const Plugin* ours = counterpart_of(theirs, runtime);
  return ours ? ours->device_count : 0;
}

// The nvptx plugin does that only with a broken driver, so it has the benefit of the doubt.
bool may_end_program(const TheirPlugin& theirs, const runtimes::Libgomp& runtime) {
  const Plugin* ours = counterpart_of(theirs, runtime);
  return ours ? ours->device_count == 0 : theirs.needs_gpu && would_load(theirs, runtime);
}

bool may_ask(const runtimes::Libgomp& runtime) {
  return offload::counts_devices() ||
         (offload::knows_requirements() &&
          std::ranges::none_of(their_plugins, [&](const TheirPlugin& theirs) {
            return may_end_program(theirs, runtime);
          }));
}

// libgomp numbers its devices plugin by plugin, in the order in which it loads them.
std::optional<LibgompDevice> ask_for_device(int number, const runtimes::Libgomp& runtime) {
  for (int position = 0; runtime.acc_get_num_devices; ++position) {
    const SharedObject plugin = runtimes::loaded_libgomp_plugin(position);
    int (*get_type)() = nullptr;
    if (!plugin || !plugin.find("GOMP_OFFLOAD_get_type", get_type)) break;
    const int count = runtime.acc_get_num_devices(get_type());
    void (*async_run)() = nullptr;
    if (number < count)
      return LibgompDevice{{get_type(), number, count},
                           plugin.find("GOMP_OFFLOAD_async_run", async_run)};
    number -= count;
  }
  return std::nullopt;
}

}  // namespace

bool libgomps_are_final() {
  const runtimes::Libgomp* runtime = runtimes::libgomp();
  return runtime && may_ask(*runtime);
}

int count_in_libgomp() {
  const runtimes::Libgomp* runtime = runtimes::libgomp();
  if (!runtime) return 0;
  const DriverScope scope;
  if (may_ask(*runtime)) {
    // The first count loads libgomp's plugins and their drivers.
    static constinit std::atomic<bool> has_counted{false};
    offload::note_counting();
    if (!has_counted) sheltered([&] { runtime->get_num_devices(), has_counted = true; });
    return runtime->get_num_devices();
  }
  int count = 0;
  for (const TheirPlugin& theirs : their_plugins) count += predicted_count(theirs, *runtime);
  return count;
}

std::optional<LibgompDevice> libgomp_device(int number) {
  if (number < 0 || number >= count_in_libgomp()) return std::nullopt;
  const DriverScope scope;
  const runtimes::Libgomp& runtime = *runtimes::libgomp();
  if (offload::counts_devices()) return sheltered([&] { return ask_for_device(number, runtime); });
  for (const TheirPlugin& theirs : their_plugins) {
    const int count = predicted_count(theirs, runtime);
    if (number < count) return LibgompDevice{{theirs.type, number, count}, false};
    number -= count;
  }
  return std::nullopt;
}

}  // namespace ompmem::device
