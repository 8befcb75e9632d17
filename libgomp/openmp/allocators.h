// Allocator records and their handles.
//
// Equal trait sets without pool_size share one record, which lasts for ever, has a small number as
// its handle and a plain lane in the pool. Any other allocator has a private record, whose handle
// holds its index and generation, so that a stale handle is recognised.
#pragma once

#include <atomic>

#include "libgomp/openmp/fast_path.h"
#include "libgomp/openmp/traits.h"
#include "libgomp/pool/heap.h"

namespace ompmem::openmp {

// Where an allocator's blocks come from. One in the unified space has a source for each device,
// and one with a placement for each that it has resolved to.
struct Source {
  linux::Kind kind;
  pool::Heap* heap;
  pool::CentralLists*
      plain_lists;  // Null for a private record, and where no route could lead to it.
  const Source* next;
};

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

  const Traits& traits() const { return traits_; }
  bool has_pool_size() const { return traits_.pool_size != kNoPoolSize; }
  // What the calling task gets from this allocator now. It may load libraries.
  linux::Kind current_kind(size_t size = pool::kLargestSmall) const;
  const Source* source(linux::Kind kind);  // Null if there is no memory to make it.

  // A private record's labels have the requested size, and while tracing all have.
  pool::Label label(size_t alignment, size_t size, size_t usable_size) const;

  // Counts bytes against pool_size.
  bool charge(size_t size) { return !has_pool_size() || quota_.charge(size); }
  void refund(size_t size) {
    if (has_pool_size()) quota_.refund(generation_.load(std::memory_order_relaxed), size);
  }

  // Lets the calling thread's next small requests take the fast path of a private record.
  void borrow_credit(const Source& source);
  void borrow_credit_for_frees();

  // A tab's work while tracing, when none opens: they also tell the trace. Null and false do
  // nothing, and leave the request to the slow path.
  void* allocate_traced(size_t size, const void* caller);
  static bool free_traced(void* block, const void* caller);

 private:
  friend class Registry;
  bool is_private() const { return index_ >= kSharedRecords; }
  uint64_t owner() const;
  Handle handle() const;
  const Source* known_source(linux::Kind kind) const;

  Traits traits_;
  uint32_t index_ = 0;
  std::atomic<uint16_t> generation_{0};  // Odd while a private record is in use.
  std::atomic<const Source*> sources_{nullptr};
  size_t users_ = 0;
  Allocator* next_ = nullptr;  // Among the vacant records, or the lasting ones.
  pool::Quota quota_;
};

// A handle that libgomp itself may have made: a pointer from malloc.
bool is_foreign(Handle handle);

// Lets calls with `handle`, which means `allocator`, take the fast path if they can.
void open_fast_path(Handle handle, Allocator& allocator);

// From now on, what the handle means, or what the unified space means, depends on the thread.
void close_fast_path(Handle handle);
void close_unified_fast_paths();

void on_fork(ForkPhase phase);

}  // namespace ompmem::openmp
