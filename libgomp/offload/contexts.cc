#include "libgomp/offload/contexts.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "libgomp/offload/hooks.h"
#include "libgomp/offload/memory.h"
#include "libgomp/offload/progress.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/message.h"

namespace ompmem::offload {
namespace {

uint64_t bit_of(int ordinal) { return ordinal < 64 ? uint64_t{1} << ordinal : 0; }

bool can_share_contexts(const Plugin& ours) {
  return ours.can_share_context && ours.share_context && ours.shared_context_was_reset &&
         ours.unshare_context;
}

// Null if no plugin of ours can share that device's context, as in a forked child.
const Plugin* sharer_of(const TheirPlugin& theirs, int ordinal) {
  if (!theirs.has_contexts || bit_of(ordinal) == 0) return nullptr;
  const Plugin* ours = plugins::loaded().find({theirs.type, ordinal, theirs.device_count}).plugin;
  return ours && can_share_contexts(*ours) ? ours : nullptr;
}

}  // namespace

bool has_lost_everything(const TheirPlugin& theirs, int ordinal) {
  if ((theirs.shared & bit_of(ordinal)) == 0) return false;
  const DriverScope scope;
  const Plugin* ours = sharer_of(theirs, ordinal);
  return !ours || ours->shared_context_was_reset(ordinal);
}

int get_num_devices(TheirPlugin& theirs, unsigned requirements) {
  const DriverScope scope;
  note_counting();
  if (!theirs.has_contexts) requirements |= hidden_requirements();
  const int count = theirs.device_count = theirs.get_num_devices(requirements);
  // libgomp numbers the devices in the order of the first calls. OpenACC's routines ask again.
  static constinit int counted = 0;
  if (theirs.first_number < 0)
    theirs.first_number = std::exchange(counted, counted + std::max(count, 0));
  // Now, since the other hooks run under a device's lock. A thread that is loading a module takes
  // that while it holds the loader's.
  if (count > 0 && theirs.has_contexts) plugins::loaded();
  return count;
}

bool init_device(TheirPlugin& theirs, int ordinal) {
  const DriverScope scope;
  const Plugin* ours = sharer_of(theirs, ordinal);
  const bool is_shared = ours && ours->share_context(ordinal);
  if (ours)
    trace("libgomp opens %s device %d in %s context", ours->name, ordinal,
          is_shared ? "the shared" : "another");
  if (!theirs.init_device(ordinal)) {
    if (is_shared) ours->unshare_context(ordinal);
    return false;
  }
  if (is_shared) theirs.sharer = ours, theirs.shared |= bit_of(ordinal);
  theirs.open |= bit_of(ordinal);
  return true;
}

bool fini_device(TheirPlugin& theirs, int ordinal) {
  const DriverScope scope;
  note_closing(theirs, ordinal);
  if (!has_lost_everything(theirs, ordinal) && !theirs.fini_device(ordinal)) return false;
  theirs.open &= ~bit_of(ordinal);
  if ((theirs.shared.fetch_and(~bit_of(ordinal)) & bit_of(ordinal)) != 0)
    if (const Plugin* ours = sharer_of(theirs, ordinal)) ours->unshare_context(ordinal);
  return true;
}

bool unload_image(TheirPlugin& theirs, int ordinal, unsigned version, const void* image) {
  return has_lost_everything(theirs, ordinal) || theirs.unload_image(ordinal, version, image);
}

// A queue does not tell its device.
bool openacc_async_destruct(TheirPlugin& theirs, void* queue) {
  for (uint64_t rest = theirs.shared; rest != 0; rest &= rest - 1)
    if (has_lost_everything(theirs, std::countr_zero(rest))) return true;
  return theirs.openacc_async_destruct(queue);
}

bool shares_context(PluginDevice device) {
  for (const TheirPlugin& theirs : their_plugins) {
    if (!device.plugin || !device.plugin->get_type || device.plugin->get_type() != theirs.type)
      continue;
    if (!theirs.has_contexts) return true;
    const uint64_t bit = bit_of(device.ordinal);
    if (theirs.open & bit) return (theirs.shared & bit) != 0;
    const DriverScope scope;
    return (theirs.init_device || will_wrap_hooks()) && can_share_contexts(*device.plugin) &&
           device.plugin->can_share_context(device.ordinal);
  }
  return false;
}

}  // namespace ompmem::offload
