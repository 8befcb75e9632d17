// Device routines for a libgomp that lacks them, made of those that it has. ompmem exports their
// names in any case, so a program that probes for one finds it.
#pragma once

#include "libgomp/runtimes/runtimes.h"

namespace ompmem::mapping {

// Only the routines that came after GCC 12 are set.
extern const runtimes::DeviceRoutines kStandIns;

}  // namespace ompmem::mapping
