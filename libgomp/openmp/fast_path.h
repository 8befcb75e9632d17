// From an allocator's handle to the pool's fast path. Every routine that allocates comes this way.
#pragma once

#include <atomic>
#include <cstring>

#include "libgomp/heaps/fast_path.h"
#include "libgomp/openmp/abi.h"
#include "libgomp/openmp/default_allocator.h"
#include "libgomp/pool/fast_path.h"

namespace ompmem::openmp {

inline constexpr unsigned kSharedRecords = 64;
inline constexpr Handle kFastHandles = kFirstSharedHandle + kSharedRecords;

enum class Contents { kAny, kZeroed };

using pool::BinRef;

// A block keeps its alignment through realloc, and plain lists have one label. So each alignment
// from 16 bytes to a page has lists of its own, and a row in the tables.
inline constexpr unsigned kRows = 9;

constexpr bool has_row(size_t alignment) {
  return alignment <= pool::kPageSize && is_power_of_two(alignment);
}

// For an alignment that has one.
constexpr unsigned row_of(size_t alignment) {
  return __builtin_ctzl(std::max(alignment, pool::kMinAlignment) / pool::kMinAlignment);
}

// None of these leads to a block. The last two are for good.
inline constexpr BinRef kUnopened = 0;
inline constexpr BinRef kClosed = pool::kMinAlignment;
inline constexpr BinRef kByDevice = kClosed + 1;
[[gnu::visibility("hidden")]] extern constinit std::atomic<BinRef> fast_bins[kRows][kFastHandles];

// Where a handle of the unified space leads, once tasks may differ in their default device.
struct BinsByDevice {
  static constexpr unsigned kDevices = 64;
  std::atomic<int (*)()> default_device;
  std::atomic<BinRef> bins[kDevices][kRows];
};
[[gnu::visibility("hidden")]] extern constinit std::atomic<BinsByDevice*> by_device[kFastHandles];

[[gnu::always_inline]] inline BinRef fixed_bins(Handle handle, unsigned row) {
  return fast_bins[row][handle].load(std::memory_order_relaxed);
}

// For a handle below kFastHandles, in the calling task.
[[gnu::always_inline]] inline BinRef current_bins(Handle handle, unsigned row) {
  const BinRef bins = fixed_bins(handle, row);
  if (bins != kByDevice) return bins;
  const BinsByDevice* table = by_device[handle].load(std::memory_order_acquire);
  const unsigned device = table ? table->default_device.load(std::memory_order_relaxed)() : -1;
  return device < BinsByDevice::kDevices ? table->bins[device][row].load(std::memory_order_relaxed)
                                         : kClosed;
}

// A cached block of a handle that means the same to every thread, or null. It calls nothing.
[[gnu::always_inline]] inline void* allocate_fixed(size_t size, unsigned row, Handle handle) {
  if (handle >= kFastHandles) [[unlikely]]
    return nullptr;
  return __builtin_constant_p(row) ? pool::allocate_by(fixed_bins(handle, row), size)
                                   : pool::allocate_aligned_by(fixed_bins(handle, row), size);
}

// A cached block of any handle, or null if the request needs the slow path.
[[gnu::always_inline]] inline void* allocate_cached(size_t size, unsigned row, Contents contents,
                                                    Handle handle) {
  if (handle == kNullAllocator && fixed_bins(handle, 0) == kClosed) handle = quick_default();
  void* block = nullptr;
  if (handle < kFastHandles)
    block = pool::allocate_aligned_by(current_bins(handle, row), size);
  else if (row != 0)
    return nullptr;
  else if (const BinRef bins = heaps::bins_of(handle); bins == 0)
    block = pool::ThreadCache::pop_with_credit(handle, size);
  else if (contents == Contents::kAny || heaps::clears_by_memset(handle))
    block = pool::allocate_by(bins, size);
  return block && contents == Contents::kZeroed ? memset(block, 0, size) : block;
}

// The realloc of one small block of a shared record to another. Null leaves it to the slow path.
// `release` frees a block that its bin has no room for.
template <class Release>
[[gnu::always_inline]] inline void* reallocate_cached(void* block, size_t size, Handle handle,
                                                      Release release) {
  const pool::Span* span = pool::plain_span_at(block);
  if (!span || span->label.owner() >= kSharedRecords || handle >= kFastHandles) [[unlikely]]
    return nullptr;
  const BinRef bins = current_bins(handle ? handle : kFirstSharedHandle + span->label.owner(),
                                   row_of(span->label.alignment()));
  const size_t last_byte = (size - 1) | (bins & 0xffff);
  if (last_byte >= pool::kLargestSmall) [[unlikely]]
    return nullptr;
  const pool::SizeClass size_class = pool::class_of(last_byte);
  const size_t old_size = span->block_size, old_bin = span->bin;
  if (last_byte < old_size && pool::kClassSize[size_class] > old_size / 2 &&
      pool::first_bin_of(bins) + span->size_class == old_bin)
    return block;
  void* moved = pool::ThreadCache::pop(pool::first_bin_of(bins) + size_class);
  if (!moved) [[unlikely]]
    return nullptr;
  memcpy(moved, block, std::min(size, old_size));
  if (!pool::ThreadCache::push(old_bin, block)) [[unlikely]]
    release(block);
  return moved;
}

}  // namespace ompmem::openmp
