#include "libgomp/offload/contexts.h"

#include "libgomp/support/driver_scope.h"
#include "libgomp/support/message.h"

namespace ompmem::offload {
namespace {

uint64_t bit_of(int ordinal) { return ordinal < 64 ? uint64_t{1} << ordinal : 0; }

// Null if no plugin of ours can share that device's context.
const Plugin* sharer_of(const TheirPlugin& theirs, int ordinal) {
  const Plugin* ours = bit_of(ordinal) ? plugins().find(theirs.type, ordinal).plugin : nullptr;
  return ours && ours->open_shared && ours->close_shared ? ours : nullptr;
}

}  // namespace

bool open_device(TheirPlugin& theirs, int ordinal) {
  const DriverScope scope;
  const Plugin* ours = sharer_of(theirs, ordinal);
  if (!ours) return theirs.init_device(ordinal);
  bool is_shared = false;
  const bool is_open = ours->open_shared(ordinal, theirs.init_device, &is_shared);
  trace("libgomp opens %s device %d in %s context", ours->name, ordinal,
        is_shared ? "the shared" : "another");
  if (is_shared)
    theirs.sharing_context |= bit_of(ordinal);
  else
    theirs.sharing_context &= ~bit_of(ordinal);
  return is_open;
}

bool close_device(TheirPlugin& theirs, int ordinal) {
  const DriverScope scope;
  if ((theirs.sharing_context & bit_of(ordinal)) == 0) return theirs.fini_device(ordinal);
  // A forked child has no driver, and nothing in it to close.
  const Plugin* ours = sharer_of(theirs, ordinal);
  return !ours || ours->close_shared(ordinal, theirs.fini_device);
}

bool shares_context(PluginDevice device) {
  if (!device.plugin || !device.plugin->get_type) return false;
  for (const TheirPlugin& theirs : their_plugins)
    if (theirs.type == device.plugin->get_type())
      return (theirs.sharing_context & bit_of(device.ordinal)) != 0;
  return false;
}

}  // namespace ompmem::offload
