// Small blocks come in classes: 16 bytes apart up to 512, then eight to each doubling up to 64 KiB.
// The spacing is always a power of two, so the class of a size that is a multiple of some
// alignment is a multiple of that alignment too.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "libgomp/pool/provider.h"
#include "libgomp/support/bits.h"

namespace ompmem::pool {

inline constexpr size_t kMinAlignment = 16;
inline constexpr size_t kLargestSmall = 64 * kKiB;
inline constexpr unsigned kClassCount = 88;

using SizeClass = unsigned;

inline constexpr auto kClassSize = [] {
  std::array<uint32_t, kClassCount> sizes{};
  uint32_t size = 0;
  for (uint32_t& entry : sizes) entry = size += size < 512 ? 16 : std::bit_floor(size) / 8;
  return sizes;
}();
static_assert(kClassSize.back() == kLargestSmall);

inline constexpr auto kClassOfUnit = [] {
  std::array<uint8_t, kLargestSmall / kMinAlignment> classes{};
  uint8_t size_class = 0;
  for (size_t unit = 0; unit < classes.size(); ++unit) {
    if (unit * kMinAlignment >= kClassSize[size_class]) ++size_class;
    classes[unit] = size_class;
  }
  return classes;
}();

inline constexpr auto kClassInverse = [] {
  std::array<uint64_t, kClassCount> inverses{};
  for (SizeClass i = 0; i < kClassCount; ++i) inverses[i] = UINT64_MAX / kClassSize[i] + 1;
  return inverses;
}();

// Of the class's size, without a division. The product is the quotient's fraction.
constexpr bool is_multiple(uint32_t offset, SizeClass size_class) {
  return offset * kClassInverse[size_class] < kClassInverse[size_class];
}

// A labelled span has a label for every 2^shift bytes: no two blocks share one, and each page
// starts a new one.
inline constexpr auto kLabelShift = [] {
  std::array<uint8_t, kClassCount> shifts{};
  for (SizeClass i = 0; i < kClassCount; ++i)
    shifts[i] = std::min<unsigned>(std::bit_width(kClassSize[i]) - 1, kPageShift);
  return shifts;
}();

// The offset of a request's last byte, once its size is rounded up to its alignment.
// Size 0 gives SIZE_MAX, so one comparison with kLargestSmall rules out both extremes.
constexpr size_t last_byte(size_t size, size_t alignment) { return (size - 1) | (alignment - 1); }

constexpr SizeClass class_of(size_t last_byte) { return kClassOfUnit[last_byte / kMinAlignment]; }

// A class that is a multiple of such an alignment has it.
constexpr bool comes_with_class(size_t alignment) {
  return alignment <= kPageSize && is_power_of_two(alignment);
}

// Whether every list can serve the request; else it gets a large block, but for the case below.
constexpr bool is_small(size_t size, size_t alignment) {
  return alignment <= kPageSize && last_byte(size, alignment) < kLargestSmall;
}

// Plain lists also serve alignments beyond a page, each block with a span of its own. A thread that
// keeps one such block may hold a whole alignment's worth of a chunk, so that is bounded.
inline constexpr size_t kLargestPlainAlignment = kLargestSmall;

constexpr bool suits_plain_lists(size_t size, size_t alignment) {
  return alignment <= kLargestPlainAlignment && size - 1 < kLargestSmall;
}

// Of a request that is small, or suits plain lists.
constexpr SizeClass class_for(size_t size, size_t alignment) {
  return class_of(last_byte(size, std::min(alignment, kPageSize)));
}

// The usable size of the block that a new request gets.
constexpr size_t block_size(size_t size, size_t alignment) {
  return is_small(size, alignment) ? kClassSize[class_of(last_byte(size, alignment))]
                                   : align_up(size, kPageSize);
}

}  // namespace ompmem::pool
