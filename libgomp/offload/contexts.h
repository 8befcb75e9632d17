// One context for each GPU: libgomp's plugin is made to open a device in that of ompmem's plugin.
#pragma once

#include "libgomp/offload/their_plugin.h"
#include "libgomp/plugins/plugins.h"

namespace ompmem::offload {

// Each stands before the hook of its name.
int get_num_devices(TheirPlugin& theirs, unsigned requirements);
bool init_device(TheirPlugin& theirs, int ordinal);
bool fini_device(TheirPlugin& theirs, int ordinal);
bool unload_image(TheirPlugin& theirs, int ordinal, unsigned version, const void* image);
bool openacc_async_destruct(TheirPlugin& theirs, void* queue);

// A reset of the shared context destroys what libgomp has there. Its own context would have
// survived, so libgomp must not find out: it ends the program when it cannot give something back.
bool has_lost_everything(const TheirPlugin& theirs, int ordinal);

// Whether libgomp's kernels reach our plugin's device memory. For a device that libgomp has not
// opened: whether they would, if the calling thread made it do that now.
bool shares_context(PluginDevice device);

}  // namespace ompmem::offload
