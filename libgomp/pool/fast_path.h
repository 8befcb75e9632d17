// The fast path of every allocation: straight to a bin of the thread's cache.
#pragma once

#include "libgomp/pool/thread_cache.h"

namespace ompmem::pool {

// The place of some plain lists' first bin in the upper half, and in the lower a mask that rounds a
// request up to their alignment. 0 leads to the first bins, which are always empty.
using BinRef = uint64_t;

// From this mask on, no request is small.
inline constexpr BinRef kNoBins = kLargestSmall;

inline BinRef bins_of(const CentralLists& lists, size_t alignment) {
  return BinRef{ThreadCache::place_of(lists.first_bin)} << 32 |
         (std::min(alignment, kPageSize) - 1);
}

constexpr unsigned first_bin_of(BinRef bins) { return (bins >> 32) / ThreadCache::place_of(1); }

// Where the mask is likely to be the least, a branch spares the size class the wait for `bins`.
template <bool kIsLikelyLeast = true>
[[gnu::always_inline]] inline size_t last_byte_by(BinRef bins, size_t size) {
  size_t last_byte = size - 1;
  const auto mask = static_cast<uint32_t>(bins);
  if (!kIsLikelyLeast) return last_byte | mask;
  if (mask >= kMinAlignment) [[unlikely]] {
    last_byte |= mask;
    __asm__("" : "+r"(last_byte));
  }
  return last_byte;
}

inline constexpr auto kPlaceOfUnit = [] {
  std::array<uint16_t, kClassOfUnit.size()> places{};
  for (size_t unit = 0; unit < places.size(); ++unit)
    places[unit] = ThreadCache::place_of(kClassOfUnit[unit]);
  return places;
}();

// For a last byte below kLargestSmall.
[[gnu::always_inline]] inline void* pop_by(BinRef bins, size_t last_byte) {
  return ThreadCache::pop_at((bins >> 32) + kPlaceOfUnit[last_byte / kMinAlignment]);
}

// A cached block, or null if the request needs the slow path.
[[gnu::always_inline]] inline void* allocate_by(BinRef bins, size_t size) {
  const size_t last_byte = last_byte_by(bins, size);
  if (last_byte >= kLargestSmall) [[unlikely]]
    return nullptr;
  return pop_by(bins, last_byte);
}

// The span of a small block of plain lists that starts there, and may go to a bin; else null.
[[gnu::always_inline]] inline const Span* plain_span_at(const void* block) {
  const Span* span = page_map::bin_of(block) != 0 ? page_map::span_of(block) : nullptr;
  return span && span->index_of(block) != span->block_count ? span : nullptr;
}

}  // namespace ompmem::pool
