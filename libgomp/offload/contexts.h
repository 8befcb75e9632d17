// One context for each GPU: libgomp's plugin is made to open a device in that of ompmem's plugin.
#pragma once

#include "libgomp/offload/their_plugin.h"
#include "libgomp/plugins.h"

namespace ompmem::offload {

// In place of their init_device and fini_device.
bool open_device(TheirPlugin& theirs, int ordinal);
bool close_device(TheirPlugin& theirs, int ordinal);

// False until libgomp has opened the device.
bool shares_context(PluginDevice device);

}  // namespace ompmem::offload
