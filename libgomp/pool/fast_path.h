// The fast path of every allocation: straight to a bin of the thread's cache.
#pragma once

#include "libgomp/pool/thread_cache.h"

namespace ompmem::pool {

// The first bin of some plain lists in the upper half, the blocks' alignment minus one in the
// lower. One whose upper half is 0 leads to the first bins, which are always empty.
using BinRef = uint32_t;

inline BinRef bins_of(const CentralLists& lists, size_t alignment) {
  return BinRef{lists.first_bin} << 16 | (alignment - 1);
}

constexpr unsigned first_bin_of(BinRef bins) { return bins >> 16; }

// A cached block, or null if the request needs the slow path.
[[gnu::always_inline]] inline void* allocate_by(BinRef bins, size_t size) {
  size_t last_byte = size - 1;
  // A branch, so that the size class need not wait for `bins`.
  if ((bins & 0xffff) >= kMinAlignment) [[unlikely]] {
    if (first_bin_of(bins) == 0) return nullptr;
    last_byte |= bins & 0xffff;
    __asm__("" : "+r"(last_byte));
  }
  if (last_byte >= kLargestSmall) [[unlikely]]
    return nullptr;
  return ThreadCache::pop(first_bin_of(bins) + class_of(last_byte));
}

// The same where the lists are likely to be aligned beyond the least.
[[gnu::always_inline]] inline void* allocate_aligned_by(BinRef bins, size_t size) {
  const size_t last_byte = (size - 1) | (bins & 0xffff);
  if (last_byte >= kLargestSmall) [[unlikely]]
    return nullptr;
  return ThreadCache::pop(first_bin_of(bins) + class_of(last_byte));
}

// The span of a small block of plain lists that starts there, and may go to a bin; else null.
[[gnu::always_inline]] inline const Span* plain_span_at(const void* block) {
  const Span* span = page_map::bin_of(block) != 0 ? page_map::span_of(block) : nullptr;
  return span && span->index_of(block) != span->block_count ? span : nullptr;
}

}  // namespace ompmem::pool
