// What an address is, and whose.
#pragma once

#include "libgomp/plugins/plugins.h"

namespace ompmem::pointers {

// Memory that only a driver knows sets `owner`, even if its GPU has no number. The ordinal is -1
// where the driver names no GPU.
ompmem_status describe(const void* address, ompmem_pointer_info& info,
                       PluginDevice* owner = nullptr);

// Only the kind, which never needs a call of libgomp.
ompmem_kind kind_of(const void* address);

}  // namespace ompmem::pointers
