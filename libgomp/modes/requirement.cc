#include "libgomp/modes/requirement.h"

#include <cstring>

#include "libgomp/device/table.h"
#include "libgomp/device/usm.h"
#include "libgomp/heaps/blocks.h"
#include "libgomp/modes/segments.h"
#include "libgomp/offload/hooks.h"
#include "libgomp/offload/progress.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/loaded_objects.h"
#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"

namespace ompmem::modes {
namespace {

constinit std::atomic<bool> is_in_mode{false};
constinit std::atomic<bool> is_flagged{false};
constinit std::atomic<Requirement> known{Requirement::kAbsent};
constinit std::atomic<bool> has_newer_image{false};
constinit std::atomic<bool> has_variables{false};

// An image starts with the requirements, and has a few more words that only its plugin knows.
struct ImageCopy {
  uintptr_t words[16];
  const void* original;
  ImageCopy* next;
};
constinit ImageCopy* copies = nullptr;  // Guarded by the loader's lock.

bool can_meet_requirement() {
  if (!offload::will_wrap_hooks() && !offload::has_wrapped_hooks()) return false;
  const DriverScope scope;
  bool has_gpu = false, all_reach_everything = true;
  for (int number = device::usm_count(); number-- > 0;) {
    const auto [plugin, ordinal] = device::plugin_of(number);
    if (!plugin || !plugin->host_reach) continue;
    const ompmem_plugin_reach reach = plugin->host_reach(ordinal);
    if (reach == OMPMEM_PLUGIN_REACHES_NOTHING ||
        (plugin->can_share && !plugin->can_share(ordinal))) {
      report_notice(
          "`requires unified_shared_memory` cannot be met: device %d has no managed memory, or "
          "other addresses for pinned memory than the host; hide it with CUDA_VISIBLE_DEVICES",
          number);
      return false;
    }
    has_gpu = true;
    all_reach_everything &= reach == OMPMEM_PLUGIN_REACHES_ALL;
  }
  return has_gpu && !(all_reach_everything && runtimes::libgomp()->grants_shared_memory);
}

// All images must agree, so the first one decides.
bool hides_requirement() {
  static constinit std::optional<bool> decision;
  if (!decision) decision = is_in_mode && can_meet_requirement();
  return *decision;
}

const void* without_requirement(const void* image) {
  ImageCopy* const copy = metadata::create_zeroed<ImageCopy>();
  if (!copy) exit_with("out of memory while an offload image is registered");
  for_each_segment(object_at(image), [=](pins::Interval range, Segment) {
    if (range.holds(address_of(image)))
      memcpy(copy->words, image, std::min(sizeof copy->words, range.end - address_of(image)));
  });
  copy->words[0] &= ~uintptr_t{offload::kUnifiedSharedMemory};
  copy->original = image;
  copy->next = std::exchange(copies, copy);
  return copy->words;
}

}  // namespace

void note_flag() { is_flagged = true; }

void unify() {
  is_in_mode = true;
  if (settings().requires_usm) known = Requirement::kPresent;
}

bool is_unified() { return is_in_mode.load(std::memory_order_relaxed); }

const void* image_to_register(unsigned version, const void* host_table, const void* image) {
  // The table has the bounds of the functions, and then of the variables.
  const auto* const bounds = static_cast<void* const*>(host_table);
  if (bounds[2] != bounds[3]) has_variables = true;
  const std::optional<unsigned> mask = offload::requirements_of(version, image);
  if (mask) has_newer_image = true;
  if (!mask && is_flagged && known == Requirement::kAbsent) known = Requirement::kUnknown;
  if ((mask.value_or(0) & (offload::kUnifiedSharedMemory | offload::kReverseOffload |
                           offload::kSelfMaps)) != offload::kUnifiedSharedMemory ||
      !hides_requirement())
    return image;
  trace("ompmem meets `requires unified_shared_memory` in libgomp's place");
  offload::note_hidden_requirement();
  known = Requirement::kPresent;
  return without_requirement(image);
}

// The copy stays, as libgomp need not forget an image that it is told of during exit.
const void* image_to_unregister(const void* image) {
  for (ImageCopy* copy = copies; copy; copy = copy->next)
    if (copy->original == image) return copy->original = nullptr, copy->words;
  return image;
}

Requirement requirement() { return known.load(std::memory_order_relaxed); }

bool keeps_host_pointers() {
  return is_unified() && (has_newer_image || requirement() != Requirement::kAbsent);
}

bool has_device_variables() { return has_variables; }

void* allocate_shared(int device, size_t size, const void* caller) {
  heaps::Pool* pool = heaps::Pool::shared({Space::kUnified, false, device});
  // As the driver aligns its own.
  return pool && size != 0 ? heaps::allocate(*pool, {size, 256, false, caller}).block : nullptr;
}

bool free_shared(void* block, const void* caller) {
  const heaps::LiveBlock live = heaps::locate(block);
  if (!live.pool || live.pool->kind().space != Space::kUnified) return false;
  if (live.address == block && heaps::is_live(live, true))
    heaps::release(live, caller);
  else
    report_error("%p is no live block; give omp_target_free what omp_target_alloc gave, once",
                 block);
  return true;
}

}  // namespace ompmem::modes
