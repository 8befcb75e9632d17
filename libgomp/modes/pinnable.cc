#include "libgomp/modes/pinnable.h"

#include "libgomp/heaps/locate.h"
#include "libgomp/heaps/pool.h"
#include "libgomp/linux/budget.h"
#include "libgomp/modes/modes.h"
#include "libgomp/modes/steady_pins.h"
#include "libgomp/os/mapping.h"
#include "libgomp/pins/pinning.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/message.h"
#include "libgomp/support/once_per_process.h"
#include "libgomp/target.h"

namespace ompmem::modes::pinnable {

using tracing::format::Obstacle;

constinit std::atomic<uint32_t> filter[] = {};

struct Range : AddressIndex::Entry {
  // A part is what one copy used of static data that is too sparse to pin whole.
  enum class Type : uint8_t { kBlock, kStatic, kPart, kMapped };
  enum class State : uint8_t { kPageable, kChanging, kPinned };

  Type type;
  std::atomic<State> state;      // Changed under the lock.
  std::atomic<bool> was_copied;  // Since it left the cache.
  Obstacle obstacle;             // What the last look found, and when the next is due.
  size_t next_look;
  std::atomic<size_t> copied;
  const void* site;  // Of a block, for the trace.
  Free* free;        // Of one in the cache; null if it has gone already.
  Links<Range> pinned_links, cache_links;

  pins::Interval interval() const { return {address_of(begin), address_of(end)}; }
};

namespace {

using Type = Range::Type;
using State = Range::State;

// Pinning costs about as much as this many copies of the range gain.
constexpr size_t kCopiesThatPay = 3;

// After so many pins in a row that ended before that, a range must first be copied that often.
constexpr unsigned kMostWastedPins = 8;

constexpr size_t kMostCachedBlocks = 64;

constinit Mutex mutex{LockRank::kPinnableRanges};
constinit AddressIndex ranges;
constinit List<Range, &Range::pinned_links> pinned;
constinit List<Range, &Range::cache_links> cache;  // The oldest first.
constinit std::atomic<size_t> cached_blocks{0};
constinit size_t cached_bytes = 0;
constinit size_t pinned_bytes = 0;  // Of blocks, the cached ones included.
constinit std::atomic<size_t> most_bytes_in_use{0};
constinit std::atomic<bool> has_lost_blocks{false};
constinit std::atomic<unsigned> wasted_pins{0};
constinit std::atomic<unsigned> forks_under_way{0};

Range* range_of(const AddressIndex::Found& found) { return static_cast<Range*>(found.original); }

// The caller of these five holds the lock.
Range* block_at(const void* block) {
  return range_of(ranges.find(block, [=](const Range::Entry& it) { return it.owner == block; }));
}

void enter(Range& range) {
  ranges.insert(range);
  if (range.type == Type::kBlock) ++filter_of(range.begin);
}

void withdraw(Range& range) {
  ranges.erase(range);
  if (range.type == Type::kBlock) --filter_of(range.begin);
}

void enter_cache(Range& range, Free* free) {
  range.free = free;
  cache.push_back(&range);
  ++cached_blocks;
  cached_bytes += range.size();
}

void leave_cache(Range& range) {
  cache.remove(&range);
  --cached_blocks;
  cached_bytes -= range.size();
}

// A search sees only an entry's owner: a block's is its own address, and static data's is this.
constinit char static_owner = 0;

Range* add(Type type, char* begin, size_t size, const void* site = nullptr) {
  Range* range = metadata::create_zeroed<Range>();
  if (!range) return nullptr;
  static_cast<Range::Entry&>(*range) = {begin, begin + size,
                                        type == Type::kBlock    ? begin
                                        : type != Type::kMapped ? &static_owner
                                                                : nullptr};
  range->type = type;
  range->site = site;
  const Lock lock(mutex);
  enter(*range);
  return range;
}

void set_state(Range& range, State state) {
  const size_t size = range.type == Type::kBlock ? range.size() : 0;
  if (range.state == State::kPinned) pinned.remove(&range), pinned_bytes -= size;
  if (state == State::kPinned) pinned.push_back(&range), pinned_bytes += size;
  if (pinned_bytes > cached_bytes + most_bytes_in_use)
    most_bytes_in_use = pinned_bytes - cached_bytes;
  range.state = state;
}

// For a range that the caller has made kChanging.
bool unpin(Range& range) {
  const bool is_done = pins::unpin(range.interval()) == OMPMEM_SUCCESS;
  if (range.copied >= kCopiesThatPay * range.size())
    wasted_pins = 0;
  else
    ++wasted_pins;
  const Lock lock(mutex);
  set_state(range, is_done ? State::kPageable : State::kPinned);
  return is_done;
}

// Gives back the oldest freed blocks until the rest are within these bounds.
void shrink_cache(size_t most_bytes, size_t most_blocks) {
  for (;;) {
    Range* oldest = nullptr;
    bool is_pinned = false;
    {
      const Lock lock(mutex);
      if (cached_bytes <= most_bytes && cached_blocks <= most_blocks) return;
      for (oldest = cache.front(); oldest && oldest->state == State::kChanging;)
        oldest = cache.next(oldest);
      if (!oldest) return;
      leave_cache(*oldest);
      if ((is_pinned = oldest->state == State::kPinned)) set_state(*oldest, State::kChanging);
    }
    if (is_pinned && !unpin(*oldest)) {
      const Lock lock(mutex);
      enter_cache(*oldest, oldest->free);
      return;
    }
    if (oldest->free) oldest->free(oldest->begin);
    metadata::destroy(oldest);
  }
}

void bound_cache() {
  if (cached_blocks != 0)
    shrink_cache(
        std::min(linux::budget().keep.value_or(linux::total_memory() / 16), 2 * most_bytes_in_use),
        kMostCachedBlocks);
}

// Pinning makes every page resident, which a small copy from a huge sparse range does not justify.
bool is_dense(const Range& range, size_t copied) {
  const pins::Interval pages = range.interval().pages();
  return copied >= range.size() / 2 ||
         copied + os::resident_bytes(pages.base(), pages.size()) >= range.size() / 2;
}

Obstacle pin(Range& range) {
  {
    const Lock lock(mutex);
    set_state(range, State::kChanging);
  }
  Failure failure = pins::pin(range.interval(), nullptr);
  if (failure.is_shortage()) {
    shrink_cache(0, 0);
    heaps::Pool::trim_like({.pinned = true});  // Others might call libgomp.
    failure = pins::pin(range.interval(), nullptr);
  }
  static constinit OncePerProcess warning;
  if (failure.is_shortage() && warning.is_first())
    report_notice("a copy stays pageable: %s", last_error_text());
  const Lock lock(mutex);
  set_state(range, failure ? State::kPageable : State::kPinned);
  return failure ? Obstacle::kRefused : Obstacle::kUnknown;
}

// The caller of these three keeps other copies out.
void drop(Range& range) {
  bool is_pinned = false;
  {
    const Lock lock(mutex);
    withdraw(range);
    if ((is_pinned = range.state == State::kPinned)) set_state(range, State::kChanging);
  }
  if (!is_pinned || unpin(range)) return metadata::destroy(&range);
  report_error("%s; later copies at %p may be wrong, so run without the pinned mode",
               last_error_text(), static_cast<void*>(range.begin));
}

// It takes the place of the parts that it meets, with room to grow, so that there are few.
Range* add_part(const Range& whole, char* begin, char* end) {
  const auto is_part = [&](const Range::Entry& it) {
    return it.owner == &static_owner && it.size() < whole.size();
  };
  for (bool has_grown = false;
       Range* met = range_of(ranges.find_overlap(begin - 1, end, is_part));) {
    if (met->begin < whole.begin || met->end > whole.end) break;
    const size_t room = std::exchange(has_grown, true) ? 0 : met->size() / 2;
    begin = begin < met->begin ? begin - std::min<size_t>(room, begin - whole.begin) : met->begin;
    end = end > met->end ? end + std::min<size_t>(room, whole.end - end) : met->end;
    drop(*met);
  }
  return add(Type::kPart, begin, end - begin);
}

Obstacle consider(Range& range, const offload::Copy& copy) {
  const size_t copied = range.copied;
  if (range.state != State::kPageable) return Obstacle::kUnknown;
  const bool must_earn_it = wasted_pins >= kMostWastedPins && range.type != Type::kStatic;
  if (must_earn_it && copied - copy.size < kCopiesThatPay * range.size())
    return Obstacle::kShortLived;
  if (is_dense(range, copy.size)) {
    range.obstacle = pin(range);
  } else if (Range* part = range.type == Type::kStatic && copy.is_divisible
                               ? add_part(range, copy.host, copy.host + copy.size)
                               : nullptr) {
    part->copied = copy.size;
    part->next_look = 2 * copy.size;
    return part->obstacle = pin(*part);
  } else {
    range.obstacle = Obstacle::kSparse;
  }
  if (range.obstacle != Obstacle::kUnknown)
    range.next_look = copied + std::max(copied, range.size() / 16);
  return range.obstacle;
}

// The innermost range that holds all of the copy.
Range* range_around(const char* begin, size_t size) {
  return range_of(
      ranges.find(begin, [=](const Range::Entry& it) { return begin + size <= it.end; }));
}

}  // namespace

// The allocator has just given these bytes out, so a block that we know there was freed unseen, as
// through a handle of the C library.
void add_block(void* block, size_t size, const void* site) {
  char* const begin = static_cast<char*>(block);
  const auto is_block = [](const Range::Entry& it) { return it.owner == it.begin; };
  while (ranges.find_overlap(begin, begin + size - 1, is_block)) {
    const Lock lock(mutex);
    Range* const old = range_of(ranges.find_overlap(begin, begin + size - 1, is_block));
    if (!old) break;
    withdraw(*old);
    if (old->state == State::kPageable)
      metadata::destroy(old);
    else
      enter_cache(*old, nullptr), has_lost_blocks = true;
  }
  add(Type::kBlock, begin, size, site);
}

bool free_block(void* block, Free* free) {
  if (!may_know(block)) [[likely]]
    return false;
  bool may_call_driver = false;
  {
    const EntryScope entry;
    if (Hold::any(Hold::kRecords)) return true;  // It may be pinned, so it stays allocated.
    const Lock lock(mutex);
    Range* range = block_at(block);
    if (!range) return false;
    withdraw(*range);
    if (range->state == State::kPageable) return metadata::destroy(range), false;
    enter_cache(*range, free);
    // A driver's own malloc may have got it from the cache, and the driver may hold its locks now.
    may_call_driver = range->was_copied.exchange(false);
  }
  if (may_call_driver && !DriverScope::is_inside() && !offload::is_in_callback() && !Hold::any()) {
    const EntryScope entry;
    bound_cache();
  }
  return true;
}

size_t pinned_size_or_forget(void* block) {
  if (!may_know(block)) [[likely]]
    return 0;
  const EntryScope entry;
  if (Hold::any(Hold::kRecords)) return SIZE_MAX;  // It may be pinned.
  const Lock lock(mutex);
  Range* range = block_at(block);
  if (!range || range->state != State::kPageable) return range ? range->size() : 0;
  withdraw(*range);
  metadata::destroy(range);
  return 0;
}

void* reuse_block(size_t size, size_t alignment, const void* site) {
  if (cached_blocks == 0) return nullptr;
  const Lock lock(mutex);
  for (Range& range : cache) {
    if (range.size() != size || range.state == State::kChanging || !range.free ||
        !is_aligned(range.begin, alignment))
      continue;
    leave_cache(range);
    range.site = site;
    enter(range);
    return range.begin;
  }
  return nullptr;
}

Block block_around(const void* address) {
  const Lock lock(mutex);
  const Range* range =
      range_of(ranges.find(address, [](const Range::Entry& it) { return it.owner == it.begin; }));
  return range ? Block{range->begin, range->size(), range->site} : Block{};
}

void add_static(char* begin, size_t size) {
  if (size >= pin_threshold() && !range_around(begin, size)) add(Type::kStatic, begin, size);
}

Range* add_mapped(char* begin, size_t size) {
  if (size < pin_threshold()) return nullptr;
  const heaps::Pool* pool = heaps::locate(begin).pool;
  if (pool && !pool->kind().is_pageable()) return nullptr;
  // Another region may end first, so it does not count.
  const SteadyPins steady;
  const Range* around = range_around(begin, size);
  return !around || around->type == Type::kMapped ? add(Type::kMapped, begin, size) : nullptr;
}

void remove(Range& range) {
  const NoCopies alone;
  drop(range);
}

void remove_static(char* begin, size_t size) {
  const auto is_inside = [=](const Range::Entry& it) {
    return it.owner == &static_owner && it.begin >= begin;
  };
  while (Range* range = range_of(ranges.find_overlap(begin, begin + size - 1, is_inside)))
    remove(*range);
}

Obstacle pin_for(const offload::Copy& copy) {
  if (has_lost_blocks) {
    const NoCopies alone;
    if (has_lost_blocks.exchange(false)) shrink_cache(0, 0);
  }
  if (copy.size < pin_threshold()) return Obstacle::kSmall;
  {
    const SteadyPins steady;
    Range* range = range_around(copy.host, copy.extent);
    if (!range) return Obstacle::kUntracked;
    range->was_copied = true;
    const size_t copied = range->copied += copy.size;
    if (range->state != State::kPageable) return Obstacle::kUnknown;
    // A look costs a system call, or a driver's, so a negative one holds for a while.
    const bool has_changed = range->obstacle == Obstacle::kSparse && copy.size >= range->size() / 2;
    if (copied < range->next_look && !has_changed) return range->obstacle;
  }
  if (!copy.device.ours.plugin ||
      !page_locker_for(copy.device.ours, copy.device.number).can_register()) {
    if (static constinit OncePerProcess notice; notice.is_first())
      report_notice(
          "some copies for device %d stay pageable: only an NVIDIA GPU in its primary context can "
          "pin them as they happen; "
          "set OMP_DEFAULT_DEVICE, so that the program's own blocks are pinned from the start",
          copy.device.number);
    return Obstacle::kDevice;
  }
  const KeepErrno keep;
  const NoCopies alone;
  bound_cache();
  Range* range = forks_under_way == 0 ? range_around(copy.host, copy.extent) : nullptr;
  return range ? consider(*range, copy) : Obstacle::kUntracked;
}

void trim() { shrink_cache(0, 0); }

void unpin_for_fork() {
  ++forks_under_way;
  if (!pins_copies() || Hold::any()) return;
  const NoCopies alone;
  for (;;) {
    Range* range = nullptr;
    {
      const Lock lock(mutex);
      if (!(range = pinned.front())) return;
      set_state(*range, State::kChanging);
    }
    if (!unpin(*range)) return;
  }
}

void on_fork(ForkPhase phase) {
  mutex.hold_across_fork(phase);
  if (phase == ForkPhase::kUnlock) --forks_under_way;
  if (phase != ForkPhase::kRepair) return;
  copies_lock = kFreeLock;
  forks_under_way = 0;
  while (Range* range = pinned.front()) set_state(*range, State::kPageable);
}

}  // namespace ompmem::modes::pinnable
