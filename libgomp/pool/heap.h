// The pool's front door. A heap divides one provider's memory into blocks, and never reads or
// writes a block itself.
#pragma once

#include "libgomp/pool/arenas.h"
#include "libgomp/pool/block.h"
#include "libgomp/pool/central_lists.h"
#include "libgomp/pool/pending_frees.h"
#include "libgomp/pool/thread_cache.h"

namespace ompmem::pool {

struct Allocation {
  void* block;
  Failure failure{};
};

class Heap {
 public:
  // Heaps and their lists last as long as the process. Both are null if there is no memory. Threads
  // have bins for only so many lists, so a heap may do without them for its labelled ones.
  static Heap* create(Provider& provider, PendingFrees* pending_frees = nullptr,
                      bool caches_labelled = true);
  CentralLists* plain_lists(Label label);  // Made at the first call for that label.

  // Gives back every chunk, with the blocks in it, and leaves the provider alone until the heap is
  // reopened. No thread may be using the heap.
  Failure close();
  void begin_close();  // Only keeps other heaps' shortages and trims out, until then.
  void reopen();

  // Counts a request that its user met with a block that the heap had given before.
  void note_reuse() { reuses_.fetch_add(1, std::memory_order_relaxed); }

  struct Request {
    size_t size;  // From 1 to kLargestRequest.
    size_t alignment = kMinAlignment;
    bool zeroed = false;
    Label label{};
    CentralLists* plain_lists = nullptr;  // If there is one for that label.
    bool has_fallback = false;  // It may be refused quickly while refusals come thick and fast.
    bool staggered = false;     // A large block need not start a page. Its slack is then set here.
  };
  // A block, or none after giving back all that was free. Unless it is staggered, it has
  // block_size(size, alignment) bytes.
  Allocation allocate(const Request& request);

  // Holds so many free bytes in a row, for blocks of any size.
  Failure reserve(size_t size, bool survives_trim);

  // Empties every thread's cache and gives back all that is free.
  Failure trim() { return trim(Extents::Trim::kAll); }

  // Gives back its free pages if they have grown by much, since malloc is about to need some.
  void make_room_for_others();

  // For when the last user has gone: keeps only the policy's reserve.
  void trim_to_reserve();

  Provider& provider() const { return extents_.provider(); }
  PendingFrees* pending_frees() const { return pending_frees_; }
  const CentralLists& labelled_lists() const { return labelled_lists_; }

  Statistics statistics();

  // Free small blocks too. `visit` runs under the heap's lock.
  template <class Visit>
  void for_each_block(Visit visit) {
    const auto visit_span = [&](Span& span) {
      if (page_map::span_of(span.base) != &span) return;
      for (size_t index = 0; index < (span.lists ? span.block_count : 1); ++index)
        visit(Block(span.base + span.lead() + index * span.block_size, span));
    };
    extents_.for_each_span(visit_span);
    arenas_.for_each([&](Extents& arena) { arena.for_each_span(visit_span); });
  }

  static void trim_all();
  static bool release_expired();  // Returns whether more may expire.
  // For a shortage outside any heap: those that consume what is lacking give back what they keep.
  static void trim_consumers(Resource lacking);
  static void on_fork(ForkPhase phase);

  Heap(Provider& provider, PendingFrees* pending_frees);
  Links<Heap> links;

 private:
  void drain();
  Extents& extents_of(const Span& span) { return span.arena ? arenas_.of(span) : extents_; }

  Milliseconds quiet_since_ = 0;  // These two are the expiry thread's.
  size_t seen_freed_run_ = 0;
  friend class Block;

  struct Result {
    void* block;
    Failure failure;
    size_t dirty_size = 0;  // The rest is known to be zero.
  };
  Result refill(CentralLists& lists, SizeClass size_class, bool single, RetryLevel level);
  Result take_cached(const Request& request);
  Result allocate_small(const Request& request, RetryLevel level);
  Result allocate_large(const Request& request, RetryLevel level);
  template <class Attempt>
  Failure with_retries(Attempt attempt);
  template <class Attempt>
  Failure retry_in_shortage(Attempt attempt);
  template <class Action>
  static void for_each_open(Action action);
  template <class Action>
  bool for_each_rival(Resource lacking, Action action);
  void add(CentralLists& lists, bool cached);
  bool has_pending() const;
  bool collect();
  void free_small(CentralLists& lists, SizeClass size_class, void* block);
  Failure resize(Span* span, size_t size, size_t alignment);
  Failure trim(Extents::Trim how);
  size_t shrink_threshold() const;
  bool is_shrinking() const;
  void note_freed_run(size_t bytes);
  void end_freed_run();

  PendingFrees* const pending_frees_;
  GrowingList<CentralLists> all_lists_;
  Extents extents_;
  Arenas arenas_{extents_};
  CentralLists labelled_lists_;
  std::atomic<uint16_t> account_{0};  // In thread caches; 0 while none of its lists has bins.
  std::atomic<uint64_t> reuses_{0};
  std::atomic<bool> closed_{false};
  std::atomic<unsigned> visitors_{0};  // Threads at work here on behalf of other heaps.
  unsigned forks_at_close_ = 0;

  // After a long run of frees with no refill the caches are emptied and bypassed, or a few cached
  // blocks would keep most chunks alive. If allocation then resumes, "long" doubles.
  alignas(kCacheLine) std::atomic<size_t> freed_run_{0};
  std::atomic<size_t> learned_run_{0};
};

}  // namespace ompmem::pool
