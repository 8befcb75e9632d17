// One allocation of a driver's. If pinned, all of it counts against the budget until the driver
// has taken it back.
#pragma once

#include "libgomp/linux/allocator.h"

namespace ompmem::linux {

struct DriverAllocation {
  MemoryKind kind;
  size_t size = 0;
  void* memory = nullptr;
  DriverAllocation* next_abandoned = nullptr;
};

Failure driver_alloc(MemoryKind kind, size_t size, DriverAllocation*& allocation);

// False if the driver refused, and the allocation is still the caller's.
bool driver_free(DriverAllocation* allocation);

// For an allocation that nobody can use. If the driver refuses it, it is offered again with each
// later call of the two above.
void driver_abandon(DriverAllocation* allocation);

// For an allocation of the parent process, whose driver is gone.
void driver_forget(DriverAllocation* allocation);

}  // namespace ompmem::linux
