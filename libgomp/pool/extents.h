#pragma once

#include <atomic>

#include "libgomp/pool/checker.h"
#include "libgomp/pool/colours.h"
#include "libgomp/pool/retention.h"
#include "libgomp/pool/retry_level.h"
#include "libgomp/pool/shortage.h"
#include "libgomp/pool/statistics.h"
#include "libgomp/pool/tiling.h"
#include "libgomp/support/mutex.h"

namespace ompmem::pool {

struct SpanRequest {
  Use use;
  size_t size;   // Whole pages.
  size_t block;  // If `size` is not to be had, whole blocks of this many bytes will do.
  size_t alignment = kPageSize;
  bool zeroed = false;  // The caller will clear the span's dirty part.
  RetryLevel level = RetryLevel::kNormal;
  size_t lead_step = kPageSize;  // A large block may start at a multiple of this in its page.
  size_t slack = 0;              // Of `size`, and so free for that.

  bool is_thorough() const { return level == RetryLevel::kThorough; }
};

struct TakenSpan {
  Span* span = nullptr;
  size_t dirty_size = 0;  // The rest is known to be zero.
  Failure failure = kNoRecords;
};

// A heap's pages: hands out spans, and decides when chunks are fetched and given back.
// The provider is called with no lock held, so a slow driver holds up no other thread.
class Extents {
 public:
  Extents(Provider& provider, Heap* heap, AddressIndex& index = Tiling::all_chunks)
      : provider_(provider), tiling_(heap, index) {}

  // The span's page-map nodes exist; entering it there is up to the caller.
  TakenSpan take(const SpanRequest& request);

  // Never calls the provider. True asks for release_excess() once the caller holds no lock.
  [[nodiscard]] bool put(Span* span);
  void release_excess();

  // Frees some pages of a span that is in no page map, and leaves the rest of it in use. The caller
  // sees to the excess.
  Failure put_part(const char* base, size_t size);

  // Gives a large block `size` bytes without copying it. Its base may change.
  Failure resize(Span* span, size_t size, size_t alignment, bool thorough);

  // Sees to it that a reserved chunk has so many free bytes in a row.
  Failure reserve(size_t size, bool survives_trim, bool thorough);

  enum class Trim {
    kForRetry,   // All that is free, because a request has failed.
    kAll,        // Reserved chunks too, and forget what was learned about keeping.
    kToReserve,  // Idle chunks beyond the policy's reserve, and forget too.
  };
  Failure trim(Trim how);

  // Gives back every chunk, with the blocks in it. One that the provider refuses is lost.
  Failure release_all();

  // Calls `look` with the span, free or in use, that holds the address, under the lock.
  template <class Look>
  bool look_around(const void* address, Look look) {
    const Lock lock(mutex_);
    Span* span = tiling_.span_around(address);
    if (span) look(*span);
    return span != nullptr;
  }

  template <class Visit>
  void for_each_span(Visit visit) {
    const Lock lock(mutex_);
    for (const Chunk& chunk : tiling_.chunks())
      for (Span* span = chunk.first; span; span = span->above) visit(*span);
  }

  // What is idle beyond so many bytes expires; SIZE_MAX if nothing does.
  size_t expires_above() const { return expires_above_.load(std::memory_order_relaxed); }

  // Releases the chunks that have. Returns whether others may.
  bool release_expired();

  // Whether that block has a chunk to itself, which can shrink with it.
  bool can_shrink_chunk(const Span& span);

  // Whether so many bytes more are free between blocks than at some time since the last trim.
  bool has_gained_free(size_t size);

  bool exceeds_reserve();
  void count(Statistics& statistics);
  void on_fork(ForkPhase phase);

  Provider& provider() const { return provider_; }
  bool is_busy() const { return mutex_.is_held(); }
  bool affords_arenas() const {
    return affords_arenas_.load(std::memory_order_relaxed) &&
           !has_reserved_.load(std::memory_order_relaxed);
  }
  Shortage& shortage() { return shortage_; }
  size_t keep() const { return keep_.load(std::memory_order_relaxed); }
  size_t cache_budget(size_t threads) const {
    constexpr size_t kLeastShare = 128 * kKiB;
    const size_t budget = cache_budget_.load(std::memory_order_relaxed);
    return shares_cache_budget_.load(std::memory_order_relaxed)
               ? std::max(budget / threads, std::min(budget, kLeastShare))
               : budget;
  }

 private:
  using Chunks = List<Chunk>;

  TakenSpan reuse(const SpanRequest& request);
  TakenSpan grow(const SpanRequest& request);
  TakenSpan cut(Span* span, const SpanRequest& request);
  Policy ask_policy();
  Span* adopt(const Region& region, Use use);
  void attach(Chunk* chunk);
  size_t spare_for(const SpanRequest& request, size_t room) const;
  size_t plan_chunk(SpanRequest request) const;
  Failure resize_chunk(Span* span, size_t size, size_t alignment, bool thorough);
  size_t allowance(size_t more_in_use = 0) const;  // For idle chunks.
  void check_if_due() {
    if (checks_.is_due(tiling_.held())) tiling_.check_invariants();
  }
  bool may_release() const;
  bool has_excess();
  bool oldest_idle_has_expired();
  size_t detach_idle_beyond(size_t allowance, Chunks& detached);
  void detach_free_parts(Chunks& detached);
  size_t detach_reserved(Chunks& detached, bool even_lasting = false);
  TakenSpan regrow_reserve(const SpanRequest& request);
  void free_all_spans(Chunk& chunk);
  void detach(Chunk* chunk, Chunks& detached);
  Failure release(Chunks& detached);

  Provider& provider_;
  std::atomic<size_t> keep_{0};  // Some of the policy's values, for readers without the lock.
  std::atomic<size_t> cache_budget_{0};
  std::atomic<bool> shares_cache_budget_{false};
  std::atomic<bool> affords_arenas_{false};
  std::atomic<bool> has_reserved_{false};  // A reserve is to serve as many blocks as fit in it.
  std::atomic<size_t> expires_above_{SIZE_MAX};
  Shortage shortage_;

  alignas(kCacheLine) Mutex mutex_{LockRank::kExtents};
  Policy policy_;
  Retention retention_;
  Colours colours_;
  Milliseconds retry_release_at_ = 0;  // After the provider refused one; else 0.
  Milliseconds last_look_ = 0;
  unsigned clock_skips_ = 0;
  size_t least_free_ = 0;
  Statistics counts_;  // Of large requests, fetches and the peak.
  CheckSchedule checks_;
  Tiling tiling_;
};

}  // namespace ompmem::pool
