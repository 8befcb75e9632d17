// In the unified mode, a pointer to memory that is not mapped keeps the host's value, and that
// memory is opened to the device.
#pragma once

#include "libgomp/mapping/entries.h"

namespace ompmem::mapping {

// False, after a message, if the host is to run the region instead.
bool keep_host_pointers(const device::usm_ranges::Device& device, Entries& entries,
                        const void* region);

// For the use_device_ptr and use_device_addr of a data region.
void keep_used_pointers(const device::usm_ranges::Device& device, Entries& entries);

}  // namespace ompmem::mapping
