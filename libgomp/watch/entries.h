// Where records are kept. An entry's memory is never reused for anything else, so a stale number
// or pointer still leads to an entry.
#pragma once

#include <atomic>
#include <utility>

#include "libgomp/pool/span.h"
#include "libgomp/support/metadata.h"
#include "libgomp/watch/record.h"

namespace ompmem::watch {

struct Entry {
  // Any other state is the address of the call that freed the block.
  enum : uintptr_t { kVacant, kLeaving, kLive };

  void open(const pool::Heap* source) {
    heap.store(source, std::memory_order_relaxed);
    state.store(kLive, std::memory_order_release);
  }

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
  Entry* next;                          // Among the vacant, or in a quarantine.
  Record record;                        // Constant from kLive until kLeaving.
  std::atomic<const pool::Heap*> heap;  // Null for a block of malloc's.
  uint64_t number;                      // Its slab, and in the low half its place there.
};
static_assert(sizeof(Entry) <= 128, "the first slab must need no mapping of its own");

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
  static constexpr size_t kMostSlabs = 25;
  static constexpr size_t size_of(size_t slab) { return size_t{128} << slab; }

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
