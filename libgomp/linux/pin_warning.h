// The one line per process that says why a pinned request was not met.
#pragma once

#include <cstddef>

namespace ompmem::backend {

void warn_cannot_pin(size_t size);
void warn_pinned_pool_is_full(size_t size, size_t pool_size);

}  // namespace ompmem::backend
