// What a placement means on this machine.
#pragma once

#include "libgomp/support/memory_kind.h"

namespace ompmem::numa {

// What the calling thread gets on this machine: Placement{} if that is nothing special. A small
// block is never divided. These three may open hwloc, so hold no lock.
Placement resolve(Placement asked, bool is_small);

// The nodes that the class has for this process, at least one. Ordinary memory stands in for a
// class that the machine lacks.
int storage_resource_count(MemoryClass memory_class);
size_t page_size_of(MemoryClass memory_class);

}  // namespace ompmem::numa
