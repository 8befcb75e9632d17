// Pinning in place with mlock, which does not stack: one munlock undoes everybody's locks.
#pragma once

#include "libgomp/pins/held_ranges.h"

namespace ompmem::pins::page_locks {

// Locks the range's pages that nobody has locked. After a failure, call release().
Failure acquire(HeldRanges& held, Interval range);

// Unlocks the range's pages that we locked and that no pin touches.
Failure release(HeldRanges& held, Interval range);

}  // namespace ompmem::pins::page_locks
