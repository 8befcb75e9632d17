// What the trace is told of libgomp's device memory and copies. All of it is for when it is on.
#pragma once

#include "libgomp/offload/memory.h"
#include "libgomp/tracing/format.h"

namespace ompmem::modes::traced {

// Through libgomp's plugin.
void* allocate(const offload::OpenDevice& device, size_t size);
bool free(const offload::OpenDevice& device, void* memory);

// One piece of a copy, which is about to be made.
void note_copy(const offload::Copy& copy, char* host, size_t size,
               tracing::format::Obstacle obstacle);

}  // namespace ompmem::modes::traced
