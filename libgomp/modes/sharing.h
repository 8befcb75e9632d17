// Opens stacks and static data to a GPU, at the host's addresses, by pinning them.
#pragma once

#include "libgomp/support/process.h"

namespace ompmem::modes::sharing {

// Whether pointers to the host's memory can work on the device at all.
bool applies_to(int device);

// Whether the device can use the address. If it lies in a stack or in static data, that is shared
// first. After false, the last error says why if `has_failed`.
bool reaches(int device, const void* address, bool& has_failed);

// For the requirement: the stacks that the calling thread may point into, and the static data of
// the executable and of the object that has this code. False sets the last error.
bool share_surroundings(int device, const void* code);

// A module that holds the address, while it has an offload image registered.
void add_module(const void* address);
void remove_module(const void* address);

// While one lives, a fork waits, and so what was shared stays so.
class [[nodiscard]] Region {
 public:
  Region();
  Region(const Region&) = delete;
  ~Region();
};

// As for pinnable ranges. They are shared again by the next region.
void unshare_for_fork();
void on_fork(ForkPhase phase);

}  // namespace ompmem::modes::sharing
