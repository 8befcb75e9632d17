// The devices of ompmem.h: libgomp's where it has any, and otherwise those of the plugins.
#pragma once

#include <optional>

#include "libgomp/plugins/plugins.h"

namespace ompmem::device {

int gpu_count();

// A GPU's number or OMPMEM_HOST, of `count` GPUs. Nothing, with the thread's error set, if the
// number means neither.
std::optional<int> resolve(int number, int count = gpu_count());

// Who serves a GPU, if any plugin does.
PluginDevice plugin_of(int number);

// The number of a plugin's device; OMPMEM_HOST if it has none.
int number_of(PluginDevice device);

// Asking libgomp what a device holds would open it, so we remember where data was ever mapped.
void note_mapping_on(int number);
bool is_mapped_on(int number, const void* address);

}  // namespace ompmem::device
