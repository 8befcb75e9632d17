// The one line per process that says why a request for pinned memory was not met, and the one for
// unified shared memory. Ordinary memory fails in silence.
#pragma once

#include "libgomp/linux/allocator.h"

namespace ompmem::backend {

void explain_refusal(Kind kind, size_t size);
void explain_full_pool(Kind kind, size_t size, size_t pool_size);

}  // namespace ompmem::backend
