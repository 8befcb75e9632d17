// What each simulated driver defines for the machinery that all of them share.

#ifndef OMPMEM_TESTSUITE_DRIVERS_COMMON_VENDOR_H
#define OMPMEM_TESTSUITE_DRIVERS_COMMON_VENDOR_H

#include <span>
#include <string_view>

#include "testsuite/drivers/sim.h"

namespace sim::vendor {

// Every call that the driver exports, without version suffixes.
std::span<const std::string_view> call_names();

// The environment variable that hides and reorders devices.
const char* visible_devices_variable();

// Both are called with the state locked.  The first leaves physical_number to its caller.
sim_device context_history(int ordinal);
sim_context current_context();

}  // namespace sim::vendor

#endif
