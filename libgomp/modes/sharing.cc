#include "libgomp/modes/sharing.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "libgomp/device/table.h"
#include "libgomp/heaps/pool.h"
#include "libgomp/modes/requirement.h"
#include "libgomp/modes/segments.h"
#include "libgomp/modes/steady_pins.h"
#include "libgomp/offload/hooks.h"
#include "libgomp/offload/progress.h"
#include "libgomp/os/stacks.h"
#include "libgomp/pins/pinning.h"
#include "libgomp/pointers/query.h"
#include "libgomp/support/buffer.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/last_error.h"
#include "libgomp/support/loaded_objects.h"
#include "libgomp/support/shelter.h"
#include "libgomp/support/thread_stack.h"
#include "libgomp/target.h"

namespace ompmem::modes::sharing {
namespace {

using pins::Interval;

struct Shared {
  Interval range;
  const void* owner;  // The thread or the object whose end it must not outlive, if any.
};

// These change under NoCopies. A new epoch makes every thread look again.
constinit Buffer<Shared> shared;
constinit Buffer<const void*> modules;  // Those with an offload image.
constinit std::atomic<char*> main_stack_begin{nullptr};
constinit std::atomic<unsigned> epoch{1};
constinit std::atomic<bool> has_shared{false};

// Regions share it, and a fork takes it alone.
constinit pthread_rwlock_t regions_lock = kFreeLock;

struct Thread {
  unsigned regions;
  bool holds_fork_lock;
  unsigned epoch;  // Of the rest: what it has found to be shared.
  uintptr_t lowest_frame;
  Interval code[4];  // Of the latest objects.
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Thread own{};

Interval interval_of(std::span<char> bytes) {
  return {address_of(bytes.data()), address_of(bytes.data()) + bytes.size()};
}

ompmem_plugin_reach find_reach(int number) {
  const auto [plugin, ordinal] = device::plugin_of(number);
  const DriverScope scope;
  const ompmem_plugin_reach reach =
      plugin && plugin->host_reach ? plugin->host_reach(ordinal) : OMPMEM_PLUGIN_REACHES_NOTHING;
  // Only the hooks can split a copy at a pin's edge.
  const bool can_pin = offload::has_wrapped_hooks() && plugin &&
                       page_locker_for({plugin, ordinal}, number).plugin == plugin;
  return can_pin || reach == OMPMEM_PLUGIN_REACHES_ALL ? reach : OMPMEM_PLUGIN_REACHES_NOTHING;
}

ompmem_plugin_reach reach_of(int number) {
  return device::table[number].reach.get(find_reach, number);
}

// A failure leaves the range pinned, and the driver's error is of no use to the program.
void unshare_if(auto is_ended) {
  const KeepLastError keep;
  shared.erase_if([&](const Shared& it) { return is_ended(it) && (pins::unpin(it.range), true); });
}

// Pins what lies before the first part that is shared already, since stacks grow downwards.
bool share(Interval range, const void* owner = nullptr) {
  const NoCopies alone;
  for (const Shared& it : shared)
    if (it.range.overlaps(range)) range.end = it.range.begin;
  if (range.empty()) return true;
  if (!shared.reserve(shared.size() + 1)) return fail_for_metadata(), false;
  has_shared = true;
  Failure failure = pins::pin(range, nullptr);
  if (failure.is_shortage()) {
    heaps::Pool::trim_like({.pinned = true});  // Others might call libgomp.
    failure = pins::pin(range, nullptr);
  }
  return !failure && shared.append({range, owner});
}

bool share_main_stack() {
  char* const known = main_stack_begin;
  const std::span<char> stack = os::main_stack(known);
  if (stack.data() == known) return true;
  if (!share(interval_of(stack))) return false;
  main_stack_begin = stack.data();
  return true;
}

bool share_own_stack(uintptr_t from) {
  static constinit pthread_key_t key;
  static constinit Once once;
  once.run([] {
    pthread_key_create(&key, [](void* thread) {
      const NoCopies alone;
      unshare_if([=](const Shared& it) { return it.owner == thread; });
      own.epoch = 0;
    });
  });
  if (pthread_setspecific(key, &own) != 0) return fail_for_metadata(), false;
  const Interval stack = interval_of(own_stack());
  return share(Interval{from, stack.end}.pages().within(stack), &own);
}

bool has_seen_end(const dl_phdr_info& object) {
  const SteadyPins steady;
  return object.dlpi_phdr &&
         (*object.dlpi_name == '\0' || std::ranges::count(modules, object.dlpi_phdr) != 0);
}

bool share_segments(const dl_phdr_info& object, auto is_wanted) {
  bool is_done = true;
  for_each_segment(object, [&](Interval range, Segment segment) {
    if (is_wanted(range, segment))
      is_done &= share(range, object.dlpi_phdr) || segment == Segment::kCode;
  });
  return is_done;
}

// Not every GPU can have read-only memory, and few regions follow a pointer to any.
bool share_data(const dl_phdr_info& object) {
  if (!has_seen_end(object)) return true;
  share_segments(object, [](Interval, Segment it) { return it == Segment::kConstants; });
  return share_segments(object, [](Interval, Segment it) { return it == Segment::kVariables; });
}

}  // namespace

bool applies_to(int device) {
  return keeps_host_pointers() && !offload::requires_shared_memory() && !plugins::were_dropped() &&
         reach_of(device) != OMPMEM_PLUGIN_REACHES_NOTHING;
}

bool reaches(int device, const void* address, bool& has_failed) {
  has_failed = false;
  if (reach_of(device) == OMPMEM_PLUGIN_REACHES_ALL) return true;
  const uintptr_t at = address_of(address);
  if (pointers::kind_of(address) != OMPMEM_KIND_PAGEABLE) return true;
  if (interval_of(own_stack()).holds(at))
    return !(has_failed = !share_own_stack(std::min(at, address_of(__builtin_frame_address(0)))));
  if (interval_of(os::main_stack(main_stack_begin)).holds(at))
    return !(has_failed = !share_main_stack());
  const dl_phdr_info object = object_at(address);
  if (!object.dlpi_phdr) return false;
  // No pin may outlive its pages.
  if (const DriverScope scope; !has_seen_end(object))
    sheltered([&] { dlopen(object.dlpi_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE); });
  has_failed = !share_segments(object, [=](Interval range, Segment) { return range.holds(at); });
  return !has_failed;
}

bool share_surroundings(int device, const void* code) {
  if (reach_of(device) == OMPMEM_PLUGIN_REACHES_ALL) return true;
  if (const unsigned now = epoch; own.epoch != now) {
    if (!share_data(object_at(reinterpret_cast<void*>(getauxval(AT_PHDR))))) return false;
    own.epoch = now;
    own.lowest_frame = UINTPTR_MAX;
    std::ranges::fill(own.code, Interval{});
  }
  if (std::ranges::none_of(own.code, [=](Interval it) { return it.holds(address_of(code)); })) {
    const dl_phdr_info object = object_at(code);
    if (!share_data(object)) return false;
    for_each_segment(object, [=](Interval range, Segment) {
      if (!range.holds(address_of(code))) return;
      std::shift_right(own.code, std::end(own.code), 1);
      own.code[0] = range;
    });
  }
  // Other threads see the main one's variables in a parallel region.
  const uintptr_t frame = address_of(__builtin_frame_address(0));
  const bool is_other = interval_of(own_stack()).holds(frame);
  if ((is_other || frame < own.lowest_frame) && !share_main_stack()) return false;
  if (is_other && frame < own.lowest_frame && !share_own_stack(frame)) return false;
  own.lowest_frame = std::min(own.lowest_frame, frame);
  return true;
}

void add_module(const void* address) {
  if (!is_unified()) return;
  const void* const module = object_at(address).dlpi_phdr;
  const NoCopies alone;
  (void)modules.append(module);
}

void remove_module(const void* address) {
  if (!is_unified()) return;
  const dl_phdr_info object = object_at(address);
  // The executable's destructors may still run regions.
  if (!object.dlpi_phdr || *object.dlpi_name == '\0') return;
  const NoCopies alone;
  modules.erase_if([&](const void* it) { return it == object.dlpi_phdr; });
  unshare_if([&](const Shared& it) { return it.owner == object.dlpi_phdr; });
  ++epoch;
}

Region::Region() {
  if (own.regions++ == 0) pthread_rwlock_rdlock(&regions_lock);
}

Region::~Region() {
  if (--own.regions == 0) pthread_rwlock_unlock(&regions_lock);
}

void unshare_for_fork() {
  if (!has_shared || Hold::any()) return;
  // A region that the host runs may fork.
  if ((own.holds_fork_lock = own.regions == 0)) pthread_rwlock_wrlock(&regions_lock);
  const NoCopies alone;
  unshare_if([](const Shared&) { return true; });
  main_stack_begin = nullptr;
  ++epoch;
}

void on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kUnlock && std::exchange(own.holds_fork_lock, false))
    pthread_rwlock_unlock(&regions_lock);
  if (phase != ForkPhase::kRepair) return;
  shared.clear();
  regions_lock = kFreeLock;
  if (own.regions != 0) pthread_rwlock_rdlock(&regions_lock);
}

}  // namespace ompmem::modes::sharing
