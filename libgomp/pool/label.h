#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace ompmem::pool {

// What the pool's user wants remembered about a block.
class Label {
 public:
  static constexpr unsigned kOwnerBits = 40;
  static constexpr uint64_t kOwnerMask = (uint64_t{1} << kOwnerBits) - 1;

  constexpr Label() = default;
  constexpr Label(uint64_t owner, size_t alignment)
      : bits_(owner | uint64_t(std::countr_zero(alignment)) << kOwnerBits) {}

  // Slack is the usable size less the requested one, and under 256 KiB.
  constexpr Label with_slack(size_t slack) const { return Label(bits_ | slack << kSlackShift); }

  constexpr Label without_slack() const { return Label(owner(), alignment()); }

  constexpr uint64_t owner() const { return bits_ & kOwnerMask; }
  // An owner is a record, and the generation of its use: 0 if the record is never reused.
  static constexpr unsigned kRecordBits = 24;
  constexpr uint32_t record() const { return bits_ & ((1 << kRecordBits) - 1); }
  constexpr uint16_t generation() const { return bits_ >> kRecordBits; }
  constexpr size_t alignment() const { return size_t{1} << (bits_ >> kOwnerBits & 63); }
  constexpr size_t slack() const { return bits_ >> kSlackShift; }

  bool operator==(const Label&) const = default;

 private:
  static constexpr unsigned kSlackShift = kOwnerBits + 6;
  explicit constexpr Label(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

}  // namespace ompmem::pool
