#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "libgomp/support/metadata.h"

namespace ompmem {

// A handle is a tag, a generation and an index, so that a wrong or stale one is recognised without
// being followed. No address starts like a tag.
using Handle = uintptr_t;
constexpr size_t index_of(Handle handle) { return handle & 0xffff; }

// Only find() needs no lock.
template <class T, uint16_t kTag>
class HandleTable {
 public:
  struct Slot {
    std::atomic<Handle> handle;  // 0 unless it is published.
    T* object;                   // It stays when the slot is vacated.
    uint32_t generation;
    uint16_t index;
    bool is_taken;

    Handle next_handle() { return Handle{kTag} << 48 | Handle{++generation} << 16 | index; }
  };

  T* find(Handle handle) const {
    const Slot* slot = handle >> 48 == kTag ? at(index_of(handle)) : nullptr;
    return slot && slot->handle.load(std::memory_order_acquire) == handle ? slot->object : nullptr;
  }

  // The lowest vacant slot, or null.
  Slot* take() {
    for (; first_vacant_ < kBlocks * kSlotsPerBlock; ++first_vacant_) {
      uint16_t& taken = taken_[first_vacant_ / kSlotsPerBlock];
      if (taken == kSlotsPerBlock) {
        first_vacant_ |= kSlotsPerBlock - 1;
        continue;
      }
      auto& block = blocks_[first_vacant_ / kSlotsPerBlock];
      if (!block) block = metadata::create_zeroed<Slot>(kSlotsPerBlock);
      Slot* slot = at(first_vacant_);
      if (!slot) return nullptr;
      slot->index = first_vacant_;
      if (!std::exchange(slot->is_taken, true)) return ++taken, slot;
    }
    return nullptr;
  }

  // False if another thread was first.
  bool withdraw(Handle handle) { return at(index_of(handle))->handle.exchange(0) == handle; }

  void vacate(size_t index) {
    at(index)->is_taken = false;
    --taken_[index / kSlotsPerBlock];
    first_vacant_ = std::min(first_vacant_, index);
  }

 private:
  static constexpr size_t kSlotsPerBlock = 256;
  static constexpr size_t kBlocks = 256;

  Slot* at(size_t index) const {
    Slot* block = blocks_[index / kSlotsPerBlock].load(std::memory_order_acquire);
    return block ? &block[index % kSlotsPerBlock] : nullptr;
  }

  std::atomic<Slot*> blocks_[kBlocks] = {};
  uint16_t taken_[kBlocks] = {};  // So that a search passes over full blocks.
  size_t first_vacant_ = 0;
};

}  // namespace ompmem
