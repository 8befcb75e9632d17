// Why a request for the backend's memory was not met.
#pragma once

#include <ompmem.h>

#include "libgomp/linux/allocator.h"

namespace ompmem::linux {

// As the calling thread's last error.
ompmem_status describe_refusal(Kind kind, size_t size);

// As the one line per process for pinned memory, and the one for unified shared memory. Ordinary
// memory fails in silence.
void explain_refusal(Kind kind, size_t size);
void explain_full_pool(Kind kind, size_t size, size_t pool_size);

}  // namespace ompmem::linux
