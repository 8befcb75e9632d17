#include "libgomp/pool/extents.h"

#include <algorithm>

#include "libgomp/pool/page_map.h"

namespace ompmem::pool {

TakenSpan Extents::take(const SpanRequest& request) {
  const TakenSpan reused = reuse(request);
  return reused.span ? reused : grow(request);
}

TakenSpan Extents::reuse(const SpanRequest& request) {
  const size_t patience = request.thorough ? SIZE_MAX : 8;
  const size_t least = align_up(request.block, kPageSize);
  const Lock lock(mutex_);
  const size_t adoption_limit = request.use == Use::kSmall ? policy_.max_small_chunk : SIZE_MAX;
  const auto find = [&](size_t size) {
    return tiling_.find_free(request.use, size, request.alignment, patience, adoption_limit);
  };
  Span* span = find(request.size);
  if (!span && least < request.size) span = find(least);
  if (!span) return {};
  tiling_.claim(span, request.use);
  return cut(span, request);
}

// Cuts the request out of a span in use and frees the rest, or all of it on failure.
TakenSpan Extents::cut(Span* span, const SpanRequest& request) {
  const size_t offset = padding(span->base, request.alignment);
  const size_t room = span->size - offset;
  const size_t size =
      room >= request.size ? request.size : align_up(room - room % request.block, kPageSize);
  const size_t entered = request.use == Use::kSmall ? size : kPageSize;
  if (!tiling_.reserve_records() || !page_map::prepare(span->base + offset, entered)) {
    tiling_.free(span);
    return {};
  }
  span = tiling_.narrow(span, offset, size);
  char*& untouched = span->chunk->untouched;
  const size_t dirty_size = std::clamp(untouched, span->base, span->end()) - span->base;
  untouched = std::max(untouched, span->end());
  return {span, dirty_size, Outcome::kDone};
}

TakenSpan Extents::grow(const SpanRequest& request) {
  const Policy policy = provider_.policy();
  keep_.store(policy.keep, std::memory_order_relaxed);
  cache_budget_.store(policy.cache_budget, std::memory_order_relaxed);
  size_t size = 0;
  {
    const Lock lock(mutex_);
    policy_ = policy;
    size = plan_chunk(request);
  }
  const size_t least = align_up(request.block, policy.granule);
  Region region;
  for (;;) {
    const bool zeroed = request.zeroed && size == request.size;
    const Outcome outcome = provider_.acquire(region, size, request.alignment, zeroed);
    if (outcome == Outcome::kDone) break;
    if (outcome == Outcome::kError || size == least) return {.outcome = outcome};
    size = align_up(std::max<size_t>(size / 4 / request.block, 1) * request.block, policy.granule);
  }
  Span* span = Tiling::new_chunk(region, request.use);
  if (!span) {
    provider_.release(region);
    return {};
  }
  const Lock lock(mutex_);
  tiling_.attach(span->chunk);
  retention_.fetched(region.size);
  return cut(span, request);
}

size_t Extents::plan_chunk(const SpanRequest& request) const {
  const size_t held = tiling_.held(request.use);
  const bool small = request.use == Use::kSmall;
  size_t growth = std::clamp(held / policy_.growth_divisor, policy_.min_chunk,
                             small ? policy_.max_small_chunk : policy_.max_large_chunk);
  if (small && growth >= kHugePage) return align_up(growth, std::max(kHugePage, policy_.multiple));
  if (!small && retention_.would_refetch(request.size)) {
    // Blocks come and go here, and they coalesce only within a chunk.
    constexpr size_t kRoomiest = 256 * kMiB;
    growth = std::max(growth, std::min(held / 4, kRoomiest));
  } else if (request.size >= policy_.own_chunk_from) {
    growth = 0;
  }
  // Room for whole requests: the next ones are likely to be of the same size.
  const size_t stride = align_up(request.size, request.alignment);
  const size_t more = std::max<size_t>(divide_up(growth, stride), 1) - 1;
  return align_up(more * stride + request.size, policy_.multiple);
}

bool Extents::put(Span* span) {
  const Lock lock(mutex_);
  tiling_.free(span);
  return has_excess();
}

bool Extents::has_excess() const {
  if (!tiling_.discarded().empty()) return true;
  if (tiling_.idle_bytes() <= policy_.keep) return false;
  if (retry_release_at_ != 0 && coarse_now() < retry_release_at_) return false;
  return tiling_.idle_bytes() > policy_.keep + retention_.learned() || oldest_idle_has_expired();
}

bool Extents::oldest_idle_has_expired() const {
  return retention_.has_expired(coarse_now() - tiling_.idle().front()->idle_since);
}

void Extents::release_excess() {
  Chunks evicted;
  {
    const Lock lock(mutex_);
    retry_release_at_ = 0;
    while (tiling_.idle_bytes() > policy_.keep && oldest_idle_has_expired()) {
      retention_.forgot(tiling_.idle().front()->region.size);
      evict(tiling_.idle().front(), evicted);
    }
    retention_.gave_back(evict_idle_beyond(policy_.keep + retention_.learned(), evicted));
  }
  release(evicted);
}

void Extents::trim(Trim how) {
  Chunks evicted;
  {
    const Lock lock(mutex_);
    if (how != Trim::kForRetry) retention_ = {};
    if (how != Trim::kToReserve) evict_free_parts(evicted);
    evict_idle_beyond(how == Trim::kToReserve ? policy_.reserve : 0, evicted);
  }
  release(evicted);
}

// Returns the bytes evicted, not counting inherited chunks, which always go.
size_t Extents::evict_idle_beyond(size_t allowance, Chunks& evicted) {
  while (!tiling_.discarded().empty()) evict(tiling_.discarded().front(), evicted);
  const size_t before = tiling_.idle_bytes();
  while (tiling_.idle_bytes() > allowance) {
    // A chunk that cannot stay in any case must not push the others out first.
    Chunk* newest = tiling_.idle().back();
    evict(newest->region.size > allowance ? newest : tiling_.idle().front(), evicted);
  }
  return before - tiling_.idle_bytes();
}

void Extents::evict_free_parts(Chunks& evicted) {
  // Each hole may cost the process one of its limited number of mappings.
  constexpr size_t kMostHoles = 1024;
  const size_t granule = policy_.granule;
  const size_t least = std::max({policy_.min_chunk, 2 * granule, tiling_.held() / kMostHoles});
  while (tiling_.reserve_records()) {
    Span* span = tiling_.find_releasable(least);
    if (!span) return;
    tiling_.claim(span, span->chunk->use);
    const size_t offset = padding(span->base, granule);
    span = tiling_.narrow(span, offset, (span->size - offset) / granule * granule);
    if (!tiling_.isolate(span)) return tiling_.free(span);
    tiling_.detach(span->chunk);
    evicted.push_back(span->chunk);
  }
}

void Extents::evict(Chunk* chunk, Chunks& evicted) {
  tiling_.claim(chunk->first, chunk->use);
  tiling_.detach(chunk);
  evicted.push_back(chunk);
}

void Extents::release(Chunks& evicted) {
  constexpr Milliseconds kPauseAfterRefusal = 1000;
  while (Chunk* chunk = evicted.pop_front()) {
    if (provider_.release(chunk->region) || chunk->first->inherited) {
      Tiling::delete_chunk(chunk);
      continue;
    }
    const Lock lock(mutex_);
    tiling_.attach(chunk);
    tiling_.free(chunk->first);
    retry_release_at_ = coarse_now() + kPauseAfterRefusal;
  }
}

Outcome Extents::resize(Span* span, size_t size, size_t alignment) {
  {
    const Lock lock(mutex_);
    if (span->inherited || !tiling_.reserve_records()) return Outcome::kError;
    const Span* above = span->above;
    const size_t room = span->size + (above && above->is_free ? above->size : 0);
    const bool resizable = span->chunk->region.flexible && room == span->chunk->region.size;
    const bool returns_much =
        size < span->size && room - size > policy_.keep + retention_.learned();
    if (size <= room && !(resizable && returns_much)) {
      tiling_.absorb_above(span);
      tiling_.narrow(span, 0, size);
      span->chunk->untouched = std::max(span->chunk->untouched, span->end());
      return Outcome::kDone;
    }
    if (!resizable) return Outcome::kError;
  }
  return resize_chunk(span, size, alignment);
}

// Has the provider resize a chunk whose only block is `span`.
Outcome Extents::resize_chunk(Span* span, size_t size, size_t alignment) {
  page_map::Spares spares;
  if (size > span->size && !spares.fill()) return Outcome::kError;
  const size_t old_size = span->size;
  Chunk* chunk = nullptr;
  size_t chunk_size = 0;
  {
    const Lock lock(mutex_);
    chunk = span->chunk;
    tiling_.absorb_above(span);
    if (!span->fills_chunk()) {  // Another thread has just taken some of it.
      tiling_.narrow(span, 0, old_size);
      return Outcome::kError;
    }
    tiling_.detach(chunk);
    chunk_size = align_up(size, policy_.granule);
  }
  // The old address may be another thread's as soon as the provider has moved the chunk.
  page_map::set(span->base, kPageSize, nullptr, 0);
  const Outcome outcome = provider_.resize(chunk->region, chunk_size, alignment);
  page_map::prepare(chunk->region.base, kPageSize, std::move(spares));
  page_map::set(chunk->region.base, kPageSize, span, 0);

  const Lock lock(mutex_);
  if (chunk->region.size > span->size) retention_.fetched(chunk->region.size - span->size);
  if (chunk->region.size < span->size) retention_.gave_back(span->size - chunk->region.size);
  span->base = chunk->region.base;
  span->size = chunk->region.size;
  chunk->untouched = chunk->end();
  tiling_.attach(chunk);
  const bool fits = size <= span->size;
  // Without a record for the tail, the block simply keeps it.
  if (tiling_.reserve_records()) tiling_.narrow(span, 0, fits ? size : old_size);
  return fits ? Outcome::kDone : outcome;
}

bool Extents::exceeds_reserve() {
  const Lock lock(mutex_);
  return tiling_.held() > policy_.reserve;
}

bool Extents::contains(const void* address) {
  const Lock lock(mutex_);
  for (const Chunk& chunk : tiling_.chunks())
    if (address >= chunk.region.base && address < chunk.end()) return true;
  return false;
}

void Extents::on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kInChild && !provider_.survives_fork()) {
    for (Chunk& chunk : tiling_.chunks()) {
      provider_.disown(chunk.region);
      // Frees of the parent's small blocks must not reach a thread cache.
      for (Span* span = chunk.first; span; span = span->above)
        if (chunk.use == Use::kSmall && !span->is_free)
          page_map::set(span->base, span->size, span, 0);
    }
    tiling_.disinherit();
    retention_ = {};
  }
  hold_across_fork(mutex_, phase);
}

}  // namespace ompmem::pool
