// Why a request for the backend's memory was not met.
#pragma once

#include <ompmem.h>

#include "libgomp/linux/allocator.h"

namespace ompmem::linux {

// As the calling thread's last error, unless it is that already.
Failure describe_refusal(MemoryKind kind, size_t size, Failure failure);

// As the one line per process for pinned memory, and the one for unified shared memory. Ordinary
// memory fails in silence.
void explain_refusal(MemoryKind kind, size_t size, Failure failure, size_t pool_size);

}  // namespace ompmem::linux
