// Pinning in place through a driver. A registration covers exactly the bytes that were not pinned
// yet, since CUDA refuses a copy that is partly inside one, and it cannot shrink.
#pragma once

#include "libgomp/pins/held_ranges.h"
#include "libgomp/plugins/plugins.h"

namespace ompmem::pins {

// How far the range goes before one of our registrations begins or ends. Drivers refuse a copy that
// goes further. Any thread may ask.
size_t uniform_size(const char* begin, size_t size);
void forget_registrations_in_child();

class Registrations {
 public:
  Registrations(HeldRanges& held, const Plugin& plugin, int device)
      : held_(held), plugin_(plugin), device_(device) {}

  // Registers what the driver has not pinned of the range. After a failure, call release().
  Failure acquire(Interval range);

  // Whether acquire() left bytes to the registration of a neighbour on the same page.
  bool leans_on_neighbours() const { return leans_; }

  // Of a pinned range, which must be in one piece for the device too.
  Failure find_device_address(Interval range, void*& address) const;

  // Ends our registrations on the range's pages that no pin needs.
  Failure release(Interval range);

 private:
  Failure find_foreign(uintptr_t address, Interval& foreign) const;
  Failure cut_at_foreign(Interval& gap, size_t stride) const;
  Failure try_register(Interval range, bool& is_taken);
  Failure register_front(Interval& gap);

  HeldRanges& held_;
  const Plugin& plugin_;
  int device_;
  bool leans_ = false;
};

}  // namespace ompmem::pins
