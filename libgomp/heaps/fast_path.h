// From a pool's handle to the fast path.
#pragma once

#include "libgomp/pool/fast_path.h"
#include "libgomp/support/handle_table.h"

namespace ompmem::heaps {

// An entry that is not open is 0, so it leads to no block even for the null handle.
struct PoolBins {
  std::atomic<Handle> handle;
  std::atomic<pool::BinRef> bins;
  std::atomic<bool> clears_by_memset;
};
[[gnu::visibility("hidden")]] extern constinit PoolBins fast_bins[1024];

[[gnu::always_inline]] inline pool::BinRef bins_of(Handle handle) {
  const PoolBins& entry = fast_bins[handle % std::size(fast_bins)];
  if (entry.handle.load(std::memory_order_relaxed) != handle) [[unlikely]]
    return 0;
  return entry.bins.load(std::memory_order_relaxed);
}

[[gnu::always_inline]] inline void* allocate_cached(Handle handle, size_t size) {
  return pool::allocate_by(bins_of(handle), size);
}

[[gnu::always_inline]] inline bool clears_by_memset(Handle handle) {
  return fast_bins[handle % std::size(fast_bins)].clears_by_memset.load(std::memory_order_relaxed);
}

// Unlike omp_free, these take only what starts a block. `class_of(bin)` is beyond the last class
// for a bin that is not wanted. False leaves the block to the caller.
template <class ClassOf>
[[gnu::always_inline]] inline bool free_by_shortcut(void* block, ClassOf class_of) {
  if (!pool::page_map::has_shortcut(block)) [[unlikely]]
    return false;
  const uint16_t bin = pool::page_map::bin_by_shortcut(block);
  __builtin_prefetch(block, 1);
  const pool::SizeClass size_class = class_of(bin);
  if (size_class >= pool::kClassCount || !pool::page_map::starts_block(block, size_class))
      [[unlikely]]
    return false;
  return pool::ThreadCache::push(bin, block);
}

template <class ClassOf>
bool free_by_span(void* block, ClassOf class_of) {
  const pool::Span* span = pool::plain_span_at(block);
  return span && class_of(span->bin) < pool::kClassCount &&
         pool::ThreadCache::push(span->bin, block);
}

inline auto in_pool(Handle handle) {
  return [=](unsigned bin) { return bin - pool::first_bin_of(bins_of(handle)); };
}

inline constexpr auto kInAnyPool = [](unsigned bin) { return bin % pool::kClassCount; };

}  // namespace ompmem::heaps
