// Where records are kept. An entry's memory is never reused for anything else, so a stale number
// or pointer still leads to an entry.
#pragma once

#include <atomic>
#include <utility>

#include "libgomp/pool/span.h"
#include "libgomp/support/list.h"
#include "libgomp/support/metadata.h"
#include "libgomp/watch/record.h"

namespace ompmem::watch {

struct Shelf;

struct Entry {
  // Any other state is the address of the call that freed the block.
  enum : uintptr_t { kVacant, kLeaving, kLive };

  void open() { state.store(kLive, std::memory_order_release); }

  const pool::Heap* heap() const;  // Null for a block of malloc's.

  bool describes(const void* block) const {
    return state.load(std::memory_order_acquire) >= kLive &&
           record.hidden_block == Record::hide(block);
  }

  Record record_in(uintptr_t known_state) const {
    Record copy = record;
    if (known_state > kLive) copy.freed_at = reinterpret_cast<const void*>(known_state);
    return copy;
  }

  std::atomic<uintptr_t> state;
  Entry* next;      // Among the vacant, or in a quarantine.
  Entry* previous;  // Not null just while it is in a quarantine; of no meaning for the oldest.
  Record record;    // Constant from kLive until kLeaving.
  std::atomic<Shelf*> shelf;
  uint64_t number;     // Its slab, and in the low half its place there.
  Links<Entry> links;  // On its shelf.
};
static_assert(sizeof(Entry) <= 256, "the first slab must need no mapping of its own");

// The entries whose latest block was one heap's, vacant ones too: so reusing an entry for the same
// heap needs no lock. It lasts for ever, as its heap does.
struct Shelf {
  const pool::Heap* heap;
  List<Entry> entries;
  std::atomic<size_t> live_bytes;
};

inline const pool::Heap* Entry::heap() const {
  const Shelf* on = shelf.load(std::memory_order_acquire);
  return on ? on->heap : nullptr;
}

// Entries by number, in slabs that double. Only at() needs no lock.
class Entries {
 public:
  // For any label's owner. Null if there is no room for such an entry.
  Entry* at(uint64_t number) const {
    const size_t slab = number >> 32, place = static_cast<uint32_t>(number);
    if (slab >= kMostSlabs || place >= size_of(slab)) return nullptr;
    Entry* first = slabs_[slab].load(std::memory_order_acquire);
    return first ? first + place : nullptr;
  }

  Entry* take_vacant() { return vacant_ ? std::exchange(vacant_, vacant_->next) : add(); }
  void put_vacant(Entry& entry) {
    entry.state.store(Entry::kVacant, std::memory_order_relaxed);
    entry.next = std::exchange(vacant_, &entry);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (uint64_t number = 0; number != unused_; number = after(number)) visit(*at(number));
  }

 private:
  static constexpr size_t kMostSlabs = 26;
  static constexpr size_t size_of(size_t slab) { return size_t{64} << slab; }

  static uint64_t after(uint64_t number) {
    const size_t slab = number >> 32;
    return static_cast<uint32_t>(number + 1) < size_of(slab) ? number + 1 : (slab + 1) << 32;
  }

  Entry* add() {
    const size_t slab = unused_ >> 32;
    if (slab < kMostSlabs && !slabs_[slab])
      slabs_[slab] = metadata::create_zeroed<Entry>(size_of(slab));
    Entry* entry = at(unused_);
    if (entry) entry->number = std::exchange(unused_, after(unused_));
    return entry;
  }

  std::atomic<Entry*> slabs_[kMostSlabs] = {};
  uint64_t unused_ = 0;  // The first number that was never given out.
  Entry* vacant_ = nullptr;
};

}  // namespace ompmem::watch
