// Pointers in USM that are attached to data outside it.
//
// The host and the device see the same slot but need different values in it. So it holds the
// device's only while a target region runs on that device, and the host's at all other times.
#pragma once

#include <span>

#include "libgomp/mapping/entries.h"

namespace ompmem::mapping {

// For a data construct. Each attachment lasts until it is detached, its data unmapped or its slot
// changed. Fortran and `target data` give no detach entry.
void remember_attachments(const device::usm_ranges::Device& device,
                          std::span<const Attachment> attachments);

void end_attachments(const device::usm_ranges::Device& device, std::span<void** const> slots);

bool has_attachments(const device::usm_ranges::Device& device);

// Ends the program if a running region has put a device's address in one of these slots: the
// construct's own entries were then computed from that address.
void require_host_values(std::span<const Attachment> attachments);

// Gives the device its values, for the remembered attachments and for the region's own, whose data
// must be mapped by now.
class [[nodiscard]] DeviceValues {
 public:
  DeviceValues(const device::usm_ranges::Device& device, std::span<const Attachment> own);
  DeviceValues(const DeviceValues&) = delete;
  ~DeviceValues();

 private:
  const device::usm_ranges::Device& device_;
  ScopedBuffer<void**> slots_;
};

void forget_attachments_in_child();

}  // namespace ompmem::mapping
