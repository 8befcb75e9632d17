#include "libgomp/pins/table.h"

namespace ompmem::pins::table {
namespace {

constinit List<Pin> listed;
constinit AddressIndex by_address;

}  // namespace

std::optional<ompmem_range> find(const void* address) {
  AddressIndex::Entry best{};
  by_address.find(address, [&](const AddressIndex::Entry& it) {
    if (it.end != best.end ? it.end > best.end : it.begin < best.begin) best = it;
    return false;
  });
  return best.end ? std::optional(ompmem_range{best.begin, best.size()}) : std::nullopt;
}

const List<Pin>& all() { return listed; }

Pin* entry(Interval range) {
  const auto is_it = [&](const AddressIndex::Entry& it) {
    return it.begin == range.base() && it.size() == range.size();
  };
  return static_cast<Pin*>(by_address.find(range.base(), is_it).original);
}

void add(Pin& pin) {
  listed.push_back(&pin);
  by_address.insert(pin);
}

void remove(Pin& pin) {
  listed.remove(&pin);
  by_address.erase(pin);
}

void forget_in_child() {
  listed = {};
  by_address.clear();
}

}  // namespace ompmem::pins::table
