// Where a test's decisions come from: a seed, or a fuzzer's bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ompmem::stress {

class Choices {
 public:
  explicit constexpr Choices(uint64_t seed) : state_(seed) {}
  explicit Choices(std::span<const uint8_t> script) : scripted_(true), script_(script) {}

  bool exhausted() const { return scripted_ && script_.empty(); }

  // SplitMix64. It takes nothing from a script.
  uint64_t noise() {
    uint64_t value = state_ += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
  }

  // `bound` is at most 2^32.
  size_t below(size_t bound) {
    if (!scripted_) return (noise() >> 32) * bound >> 32;
    size_t value = 0;
    for (size_t range = 1; range < bound && !script_.empty(); range <<= 8) {
      value = value << 8 | script_.front();
      script_ = script_.subspan(1);
    }
    return value % bound;
  }

  bool one_in(size_t count) { return below(count) == count - 1; }

  template <class Item, size_t kCount>
  Item among(const Item (&items)[kCount]) {
    return items[below(kCount)];
  }

 private:
  uint64_t state_ = 0;
  bool scripted_ = false;
  std::span<const uint8_t> script_;
};

}  // namespace ompmem::stress
