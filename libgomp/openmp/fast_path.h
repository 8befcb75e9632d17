// From an allocator's handle to the pool's fast path.
#pragma once

#include <atomic>

#include "libgomp/heaps/fast_path.h"
#include "libgomp/openmp/abi.h"
#include "libgomp/pool/fast_path.h"

namespace ompmem::openmp {

inline constexpr Handle kFirstSharedHandle = 256;  // Above all that compilers predefine.
inline constexpr unsigned kSharedRecords = 64;
inline constexpr Handle kFastHandles = kFirstSharedHandle + kSharedRecords;

using pool::BinRef;

// Neither leads to a block.
inline constexpr BinRef kUnopened = 0;
inline constexpr BinRef kClosed = 1;
[[gnu::visibility("hidden")]] extern constinit std::atomic<BinRef> fast_bins[kFastHandles];

// A cached block, or null if the request needs the slow path.
[[gnu::always_inline]] inline void* allocate_cached(size_t size, Handle handle) {
  if (handle >= kFastHandles) [[unlikely]]
    return nullptr;
  return pool::allocate_by(fast_bins[handle].load(std::memory_order_relaxed), size);
}

// The same for a handle beyond those: a private record's or a pool's.
[[gnu::always_inline]] inline void* allocate_private_cached(size_t size, Handle handle) {
  if (const BinRef bins = heaps::bins_of(handle)) return pool::allocate_by(bins, size);
  return pool::ThreadCache::pop_with_credit(handle, size);
}

}  // namespace ompmem::openmp
