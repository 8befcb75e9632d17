// Each thread keeps spare small blocks in bins, one for every size class of each CentralLists.
//  - A small block is in exactly one place: with the user, in a bin, or free in its span.
//  - The owner uses its bins without a lock or an atomic read-modify-write. It only marks itself
//    busy and checks that its cache is not closed.
//  - Another thread that wants the blocks closes the cache, has the kernel put a barrier on every
//    thread, and waits for `busy` to clear. The owner never waits: it bypasses a closed cache.
//  - A busy owner takes no lock but the metadata arena's, and never calls a provider.
//  - All live caches have room for all enrolled lists. When more are enrolled, every cache is
//    emptied and stays closed, and its owner makes a larger one at its next miss.
#pragma once

#include <atomic>
#include <span>

#include "libgomp/pool/central_lists.h"
#include "libgomp/pool/misuse.h"
#include "libgomp/pool/page_map.h"
#include "libgomp/pool/quota.h"

namespace ompmem::pool {

// A bin's number has 16 bits. Lists number 0 are none: their bins stay empty.
inline constexpr unsigned kMaxCachedLists = (UINT16_MAX + 1) / kClassCount;
inline constexpr unsigned kMaxBatch = 128;

struct CacheFlags {
  std::atomic<uint32_t> busy;  // Stored twice a call, and AMD's Zen is slow to store bytes.
  std::atomic<bool> closed;
};

// The calling thread's cache, or flags that are always closed. Initial-exec, because the TLS
// descriptors that a shared library gets by default would be a large part of a call.
[[gnu::visibility("hidden"),
  gnu::tls_model("initial-exec")]] extern constinit thread_local CacheFlags* own_cache;

// For a signal handler. The flags of threads without a cache are shared, and mean nothing.
bool is_in_own_cache();

class ThreadCache : CacheFlags {
 public:
  // A bin's offset among the bins, which saves the fast path a shift.
  static constexpr size_t place_of(size_t bin_index) { return bin_index * sizeof(Bin); }

  // A block from the calling thread's bin, or null.
  static void* pop(size_t bin_index) { return pop_at(place_of(bin_index)); }
  static void* pop_at(size_t place) {
    const Guard cache;
    if (!cache) [[unlikely]]
      return nullptr;
    return reinterpret_cast<Bin*>(reinterpret_cast<char*>(cache->bins_) + place)->pop();
  }

  // False if the calling thread's bin has no room, or the block is already on top of it.
  static bool push(size_t bin_index, void* block) {
    const Guard cache;
    if (!cache) [[unlikely]]
      return false;
    return cache->bins_[bin_index].push(block);
  }

  // The fast path of one owner's labelled blocks on one thread, paid from borrowed credit.
  struct alignas(kCacheLine) QuotaCredit {
    uint64_t key;  // Not 0, and ends in the owner's bits.
    Label label;
    uint32_t first_bin;  // Of the labelled lists.
    uint32_t alignment_mask;
    Quota* quota;  // Null if the owner has no limit.
    Quota::Era era;
    size_t bytes;
    size_t most_bytes;
  };

  // A labelled block, charged to its owner; or null.
  static void* pop_with_credit(uint64_t key, size_t size) {
    const Guard cache;
    if (!cache) [[unlikely]]
      return nullptr;
    QuotaCredit& credit = cache->credit_for(key);
    const size_t last_byte = (size - 1) | credit.alignment_mask;
    if (credit.key != key || last_byte >= kLargestSmall || size > credit.bytes) [[unlikely]]
      return nullptr;
    const SizeClass size_class = class_of(last_byte);
    void* block = cache->bins_[credit.first_bin + size_class].pop();
    if (!block) [[unlikely]]
      return nullptr;
    credit.bytes -= size;
    page_map::labelled_page_of(block).label(block, size_class) =
        credit.label.with_slack(kClassSize[size_class] - size);
    return block;
  }

  // Frees a labelled block and refunds its owner, whose credit `key` is likely to name. False does
  // nothing.
  static bool push_with_credit(void* block, uint64_t key) {
    const page_map::LabelledPage page = page_map::labelled_page_of(block);
    if (page.bin() == 0) return false;
    const Guard cache;
    if (!cache) [[unlikely]]
      return false;
    // With the right key, no address below depends on the label, which is slow to arrive.
    QuotaCredit* credit = &cache->credit_for(key);
    SizeClass size_class = page.bin() - credit->first_bin;
    if (credit->key != key || size_class >= kClassCount) [[unlikely]] {
      size_class = page.bin() % kClassCount;
      credit = &cache->credit_for(page.label(block, size_class).owner());
    }
    const Label label = page.label(block, size_class);
    const size_t bytes = credit->bytes + kClassSize[size_class] - label.slack();
    if (credit->label.owner() != label.owner() || bytes > credit->most_bytes ||
        !cache->bins_[page.bin()].push(block)) [[unlikely]]
      return false;
    credit->bytes = bytes;
    return true;
  }

  // Gets the calling thread credit, or brings it back to the middle of its range. Nothing
  // happens unless `permitted` holds once the thread is in its cache.
  static void borrow_credit(const QuotaCredit& credit, const std::atomic<bool>& permitted);
  static void return_own_credit(uint64_t key);

  // Of every thread; null stands for every quota, and none.
  static void recall_credit(const Quota* quota);

  // After pop() failed: how many blocks to fetch, the caller's included. At most kMaxBatch.
  static unsigned plan_refill(CentralLists& lists, SizeClass size_class);

  // Stores the blocks so that the first is popped first, and returns those that did not fit.
  static std::span<void*> refill(CentralLists& lists, SizeClass size_class,
                                 std::span<void*> blocks);

  struct Flush {
    unsigned count;    // Blocks that the caller must return to the lists.
    size_t freed_run;  // Bytes flushed since the thread's last refill, once that is many; else 0.
  };
  // After push() failed: stores the block, and moves older ones to `batch` to make room.
  static Flush flush(CentralLists& lists, SizeClass size_class, void* block,
                     void* (&batch)[kMaxBatch]);

  // Gives the lists bins while there are any. Lists with one account share one budget per thread;
  // account 0 opens a new one.
  static void enroll(CentralLists& lists, uint16_t account);
  static bool can_have_lists(size_t count);

  // Trims and exiting threads move the free blocks and spans of heaps that they are not using. They
  // do so under this lock, so that a count sees each in exactly one place.
  class [[nodiscard]] RegistryLock {
   public:
    RegistryLock();

   private:
    Lock lock_;
  };

  // Returns the blocks of every thread on this account to their lists, without a provider call.
  static void drain_all(const RegistryLock&, uint16_t account);

  // Drops them instead. No thread may be using the account.
  static void forget_all(uint16_t account);

  static void count_all(const RegistryLock&, uint16_t account, Statistics& statistics);

  // Whether the calling thread has the block in that bin.
  static bool has_own(size_t bin_index, const void* block);

  // In the child, other threads' caches are dropped, and so is all that did not survive the fork.
  static void on_fork(ForkPhase phase);

  Links<ThreadCache> links;

 private:
  // Blocks are in slots[1] to *cursor; slots[0] is null. All zeroes is both empty and full.
  struct alignas(32) Bin {
    void** cursor;
    void** slots;
    void** limit;
    uint64_t pops;  // Since the bin was last emptied.

    size_t capacity() const { return limit - slots; }
    size_t count() const { return cursor - slots; }
    void store(void* block) {
      void** const top = cursor + 1;
      *top = block;
      cursor = top;
    }

    void* pop() {
      if (cursor == slots) [[unlikely]]
        return nullptr;
      void* const block = *cursor--;
      if (!block) __builtin_unreachable();
      ++pops;
      return block;
    }

    bool push(void* block) {
      if (cursor == limit) [[unlikely]]
        return false;
      if (*cursor == block) [[unlikely]]
        return false;
      store(block);
      return true;
    }
  };

  static constexpr size_t kFirstCredits = 16;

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
  class Guard {
   public:
    Guard() : flags_(own_cache) {
      flags_->busy.store(1, std::memory_order_relaxed);
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    Guard(const Guard&) = delete;
    ~Guard() { flags_->busy.store(0, std::memory_order_release); }
    // To be asked once.
    explicit operator bool() const {
      return __builtin_expect(!flags_->closed.load(std::memory_order_acquire), true);
    }
    ThreadCache* operator->() const { return static_cast<ThreadCache*>(flags_); }

   private:
    CacheFlags* flags_;
  };

  static void prepare_for_miss(CentralLists& lists);
  static void create_own();
  static size_t size_for(size_t lists);
  static ThreadCache* create();
  void destroy();
  static void retire_own(void* cache);
  static bool make_room(const RegistryLock&);
  void note_miss(CentralLists& lists, SizeClass size_class, Miss miss);
  void deepen(CentralLists& lists, SizeClass size_class);
  template <class Action>
  void for_each_bin(uint16_t account, Action action);
  void empty(uint16_t account, bool return_blocks);
  QuotaCredit& credit_for(uint64_t key) {
    // A branch, so that the usual address waits for no load.
    if (credit_mask_ == kFirstCredits - 1) [[likely]]
      return first_credits_[key % kFirstCredits];
    return credits_[key & credit_mask_];
  }
  void note_eviction();
  void use_credits(QuotaCredit* credits, size_t count);
  void return_credits(const Quota* quota);
  static size_t live_count();  // At least 1.
  static void return_credit(QuotaCredit& credit);
  template <class Concerned, class Action>
  static void with_closed_caches(const RegistryLock&, Concerned concerned, Action action);

  std::atomic<bool> is_outgrown_;
  uint16_t room_;  // For so many lists.
  // Indexed by the low bits of the owner's record. It doubles when owners keep evicting each other.
  QuotaCredit* credits_;
  size_t credit_mask_;
  size_t evictions_;
  BinHistory* history_;  // These two lie after the bins.
  Account* accounts_;
  QuotaCredit first_credits_[kFirstCredits];
  Bin bins_[];
};

// The free of a small block that needs nothing else. False leaves the block to the caller.
[[gnu::always_inline]] inline bool free_to_bin(size_t bin, void* block) {
  // The block is next to be handed out, and a first write that misses the cache stalls every later
  // store. A prefetch is no access: it neither faults on device memory nor migrates managed memory.
  __builtin_prefetch(block, 1);
  return ThreadCache::push(bin, block);
}

// The same for a block whose page has a shortcut, as nearly all have.
[[gnu::always_inline]] inline bool free_by_shortcut(void* block) {
  const size_t bin = page_map::bin_by_shortcut(block);
  return __builtin_expect(page_map::has_shortcut(block), true) && free_to_bin(bin, block);
}

// Threads without a cache share their flags, so another allocator's block must not reach them.
[[gnu::always_inline]] inline bool free_to_cache(void* block) {
  const uint16_t bin = page_map::bin_of(block);
  return bin != 0 && free_to_bin(bin, block);
}

}  // namespace ompmem::pool
