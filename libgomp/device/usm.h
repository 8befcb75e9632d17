// Unified shared memory from the plugin that serves an OpenMP device.
#pragma once

#include <cstddef>

#include "libgomp/device/table.h"

namespace ompmem::device {

// OpenMP's devices are libgomp's. In a process without libgomp they are those of the plugins.
int usm_count();
inline bool any_has_usm() { return usm_count() != 0; }

// The calling task's default device, or OMPMEM_HOST.
int usm_default();

UsmSource usm_source(int device);

// Null on failure.
void* gomp_usm_alloc(int device, size_t size);

// Advises the driver to keep the pages on that device, or on the host. It may not listen.
void gomp_usm_prefer(int device, void* memory, size_t size, bool on_host);

// False if the driver refused, and the memory is still ours.
bool gomp_usm_free(int device, void* memory);

}  // namespace ompmem::device
