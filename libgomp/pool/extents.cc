#include "libgomp/pool/extents.h"

#include <algorithm>
#include <memory>

#include "libgomp/pool/page_map.h"
#include "libgomp/support/last_error.h"

namespace ompmem::pool {

TakenSpan Extents::take(const SpanRequest& request) {
  const TakenSpan reused = reuse(request);
  if (reused.span || request.level == RetryLevel::kReuse) return reused;
  const TakenSpan grown = grow(request);
  // A failure that lacks no resource is the heap's own limit.
  const bool is_at_limit = grown.failure.is_shortage() && !grown.failure.lacking;
  if (const TakenSpan other =
          is_at_limit && request.is_thorough() ? regrow_reserve(request) : TakenSpan{};
      other.span)
    return other;
  return grown;
}

// An empty reserve that is too small for the request makes way for one that is large enough.
TakenSpan Extents::regrow_reserve(const SpanRequest& request) {
  Chunks detached;
  size_t size = 0;
  bool survives_trim = false;
  {
    const Lock lock(mutex_);
    size = detach_reserved(detached, true);
    for (const Chunk& chunk : detached) survives_trim |= chunk.survives_trim;
  }
  if (size == 0) return {};
  const KeepLastError keep;
  release(detached);
  const size_t wanted = request.size + request.alignment - kPageSize;
  if (reserve(std::max(size, wanted), survives_trim, true))
    (void)reserve(size, survives_trim, true);
  return reuse(request);
}

// The bytes that a small-block request takes from a span that is shorter than it wanted.
static size_t whole_blocks(size_t room, size_t block) {
  return align_up(room - room % block, kPageSize);
}

TakenSpan Extents::reuse(const SpanRequest& request) {
  const Lock lock(mutex_);
  const auto fits = [&](const Span& span) {
    if (padding(span.base, request.alignment) + request.size > span.size) return false;
    if (std::max(request.size, span.size) > policy_.exact_chunk_above)
      return span.fills_chunk() && is_aligned(span.base, request.alignment) &&
             span.size == align_up(request.size, policy_.granule);
    if (!span.fills_chunk() || span.chunk->use == Use::kReserved || request.is_thorough())
      return true;
    // One small survivor would keep all of a huge idle chunk, and take it from its purpose.
    return request.use == Use::kSmall
               ? span.size <= policy_.max_small_chunk
               : span.size <= std::max(policy_.max_large_chunk, 16 * request.size);
  };
  const auto fits_fewer_blocks = [&](const Span& span) {
    if (span.size >= request.size || !is_aligned(span.base, request.alignment)) return false;
    const size_t size = whole_blocks(span.size, request.block);
    return request.is_thorough() || size % request.block <= size / 32;
  };
  const size_t patience = request.is_thorough() ? SIZE_MAX : 8;
  Span* span = tiling_.find_free(request.use, request.size, patience, fits);
  if (const size_t least = align_up(request.block, kPageSize); !span && least < request.size)
    span = tiling_.find_free(request.use, least, patience, fits_fewer_blocks);
  // A last try takes room among blocks of the other use too.
  const Use other = request.use == Use::kSmall ? Use::kLarge : Use::kSmall;
  if (!span && request.is_thorough())
    span = tiling_.find_free(other, align_up(request.block, kPageSize), patience,
                             [&](const Span& it) { return fits(it) || fits_fewer_blocks(it); });
  if (!span) return {};
  tiling_.claim(span, request.use);
  return cut(span, request);
}

// Cuts the request out of a span in use and frees the rest, or all of it on failure.
TakenSpan Extents::cut(Span* span, const SpanRequest& request) {
  retention_.note_use(tiling_.in_use());
  const size_t offset = padding(span->base, request.alignment);
  const size_t room = span->size - offset;
  const size_t size = room >= request.size ? std::min(room, request.size + spare_for(request, room))
                                           : whole_blocks(room, request.block);
  const char* const base = span->base + offset;
  __builtin_prefetch(base, 1);  // As for a small block; here it is the TLB that misses.
  const bool is_mapped = request.use == Use::kSmall
                             ? page_map::prepare(base, size)
                             : page_map::leaf_of(base) || page_map::prepare(base, kPageSize);
  if (!is_mapped || !tiling_.reserve_records()) {
    tiling_.free(span);
    return {};
  }
  span = tiling_.narrow(span, offset, size);
  span->arena = span->colour = 0;
  if (request.use == Use::kLarge)
    colours_.assign(*span, request.lead_step, size - request.size + request.slack);
  char*& untouched = span->chunk->untouched;
  const size_t dirty_size = std::clamp(untouched, span->base, span->end()) - span->base;
  untouched = std::max(untouched, span->end());
  counts_.requests += request.use == Use::kLarge;
  check_if_due();
  return {span, dirty_size, {}};
}

Policy Extents::ask_policy() {
  const Policy policy = provider_.policy();
  keep_.store(policy.keep, std::memory_order_relaxed);
  cache_budget_.store(policy.cache_budget, std::memory_order_relaxed);
  shares_cache_budget_.store(policy.shares_cache_budget, std::memory_order_relaxed);
  affords_arenas_.store(policy.affords_arenas && policy.learns_to_keep, std::memory_order_relaxed);
  expires_above_.store(policy.expires && policy.learns_to_keep ? policy.reserve : SIZE_MAX,
                       std::memory_order_relaxed);
  return policy;
}

// A new chunk that is not yet attached. If there is no record for it, the region goes back.
Span* Extents::adopt(const Region& region, Use use) {
  Span* span = Tiling::new_chunk(region, use);
  if (!span) provider_.release(region);
  return span;
}

void Extents::attach(Chunk* chunk) {
  tiling_.attach(chunk);
  counts_.peak_held = std::max(counts_.peak_held, tiling_.held());
}

TakenSpan Extents::grow(const SpanRequest& request) {
  const Policy policy = ask_policy();
  const Shortage::Call call(shortage_);
  if (!request.is_thorough() && (call.must_wait_for_turn() || shortage_.is_exhausted())) return {};
  const size_t least = align_up(request.block, policy.granule);
  size_t size = least;
  Chunks detached;
  {
    const Lock lock(mutex_);
    policy_ = policy;
    if (!request.is_thorough())
      size = plan_chunk(request);
    else if (!shortage_.is_exhausted())
      size = align_up(request.size, policy.granule);
    // Idle chunks that could not serve this request make room for the one that will.
    retention_.note_use(tiling_.in_use() + request.size);
    if (may_release()) detach_idle_beyond(allowance(size), detached);
  }
  release(detached);
  Region region;
  for (;;) {
    const bool zeroed = request.zeroed && size == request.size;
    const Failure failure = provider_.acquire(region, size, request.alignment, zeroed);
    if (!failure) break;
    if (!failure.is_shortage() || size == least) return {.failure = failure};
    size = align_up(std::max<size_t>(size / 4 / request.block, 1) * request.block, policy.granule);
  }
  Span* span = adopt(region, request.use);
  if (!span) return {};
  const Lock lock(mutex_);
  attach(span->chunk);
  const TakenSpan taken = cut(span, request);
  if (request.use == Use::kLarge || policy_.learns_from_small) retention_.fetched(region.size);
  counts_.fetches += taken.span != nullptr;
  return taken;
}

Failure Extents::reserve(size_t size, bool survives_trim, bool thorough) {
  const Policy policy = ask_policy();
  size = align_up(size, policy.granule);
  has_reserved_ = true;
  const auto set_aside = [&](Span* span) {
    span->chunk->region.flexible = false;
    span->chunk->survives_trim |= survives_trim;
    tiling_.free(span);
    return Failure{};
  };
  const Shortage::Call call(shortage_);
  {
    const Lock lock(mutex_);
    policy_ = policy;
    const auto suits = [&](const Span& span) {
      return span.chunk->use == Use::kReserved || (span.fills_chunk() && span.size <= 2 * size);
    };
    if (Span* span = tiling_.find_free(Use::kReserved, size, SIZE_MAX, suits)) {
      tiling_.claim(span, Use::kReserved);
      return set_aside(span);
    }
  }
  if (!thorough && call.must_wait_for_turn()) return kNoRecords;
  Region region;
  const Failure failure = provider_.acquire(region, size, kPageSize, false);
  if (failure) return failure;
  Span* span = adopt(region, Use::kReserved);
  if (!span) return kNoRecords;
  const Lock lock(mutex_);
  attach(span->chunk);
  return set_aside(span);
}

// One more page for a lead: where it is a small part of the block, or would be left over in a span
// of `room` bytes that such blocks filled.
size_t Extents::spare_for(const SpanRequest& request, size_t room) const {
  if (!policy_.affords_spare_pages || colours_.wanted_lead(request.lead_step) <= request.slack ||
      request.is_thorough() || has_reserved_)
    return 0;
  return request.size >= 32 * policy_.multiple || room % request.size != 0 ? kPageSize : 0;
}

size_t Extents::plan_chunk(SpanRequest request) const {
  request.size += spare_for(request, 0);
  if (request.size > policy_.exact_chunk_above) return align_up(request.size, policy_.granule);
  const size_t held = tiling_.held(request.use);
  const bool small = request.use == Use::kSmall;
  size_t growth = std::clamp(held / policy_.growth_divisor, policy_.min_chunk,
                             small ? policy_.max_small_chunk : policy_.max_large_chunk);
  // Blocks of a good part of a page soon outrun the TLB, and soon fill a huge page. A heap
  // of this size can have one half empty.
  constexpr size_t kHugePagesFrom = 16 * kMiB;
  if (small && request.block >= kKiB && policy_.affords_huge_pages && held >= kHugePagesFrom)
    growth = std::max(growth, kHugePage);
  if (small && growth >= kHugePage) return align_up(growth, std::max(kHugePage, policy_.multiple));
  if (!small && policy_.learns_to_keep && retention_.would_refetch(request.size)) {
    // Blocks come and go here, and they coalesce only within a chunk.
    constexpr size_t kRoomiest = 256 * kMiB;
    growth = std::max(growth, std::min(held / 4, kRoomiest));
  } else if (request.size >= policy_.own_chunk_from) {
    growth = 0;
  }
  // Room for whole requests: the next ones are likely to be of the same size.
  const size_t stride = align_up(request.size, request.alignment);
  const size_t more = std::max<size_t>(divide_up(growth, stride), 1) - 1;
  return std::min(align_up(more * stride + request.size, policy_.multiple),
                  policy_.exact_chunk_above);
}

Failure Extents::resize(Span* span, size_t size, size_t alignment, bool thorough) {
  {
    const Lock lock(mutex_);
    if (span->inherited || span->size > policy_.exact_chunk_above || !tiling_.reserve_records())
      return kRefused;
    const Span* above = span->above;
    const size_t room = span->size + (above && above->is_free ? above->size : 0);
    const bool resizable = span->chunk->region.flexible && room == span->chunk->region.size;
    const bool returns_much = size < span->size && room - size > std::min(allowance(), size);
    if (size <= room && !(resizable && returns_much)) {
      tiling_.absorb_above(span);
      tiling_.narrow(span, 0, size);
      span->chunk->untouched = std::max(span->chunk->untouched, span->end());
      return {};
    }
    if (!resizable) return kRefused;
  }
  const Shortage::Call call(shortage_);
  if (size > span->size && !thorough && call.must_wait_for_turn()) return kNoRecords;
  return resize_chunk(span, size, alignment, thorough);
}

// Has the provider resize a chunk whose only block is `span`.
Failure Extents::resize_chunk(Span* span, size_t size, size_t alignment, bool thorough) {
  page_map::Spares spares;
  if (size > span->size && !spares.fill()) return kRefused;
  const size_t old_size = span->size;
  Chunk* chunk = nullptr;
  size_t chunk_size = 0;
  {
    const Lock lock(mutex_);
    chunk = span->chunk;
    tiling_.absorb_above(span);
    if (!span->fills_chunk()) {  // Another thread has just taken some of it.
      tiling_.narrow(span, 0, old_size);
      return kRefused;
    }
    tiling_.detach(chunk);
    // A block that has grown will grow again, and a part of a huge page never becomes a whole one.
    const bool rounds =
        size > old_size && !thorough && policy_.affords_huge_pages && size >= kHugePage;
    chunk_size =
        rounds ? size + padding(span->base + size, kHugePage) : align_up(size, policy_.granule);
  }
  // The old address may be another thread's as soon as the provider has moved the chunk.
  page_map::set_large(span->base, nullptr);
  const Failure failure = provider_.resize(chunk->region, chunk_size, alignment);
  page_map::prepare(chunk->region.base, kPageSize, std::move(spares));
  page_map::set_large(chunk->region.base, span);

  const Lock lock(mutex_);
  if (chunk->region.size > span->size) retention_.fetched(chunk->region.size - span->size);
  if (chunk->region.size < span->size) retention_.gave_back(span->size - chunk->region.size);
  span->base = chunk->region.base;
  span->size = chunk->region.size;
  chunk->untouched = chunk->end();
  attach(chunk);
  retention_.note_use(tiling_.in_use());
  const bool fits = size <= span->size;
  // Without a record for the tail, the block simply keeps it.
  if (tiling_.reserve_records()) tiling_.narrow(span, 0, fits ? size : old_size);
  check_if_due();
  return fits ? Failure{} : failure;
}

bool Extents::can_shrink_chunk(const Span& span) {
  const Lock lock(mutex_);
  return span.chunk->region.flexible && span.chunk->region.size >= policy_.own_chunk_from &&
         !span.below && (!span.above || (span.above->is_free && !span.above->above));
}

bool Extents::has_gained_free(size_t size) {
  const Lock lock(mutex_);
  const size_t free = tiling_.free_bytes() - tiling_.idle_bytes();
  least_free_ = std::min(least_free_, free);
  return tiling_.held(Use::kReserved) == 0 && free > least_free_ + size;
}

bool Extents::exceeds_reserve() {
  const Lock lock(mutex_);
  return tiling_.held() > policy_.reserve;
}

void Extents::count(Statistics& statistics) {
  const Lock lock(mutex_);
  statistics.requests += counts_.requests;
  statistics.fetches = counts_.fetches;
  statistics.held = tiling_.held();
  statistics.peak_held = counts_.peak_held;
  statistics.free += tiling_.free_bytes() + colours_.lead_bytes();
}

void Extents::on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kRepair && !provider_.survives_fork()) {
    for (Chunk& chunk : tiling_.chunks()) {
      provider_.disown(chunk.region);
      chunk.region.disowned = true;
      // Frees of the parent's small blocks must not reach a thread cache.
      for (Span* span = chunk.first; span; span = span->above) {
        // One that is on its way into the lists or out of them has no blocks in use.
        if (page_map::span_of(span->base) != span || !span->lists) continue;
        span->bin = 0;
        page_map::enter_small(*span);
      }
    }
    tiling_.disinherit();
    colours_ = {};
    retention_ = {};
  }
  if (phase == ForkPhase::kRepair) std::construct_at(&shortage_);
  mutex_.hold_across_fork(phase);
}

}  // namespace ompmem::pool
