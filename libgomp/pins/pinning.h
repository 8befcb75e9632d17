// Pins the program's own buffers where they are, with whatever pins this process's memory.
#pragma once

#include "libgomp/pins/interval.h"
#include "libgomp/support/failure.h"

namespace ompmem::pins {

// The range is not empty, and its pages do not wrap around. `device_address` may be null.
Failure pin(Interval range, void** device_address);
ompmem_status unpin(Interval range);

void forget_in_child();

}  // namespace ompmem::pins
