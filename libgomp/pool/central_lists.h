#pragma once

#include <span>

#include "libgomp/pool/extents.h"

namespace ompmem::pool {

// A heap's free small blocks, for each size class. The blocks of plain lists share a label, so that
// the fast path need not record it; labelled lists keep one for each block. All the lists of a heap
// share its extents.
class CentralLists {
 public:
  struct Setup {
    Heap* heap;
    Extents* extents;
    bool labelled;
    Label label;
  };
  explicit CentralLists(const Setup& setup) : setup_(setup) {}

  struct Taken {
    unsigned count = 0;
    bool first_is_zero = false;
    Failure failure = kNoRecords;
  };
  // Fills some of `blocks`. It may call the provider, so the caller must hold no lock.
  Taken take(SizeClass size_class, std::span<void*> blocks, RetryLevel level);

  // Never calls the provider. True asks for Extents::release_excess().
  [[nodiscard]] bool put(SizeClass size_class, std::span<void* const> blocks);

  // Returns the unused spans to the extents, which the caller then trims.
  void free_unused();

  // Whether the span itself has the block, and not a user or a thread cache.
  bool has_free(const Span& span, unsigned index);

  // For a heap that gives back its chunks with all that is in them.
  void forget();

  void count(Statistics& statistics);
  void on_fork(ForkPhase phase);

  bool is_plain_for(Label label) const { return !setup_.labelled && setup_.label == label; }
  size_t alignment() const { return setup_.label.alignment(); }

  // The bytes of a chunk that one block may keep from other use.
  size_t stride(SizeClass size_class) const {
    return align_up(kClassSize[size_class], alignment());
  }

  Extents& extents() const { return *setup_.extents; }

  // Set once, by ThreadCache::enroll(). Both stay 0 for lists that threads do not cache.
  uint16_t first_bin = 0;
  uint16_t account = 0;

  std::atomic<uint64_t> cached_requests{0};  // Those of bins that have since been emptied.

  std::atomic<CentralLists*> next_in_list{nullptr};

 private:
  struct alignas(kCacheLine) Class {
    Mutex mutex{LockRank::kSizeClass};
    List<Span> partial;  // The spans that have both free blocks and used ones.
    List<Span> unused;   // Wholly free, and kept up to a share of `held`.
    size_t held = 0;     // Bytes in all its spans.
    size_t unused_bytes = 0;
    size_t blocks_out = 0;
    uint64_t takes = 0;
    CheckSchedule checks;

    void forget() {
      partial = unused = {};
      held = unused_bytes = blocks_out = takes = 0;
    }
  };

  static Taken take_from_partial(Class& spans, std::span<void*> blocks);
  bool format(Span* span, SizeClass size_class, size_t dirty_size);
  static void take_unused(Class& spans, size_t most, List<Span>& taken);
  bool free_spans(List<Span>& spans);
  void check_invariants(const Class& spans) const;

  Setup setup_;
  Class classes_[kClassCount];
};

}  // namespace ompmem::pool
