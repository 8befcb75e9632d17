// From a pool's handle to the fast path.
#pragma once

#include "libgomp/pool/fast_path.h"
#include "libgomp/support/handle_table.h"

namespace ompmem::heaps {

// An entry that is not open is 0, so it leads to no block even for the null handle.
struct PoolBins {
  static constexpr size_t kCount = 1024;
  std::atomic<Handle> handles[kCount];
  std::atomic<pool::BinRef> bins[kCount];
  std::atomic<bool> clears_by_memset[kCount];
};
[[gnu::visibility("hidden")]] extern constinit PoolBins fast_bins;

constexpr size_t fast_entry(Handle handle) { return handle % PoolBins::kCount; }

// kNoBins for a handle that has no entry.
[[gnu::always_inline]] inline pool::BinRef bins_of(Handle handle) {
  if (fast_bins.handles[fast_entry(handle)].load(std::memory_order_relaxed) != handle) [[unlikely]]
    return pool::kNoBins;
  return fast_bins.bins[fast_entry(handle)].load(std::memory_order_relaxed);
}

[[gnu::always_inline]] inline void* allocate_cached(Handle handle, size_t size) {
  return pool::allocate_by(bins_of(handle), size);
}

[[gnu::always_inline]] inline bool clears_by_memset(Handle handle) {
  return fast_bins.clears_by_memset[fast_entry(handle)].load(std::memory_order_relaxed);
}

// Unlike omp_free, these take only what starts a block, and only if `wants(first_bin)` of its
// lists. False leaves the block to the caller.
template <class Wants>
[[gnu::always_inline]] inline bool free_start_by_shortcut(void* block, Wants wants) {
  if (!pool::page_map::has_shortcut(block)) [[unlikely]]
    return false;
  const size_t bin = pool::page_map::bin_by_shortcut(block);
  const pool::SizeClass size_class = pool::page_map::class_by_shortcut(block);
  if (!wants(bin - size_class) || !pool::page_map::starts_block(block, size_class)) [[unlikely]]
    return false;
  return pool::free_to_bin(bin, block);
}

template <class Wants>
bool free_start_by_span(void* block, Wants wants) {
  const pool::Span* span = pool::plain_span_at(block);
  return span && wants(span->bin - span->size_class) && pool::ThreadCache::push(span->bin, block);
}

inline auto in_pool(Handle handle) {
  return [=](unsigned first_bin) { return first_bin == pool::first_bin_of(bins_of(handle)); };
}

inline constexpr auto kInAnyPool = [](unsigned) { return true; };

}  // namespace ompmem::heaps
