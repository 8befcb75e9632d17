#include "libgomp/pins/table.h"

namespace ompmem::pins::table {
namespace {

constinit AddressIndex by_address;  // An entry's owner is its Pin.

Interval range_of(const AddressIndex::Entry& entry) {
  return {address_of(entry.begin), address_of(entry.end)};
}

// Of the pins that begin before the range ends, the one that reaches furthest.
Interval furthest_in(Interval range) {
  return range_of(by_address.furthest_from(range.base() + range.size() - 1));
}

}  // namespace

std::optional<ompmem_range> find(const void* address) {
  const AddressIndex::Found pin = by_address.furthest_from(address);
  return pin && address < pin.end ? std::optional(ompmem_range{pin.begin, pin.size()})
                                  : std::nullopt;
}

Pin* entry(Interval range) {
  const AddressIndex::Found pin = by_address.first_from(range.base(), range.base() + range.size());
  return range_of(pin) == range ? static_cast<Pin*>(pin.original) : nullptr;
}

Interval first_untouched(Interval pages) {
  while (!pages.empty()) {
    const Interval touched = furthest_in({pages.begin, pages.begin + system_page_size()}).pages();
    if (touched.end <= pages.begin) {
      const AddressIndex::Found next = by_address.first_from(pages.base(), pages.base());
      return next ? pages.within({0, range_of(next).pages().begin}) : pages;
    }
    pages.begin = touched.end;
  }
  return {};
}

bool needs(Interval range) {
  const Interval pages = range.pages();
  const auto leans = [](const AddressIndex::Entry& it) {
    return static_cast<const Pin*>(it.owner)->leans_on_neighbours;
  };
  return furthest_in(range).overlaps(range) ||
         by_address.find_overlap(pages.base(), pages.base() + pages.size() - 1, leans);
}

void add(Pin& pin) {
  pin.owner = &pin;
  by_address.insert(pin);
}

void remove(Pin& pin) { by_address.erase(pin); }

void forget_in_child() { by_address.clear(); }

}  // namespace ompmem::pins::table
