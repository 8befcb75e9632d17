// The device memory behind libgomp's maps and omp_target_alloc, from a fenced pool for each GPU.
#pragma once

#include <optional>

#include "libgomp/offload/memory.h"

namespace ompmem::modes::device_pool {

void use_by_default();

// Null and nothing leave the request to libgomp's plugin.
void* allocate(const offload::OpenDevice& device, size_t size);
std::optional<bool> free(const offload::OpenDevice& device, void* memory);

// Before a kernel's launch.
void make_room(const offload::OpenDevice& device);
void close(const offload::OpenDevice& device);

// Before all heaps are trimmed.
void free_spares();

}  // namespace ompmem::modes::device_pool
