// Each thread keeps spare small blocks in bins, one for every lane and size class.
//  - A small block is in exactly one place: with the user, in a bin, or free in its span.
//  - The owner uses its bins without a lock or an atomic read-modify-write. It only marks itself
//    busy and checks that its gate is open.
//  - Another thread that wants the blocks closes the gate, has the kernel put a barrier on every
//    thread, and waits for `busy` to clear. The owner never waits: it bypasses a closed cache.
//  - A busy owner takes no lock but the metadata arena's, and never calls a provider.
#pragma once

#include <atomic>
#include <span>

#include "libgomp/pool/lane.h"
#include "libgomp/pool/misuse.h"
#include "libgomp/pool/page_map.h"

namespace ompmem::pool {

inline constexpr unsigned kMaxCachedLanes = 128;  // Lane 0 is none: its bins never hold a block.
inline constexpr unsigned kMaxBatch = 128;

struct Gate {
  std::atomic<bool> busy;
  std::atomic<bool> closed;
};

// The calling thread's cache, or a gate that is always closed. Initial-exec, because the TLS
// descriptors that a shared library gets by default would be a large part of a call.
[[gnu::visibility("hidden"),
  gnu::tls_model("initial-exec")]] extern constinit thread_local Gate* own_gate;

class ThreadCache : Gate {
 public:
  // A block from the calling thread's bin, or null.
  static void* pop(size_t bin_index) {
    const Visit visit;
    if (!visit) [[unlikely]]
      return nullptr;
    Bin& bin = visit->bins_[bin_index];
    const uint32_t count = bin.count;
    if (count == 0) [[unlikely]]
      return nullptr;
    bin.count = count - 1;
    void* block = bin.slots[count];
    if (!block) __builtin_unreachable();
    return block;
  }

  // False if the calling thread's bin has no room, or the block is already on top of it.
  static bool push(size_t bin_index, void* block) {
    const Visit visit;
    if (!visit) [[unlikely]]
      return false;
    Bin& bin = visit->bins_[bin_index];
    const size_t count = bin.count;
    if (count == bin.capacity) [[unlikely]]
      return false;
    void** top = bin.slots + count;
    if (*top == block) [[unlikely]]
      return false;
    top[1] = block;
    bin.count = count + 1;
    return true;
  }

  // After pop() failed: how many blocks to fetch, the caller's included. At most kMaxBatch.
  static unsigned plan_refill(Lane& lane, SizeClass size_class);

  // Stores the blocks so that the first is popped first, and returns those that did not fit.
  static std::span<void*> refill(Lane& lane, SizeClass size_class, std::span<void*> blocks);

  struct Flush {
    unsigned count;    // Blocks that the caller must return to the lane.
    size_t freed_run;  // Bytes flushed since the thread's last refill, once that is many; else 0.
  };
  // After push() failed: stores the block, and moves older ones to `batch` to make room.
  static Flush flush(Lane& lane, SizeClass size_class, void* block, void* (&batch)[kMaxBatch]);

  // Gives a lane bins while there are any. Lanes with one account share one budget per thread;
  // account 0 opens a new one.
  static void enroll(Lane& lane, uint16_t account);

  // Returns the blocks of every thread on this account to their lanes, without a provider call.
  static void drain_all(uint16_t account);

  // In the child, other threads' caches are dropped, and so is all that did not survive the fork.
  static void on_fork(ForkPhase phase);

  Links<ThreadCache> links;

 private:
  // Blocks are in slots[1..count]; slots[0] is null. All zeroes is both empty and full.
  struct Bin {
    void** slots;
    uint32_t count;
    uint32_t capacity;
  };

  enum class Miss : uint8_t { kNone, kEmpty, kFull };
  struct BinHistory {
    uint16_t slot_count;
    Miss last_miss;
  };

  struct Account {
    std::atomic<size_t> granted;  // Bytes that its bins can hold.
    size_t freed_run;
    unsigned refusals;  // Of a deeper bin, for want of budget.
  };

  // The owner's stay in its cache.
  class Visit {
   public:
    Visit() : gate_(own_gate) {
      gate_->busy.store(true, std::memory_order_relaxed);
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    Visit(const Visit&) = delete;
    ~Visit() { gate_->busy.store(false, std::memory_order_release); }
    // To be asked once.
    explicit operator bool() const { return !gate_->closed.load(std::memory_order_acquire); }
    ThreadCache* operator->() const { return static_cast<ThreadCache*>(gate_); }

   private:
    Gate* gate_;
  };

  static void prepare_for_miss(Lane& lane);
  static void create_own();
  static void retire_own(void* cache);
  void note_miss(Lane& lane, SizeClass size_class, Miss miss);
  void deepen(Lane& lane, SizeClass size_class);
  void empty(uint16_t account, bool return_blocks);

  Bin bins_[kMaxCachedLanes * kClassCount];
  BinHistory history_[kMaxCachedLanes * kClassCount];
  Account accounts_[kMaxCachedLanes];
};

// The free of a small block that needs nothing else. False leaves the block to the caller.
inline bool free_to_cache(void* block) {
  const page_map::Leaf* leaf = page_map::leaf_of(block);
  if (!leaf) [[unlikely]]
    return false;
  const uint16_t bin = leaf->bins[page_map::index_at(block, 0)].load(std::memory_order_relaxed);
  return ThreadCache::push(bin, block);
}

}  // namespace ompmem::pool
