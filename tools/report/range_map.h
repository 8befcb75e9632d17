#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace ompmem::tools {

// From an address to the value of the latest range that holds it, in logarithmic time.
template <class Value>
class RangeMap {
 public:
  void cover(uint64_t begin, uint64_t end, const Value& value) {
    if (begin >= end) return;
    const auto last = from_.insert_or_assign(end, at(end)).first;
    from_.erase(from_.lower_bound(begin), last);
    from_.emplace_hint(last, begin, value);
  }

  std::optional<Value> at(uint64_t address) const {
    const auto after = from_.upper_bound(address);
    return after == from_.begin() ? std::nullopt : std::prev(after)->second;
  }

 private:
  std::map<uint64_t, std::optional<Value>> from_;  // Each holds up to the next.
};

}  // namespace ompmem::tools
