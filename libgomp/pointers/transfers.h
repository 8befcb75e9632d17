// Copies between any kinds of memory.
#pragma once

#include <ompmem.h>

#include "libgomp/support/handle_table.h"

namespace ompmem::pointers {

// Given a place for a handle, it may leave the copy under way and store one there.
ompmem_status copy(void* to, const void* from, size_t size, Handle* transfer = nullptr);

ompmem_status finish_transfer(Handle transfer);

}  // namespace ompmem::pointers
