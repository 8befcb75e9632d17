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
// has lists of its own, and a row in the tables.
constexpr bool has_row(size_t alignment) {
  return alignment <= pool::kLargestPlainAlignment && is_power_of_two(alignment);
}

// For an alignment that has one.
constexpr unsigned row_of(size_t alignment) {
  return __builtin_ctzl(std::max(alignment, pool::kMinAlignment) / pool::kMinAlignment);
}

inline constexpr unsigned kRows = row_of(pool::kLargestPlainAlignment) + 1;

// None of these leads to a block. The last two are for good.
inline constexpr BinRef kUnopened = 0;
inline constexpr BinRef kClosed = pool::kNoBins;
inline constexpr BinRef kByDevice = kClosed + 1;
[[gnu::visibility("hidden")]] extern constinit std::atomic<BinRef> fast_bins[kRows][kFastHandles];

// Where a handle of the unified space leads, once tasks may differ in their default device.
struct BinsByDevice {
  static constexpr unsigned kDevices = 64;
  std::atomic<int (*)()> default_device;
  std::atomic<BinRef> bins[kRows][kDevices];
};
[[gnu::visibility("hidden")]] extern constinit std::atomic<BinsByDevice*> by_device[kFastHandles];

[[gnu::always_inline]] inline BinRef fixed_bins(Handle handle, unsigned row) {
  return fast_bins[row][handle].load(std::memory_order_relaxed);
}

[[gnu::always_inline]] inline BinRef bins_by_device(Handle handle, unsigned row) {
  const BinsByDevice* table = by_device[handle].load(std::memory_order_acquire);
  if (!table) [[unlikely]]
    return kClosed;
  const unsigned device = table->default_device.load(std::memory_order_relaxed)();
  if (device >= BinsByDevice::kDevices) [[unlikely]]
    return kClosed;
  return table->bins[row][device].load(std::memory_order_relaxed);
}

// For a handle below kFastHandles, in the calling task.
[[gnu::always_inline]] inline BinRef current_bins(Handle handle, unsigned row) {
  const BinRef bins = fixed_bins(handle, row);
  return bins == kByDevice ? bins_by_device(handle, row) : bins;
}

// What a routine asks for beside a size. This one takes no register.
struct LeastAlignment {
  constexpr operator size_t() const { return 1; }
};

// A cached block of any handle, or else what `kSlow(size, handle, extra, alignment)` gives. The
// alignment has a row. Each step ends in a jump to the next, so a call pays for no other's frame.
template <Contents kContents, auto kSlow, class Extra, class Alignment = LeastAlignment>
class FastPath {
 public:
  // What is given for `extra` is converted only where that is needed.
  [[gnu::always_inline]] static void* allocate(size_t size, Handle handle, auto extra,
                                               Alignment alignment = {}) {
    if (handle >= kFastHandles) [[unlikely]]
      return of_record(size, handle, extra, alignment);
    const BinRef bins = fixed_bins(handle, row_of(alignment));
    const size_t last_byte =
        pool::last_byte_by<std::is_same_v<Alignment, LeastAlignment>>(bins, size);
    if (last_byte < pool::kLargestSmall) [[likely]]
      return finish(pool::pop_by(bins, last_byte), size, handle, extra, alignment);
    if (bins == kByDevice) return of_device(size, handle, extra, alignment);
    if (handle == kNullAllocator) return of_default(size, extra, alignment);
    return kSlow(size, handle, extra, alignment);
  }

 private:
  [[gnu::always_inline]] static void* finish(void* block, size_t size, Handle handle, auto extra,
                                             Alignment alignment) {
    if (!block) [[unlikely]]
      return kSlow(size, handle, extra, alignment);
    return kContents == Contents::kZeroed ? memset(block, 0, size) : block;
  }

  [[gnu::noinline]] static void* of_default(size_t size, Extra extra, Alignment alignment) {
    const Handle handle = quick_default();
    if (handle == kNullAllocator) [[unlikely]]
      return kSlow(size, handle, extra, alignment);
    return allocate(size, handle, extra, alignment);
  }

  [[gnu::noinline]] static void* of_device(size_t size, Handle handle, Extra extra,
                                           Alignment alignment) {
    void* block = pool::allocate_by(bins_by_device(handle, row_of(alignment)), size);
    return finish(block, size, handle, extra, alignment);
  }

  // A private record, or a pool.
  [[gnu::noinline]] static void* of_record(size_t size, Handle handle, Extra extra,
                                           Alignment alignment) {
    void* block = nullptr;
    if (alignment > pool::kMinAlignment) return kSlow(size, handle, extra, alignment);
    if (const BinRef bins = heaps::bins_of(handle); bins == pool::kNoBins)
      block = pool::ThreadCache::pop_with_credit(handle, size);
    else if (kContents == Contents::kAny || heaps::clears_by_memset(handle))
      block = pool::allocate_by(bins, size);
    return finish(block, size, handle, extra, alignment);
  }
};

// Resizes a small block to one of `bins`. Null leaves that to the slow path. `release` frees a
// block that its bin has no room for.
template <class Release>
[[gnu::always_inline]] inline void* move_to(BinRef bins, size_t size, void* block, size_t old_bin,
                                            pool::SizeClass old_class, Release release) {
  const size_t last_byte = pool::last_byte_by(bins, size), old_size = pool::kClassSize[old_class];
  if (last_byte >= pool::kLargestSmall) [[unlikely]]
    return nullptr;
  if (last_byte < old_size && pool::kClassSize[pool::class_of(last_byte)] > old_size / 2 &&
      pool::first_bin_of(bins) + old_class == old_bin)
    return block;
  void* moved = pool::pop_by(bins, last_byte);
  if (!moved) [[unlikely]]
    return nullptr;
  moved = memcpy(moved, block, std::min(size, old_size));
  if (!pool::ThreadCache::push(old_bin, block)) [[unlikely]]
    release(block);
  return moved;
}

// The usual realloc, within the handle's first lists. It need not read the span.
template <class Release>
[[gnu::always_inline]] inline void* reallocate_in_lists(void* block, size_t size, Handle handle,
                                                        Release release) {
  if (handle - 1 >= kFastHandles - 1 || !pool::page_map::has_shortcut(block)) [[unlikely]]
    return nullptr;
  const BinRef bins = fixed_bins(handle, 0);
  const size_t bin = pool::page_map::bin_by_shortcut(block);
  const pool::SizeClass size_class = bin - pool::first_bin_of(bins);
  if (bin == 0 || size_class >= pool::kClassCount ||
      !pool::page_map::starts_block(block, size_class)) [[unlikely]]
    return nullptr;
  return move_to(bins, size, block, bin, size_class, release);
}

// The realloc of any small block of a shared record to another.
template <class Release>
[[gnu::always_inline]] inline void* reallocate_cached(void* block, size_t size, Handle handle,
                                                      Release release) {
  const pool::Span* span = pool::plain_span_at(block);
  if (!span || span->label.owner() >= kSharedRecords || handle >= kFastHandles) [[unlikely]]
    return nullptr;
  const BinRef bins = current_bins(handle ? handle : kFirstSharedHandle + span->label.owner(),
                                   row_of(span->label.alignment()));
  return move_to(bins, size, block, span->bin, span->size_class, release);
}

}  // namespace ompmem::openmp
