#include "libgomp/openmp/selection.h"

#include <bit>

#include "libgomp/device/table.h"
#include "libgomp/device/usm.h"
#include "libgomp/heaps/pool.h"
#include "libgomp/numa/placement.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/target.h"

namespace ompmem::openmp {
namespace {

constexpr DeviceSet set_of(int device) { return DeviceSet{1} << device; }

int countable_devices() { return std::min(device::usm_count(), ChosenSpace::kMostDevices); }

DeviceSet every_device() { return set_of(countable_devices()) - 1; }

template <class Predicate>
bool holds_for_each(DeviceSet devices, Predicate holds) {
  for (; devices != 0; devices &= devices - 1)
    if (!holds(std::countr_zero(devices))) return false;
  return true;
}

// libomp counts libomptarget's devices, which may be fewer or more than the plugins' GPUs.
bool is_libomps_host(intptr_t number) {
  const runtimes::Libomp* libomp = runtimes::libgomp() ? nullptr : runtimes::libomp();
  return libomp && number == libomp->get_initial_device();
}

// A GPU's number, or OMPMEM_HOST.
std::optional<int> device_numbered(intptr_t number, Problem& problem) {
  const int count = device::usm_count();
  if (number == kInitialDevice || number == count || (number > count && is_libomps_host(number)))
    return OMPMEM_HOST;
  const intptr_t device = number == runtimes::kOmpDefaultDevice ? device::usm_default() : number;
  if (device >= OMPMEM_HOST && device < countable_devices()) return static_cast<int>(device);
  return problem.set("there is no device %zd; use a number from 0 to %d, or the host's, %d", number,
                     std::max(countable_devices() - 1, 0), count);
}

bool is_coherent(PluginDevice device, ompmem_plugin_memory memory, unsigned wanted) {
  if (wanted == 0) return true;
  const DriverScope scope;
  return device.plugin->coherence &&
         (device.plugin->coherence(device.ordinal, memory) & wanted) == wanted;
}

bool have_usm(DeviceSet devices, unsigned coherence) {
  return holds_for_each(devices, [=](int device) {
    return !device::usm_source(device).obstacle &&
           is_coherent(device::plugin_of(device), OMPMEM_PLUGIN_USM, coherence);
  });
}

// The process pins through one device, which becomes this one unless that choice has been made.
PageLocker page_locker_near(int device) {
  if (device::plugin_of(device).plugin) hint_device(device);
  return page_locker();
}

bool reach_pinned(DeviceSet devices, const PageLocker& locker, unsigned coherence) {
  return holds_for_each(devices, [&](int number) {
    const PluginDevice device = device::plugin_of(number);
    if (!locker.plugin || device.plugin != locker.plugin) return false;
    const DriverScope scope;
    return (!device.plugin->can_page_lock || device.plugin->can_page_lock(device.ordinal)) &&
           is_coherent(device, OMPMEM_PLUGIN_PINNED, coherence);
  });
}

// One request, with its device numbers checked.
class Selector {
 public:
  Selector(const AskedTraits& asked, Problem& problem)
      : asked_(asked.devices), traits_(asked), problem_(problem) {}

  std::optional<Selection> select() {
    if (!check(asked_.pin_device, "pin_device", pin_) ||
        !check(asked_.preferred_device, "preferred_device", preferred_) || !pin_as_asked())
      return std::nullopt;
    if (const Handle pool = scratch_pool()) return Selection{traits_, pool};
    const bool is_shared = traits_.kind.space == Space::kUnified;
    if (!(is_shared ? share() : stay_on_host())) return std::nullopt;
    return Selection{traits_};
  }

 private:
  bool refuse(const char* why) {
    problem_.set("%s", why);
    return false;
  }

  bool check(std::optional<intptr_t> number, const char* trait, std::optional<int>& device) {
    if (!number) return true;
    if (!(device = device_numbered(*number, problem_))) return false;
    const std::optional<ChosenSpace>& space = asked_.space;
    if (!space || (*device == OMPMEM_HOST ? space->has_host : space->devices & set_of(*device)))
      return true;
    problem_.set("%s is %zd, but must be one of the devices of the memory space", trait, *number);
    return false;
  }

  // Pinned memory lies on the host, whoever pins it.
  bool pin_as_asked() {
    if (!traits_.kind.pinned || pin_.value_or(OMPMEM_HOST) == OMPMEM_HOST) {
      pin_.reset();
      return true;
    }
    const PageLocker locker = page_locker_near(*pin_);
    const PluginDevice device = device::plugin_of(*pin_);
    if (locker.plugin && locker.plugin == device.plugin && locker.device == device.ordinal)
      return true;
    problem_.set(
        "pin_device is %d, but this process pins all its memory through %s device %d; name a "
        "device "
        "that can pin, before anything else is pinned",
        *pin_, locker.name(), locker.device);
    return false;
  }

  // The pool has no traits but its alignment, and its memory is one device's alone.
  Handle scratch_pool() const {
    const std::optional<ChosenSpace>& space = asked_.space;
    if (!space || space->has_host || !is_power_of_two(space->devices) || asked_.is_for_all ||
        asked_.coherence != 0 || traits_.kind.pinned || traits_.pool_size != kNoPoolSize ||
        traits_.fallback != kNullFb || traits_.alignment > heaps::kDeviceAlignment)
      return kNullAllocator;
    const int number = std::countr_zero(space->devices);
    // A number that means both a GPU and the host gets memory that both can use.
    if (number >= device::usm_count() || is_libomps_host(number)) return kNullAllocator;
    heaps::Pool* pool = heaps::Pool::builtin({Space::kDevice, false, number});
    return pool ? pool->handle() : kNullAllocator;
  }

  bool stay_on_host() {
    const bool prefers_gpu = preferred_.value_or(OMPMEM_HOST) != OMPMEM_HOST;
    if (!traits_.kind.pinned)
      return !prefers_gpu ||
             refuse(
                 "preferred_device names a GPU, which cannot reach this memory; add the pinned "
                 "trait, or use a space that has the device");
    if (!prefers_gpu && asked_.coherence == 0) return true;
    const PageLocker locker = page_locker_near(prefers_gpu ? *preferred_ : OMPMEM_HOST);
    return !locker.plugin ||
           is_coherent({locker.plugin, locker.device}, OMPMEM_PLUGIN_PINNED, asked_.coherence) ||
           refuse(kIncoherent);
  }

  // Whose memory it is to be; nothing to leave that to each request's default device.
  std::optional<int> owner() const {
    if (pin_) return pin_;
    if (preferred_.value_or(OMPMEM_HOST) != OMPMEM_HOST) return preferred_;
    if (!asked_.space) return std::nullopt;
    const DeviceSet devices = asked_.space->devices;
    const int usual = std::clamp(device::usm_default(), 0, ChosenSpace::kMostDevices);
    return devices & set_of(usual) ? usual : std::countr_zero(devices);
  }

  bool share() {
    const std::optional<int> device = owner();
    const DeviceSet devices = asked_.space ? asked_.space->devices
                              : device     ? set_of(*device)
                                           : every_device();
    if (devices == 0) return true;  // Ordinary memory stands in, and only the host uses it.
    const Plugin* plugin = device::plugin_of(device.value_or(OMPMEM_HOST)).plugin;
    if (device && !holds_for_each(devices, [=](int it) {
          return plugin && device::plugin_of(it).plugin == plugin;
        }))
      return refuse(
          "no one ompmem plugin serves all these devices; choose those of one vendor, and check "
          "OMPMEM_PLUGIN");
    MemoryKind& kind = traits_.kind;
    kind.device = device.value_or(OMPMEM_HOST);
    traits_.names_device = device.has_value();
    if (!kind.pinned && have_usm(devices, asked_.coherence)) {
      if (preferred_) kind.home = *preferred_ == OMPMEM_HOST ? Home::kHost : Home::kDevice;
      return true;
    }
    if (!reach_pinned(devices, page_locker_near(device.value_or(OMPMEM_HOST)), asked_.coherence))
      return refuse(asked_.coherence != 0
                        ? kIncoherent
                        : "these devices reach neither unified shared memory nor this process's "
                          "pinned memory; use map clauses");
    kind.pinned = true;
    if (!have_usm(devices, 0)) {
      // Placed memory is pinned in place, and a GPU may see that at another address.
      kind = {.pinned = true};
      traits_.names_device = false;
    }
    return true;
  }

  static constexpr char kIncoherent[] =
      "no memory here gives these devices target_access=multiple or atomic_scope=all as asked; "
      "drop the trait, and let the devices take turns";

  const DeviceTraits& asked_;
  Traits traits_;
  Problem& problem_;
  std::optional<int> pin_, preferred_;
};

}  // namespace

std::optional<Selection> select_memory(const AskedTraits& asked, Problem& problem) {
  const DeviceTraits& devices = asked.devices;
  if (!devices.space && !devices.pin_device && !devices.preferred_device && devices.coherence == 0)
    return Selection{asked};
  return Selector(asked, problem).select();
}

std::optional<ChosenSpace> choose_space(std::optional<std::span<const int>> numbers, bool with_host,
                                        SpaceHandle base, Problem& problem) {
  const std::optional<AskedTraits> of_base = make_traits(base, {}, problem);
  if (!of_base || base == kNullMemSpace || ChosenSpace::of(base))
    return problem.set("%#zx is no predefined memory space; use one from <omp.h>", base);
  ChosenSpace space{0, with_host || of_base->follows_default_device(),
                    of_base->kind.placement.memory_class};
  if (!numbers && device::usm_count() > ChosenSpace::kMostDevices)
    return problem.set("a space has at most %d devices; list some", ChosenSpace::kMostDevices);
  if (!numbers) space.devices = every_device();
  for (const int number : numbers.value_or(std::span<const int>{})) {
    const std::optional<int> device = device_numbered(number, problem);
    if (!device) return std::nullopt;
    if (*device == OMPMEM_HOST)
      space.has_host = true;
    else
      space.devices |= set_of(*device);
  }
  if (space.devices == 0 && !space.has_host) return problem.set("no device is listed; name one");
  return space;
}

int resource_count(const Selection& selection, const AskedTraits& asked) {
  if (selection.scratch_pool) return 1;
  const MemoryKind& kind = selection.traits.kind;
  const bool migrates = kind.space == Space::kUnified && !kind.pinned;
  const std::optional<ChosenSpace>& space = asked.devices.space;
  const int gpus = !migrates ? 0 : space ? std::popcount(space->devices) : device::usm_count();
  return gpus + numa::storage_resource_count(kind.placement.memory_class);
}

}  // namespace ompmem::openmp
