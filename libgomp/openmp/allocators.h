// Allocator records and their handles.
//
// Equal trait sets without pool_size share one record, which lasts for ever, has a small number as
// its handle and plain lists in the heap. Any other allocator has a private record, whose handle
// holds its index and generation, so that a stale handle is recognised.
#pragma once

#include <atomic>

#include "libgomp/heaps/pool.h"
#include "libgomp/openmp/fast_path.h"
#include "libgomp/openmp/traits.h"

namespace ompmem::openmp {

class alignas(kCacheLine) Allocator {
 public:
  // Null for a handle that is not one of ours, or no longer.
  static Allocator* find(Handle handle);
  static Allocator* owner_of(pool::Label label);

  // Null if there is no memory. Each call needs its own destroy().
  static Handle create(const Traits& traits);
  static bool destroy(Handle handle);

  // One that cannot be destroyed, and the same for equal traits. Null if there is no memory.
  static Handle predefine(const Traits& traits);

  Handle handle() const;
  const Traits& traits() const { return traits_; }
  bool is_private() const { return index_ >= kSharedRecords; }

  // What the calling task gets from this allocator now. It may load libraries.
  MemoryKind current_kind(size_t size = pool::kLargestSmall) const;

  // The built-in pool of that kind. Null if there is no memory.
  heaps::Pool* current_pool(size_t size = pool::kLargestSmall) {
    heaps::Pool* fixed = fixed_pool_.load(std::memory_order_acquire);
    return fixed ? fixed : find_pool(size);
  }

  pool::Label label(size_t alignment) const { return {owner(), alignment}; }

  // Threads have bins for only so many plain lists, and a machine may have many nodes.
  bool may_be_plain(const MemoryKind& kind, size_t size, size_t alignment) {
    return !is_private() && !kind.placement.follows_thread() && !kind.placement.divides_blocks() &&
           pool::suits_plain_lists(size, alignment) &&
           (alignment == traits_.alignment || claim_row(row_of(alignment)));
  }

  // These let the calling thread's next small requests take the fast path of a private record. The
  // second is for a block's free, during which another thread may destroy its allocator.
  void borrow_credit(const heaps::Pool& pool);
  static void borrow_credit_for_frees(pool::Label label);

 private:
  friend class Registry;

  // What credit is borrowed on. One word, so that all of it is of one generation.
  struct CreditTerms {
    uint16_t generation;
    uint16_t first_bin;
    uint32_t alignment;
  };

  uint64_t owner() const {
    return uint64_t{generation_.load(std::memory_order_relaxed)} << pool::Label::kRecordBits |
           index_;
  }
  heaps::Pool* find_pool(size_t size);
  bool claim_row(unsigned row);
  static void borrow(uint64_t owner, CreditTerms terms, bool follows_default_device);

  Traits traits_;
  uint32_t index_ = 0;
  std::atomic<uint16_t> generation_{0};  // Odd while a private record is in use.
  std::atomic<uint16_t> rows_{0};        // Those beyond its own alignment that have plain lists.
  std::atomic<heaps::Pool*> fixed_pool_{nullptr};  // If it is the same for every request.
  std::atomic<uint64_t> terms_for_frees_{0};
  size_t users_ = 0;
  Allocator* next_ = nullptr;  // Among the vacant records, or the lasting ones.
};

// A handle that libgomp itself may have made: a pointer from malloc.
bool is_foreign(Handle handle);

// Lets such requests with `handle`, which means `allocator`, take the fast path if they can.
void open_fast_path(Handle handle, Allocator& allocator, size_t size, size_t alignment);

// From now on, what the handle means, or what the unified space means, depends on the thread.
void close_fast_path(Handle handle);
void divide_unified_fast_paths();

void on_fork(ForkPhase phase);

}  // namespace ompmem::openmp
