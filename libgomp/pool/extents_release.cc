// The half of Extents that gives memory back.
#include <algorithm>
#include <utility>

#include "libgomp/pool/expiry.h"
#include "libgomp/pool/extents.h"
#include "libgomp/pool/page_map.h"

namespace ompmem::pool {

bool Extents::put(Span* span) {
  const Lock lock(mutex_);
  if (!span->lists && !span->inherited) colours_.note_free(*span);
  tiling_.free(span);
  check_if_due();
  return has_excess() || (tiling_.idle_bytes() > expires_above() && !expiry::is_watching());
}

Failure Extents::put_part(const char* base, size_t size) {
  const Lock lock(mutex_);
  if (!tiling_.reserve_records()) return kNoRecords;
  Span* span = tiling_.span_around(base);
  tiling_.free(tiling_.single_out(span, base - span->base, size));
  check_if_due();
  return {};
}

size_t Extents::allowance(size_t more_in_use) const {
  return policy_.keep +
         (policy_.learns_to_keep ? retention_.allowance(tiling_.in_use() + more_in_use) : 0);
}

bool Extents::may_release() const {
  return retry_release_at_ == 0 || coarse_now() >= retry_release_at_;
}

bool Extents::has_excess() {
  if (!tiling_.discarded().empty()) return true;
  if (tiling_.idle_bytes() <= policy_.keep || !may_release()) return false;
  if (tiling_.idle_bytes() > allowance()) return true;
  // Reading the clock costs a quarter of a free, so a busy heap does it only now and then.
  if (clock_skips_ == 0) return oldest_idle_has_expired();
  --clock_skips_;
  return false;
}

bool Extents::oldest_idle_has_expired() {
  constexpr unsigned kSkipsWhenBusy = 15;
  const Milliseconds now = coarse_now();
  if (std::exchange(last_look_, now) == now) clock_skips_ = kSkipsWhenBusy;
  const Tiling::IdleChunks& idle = tiling_.idle();
  for (Chunk* chunk = idle.back(); chunk->idle_since == 0; chunk = chunk->idle_links.previous)
    chunk->idle_since = now;
  return retention_.has_expired(now - idle.front()->idle_since);
}

void Extents::release_excess() {
  const Shortage::Call call(shortage_);
  Chunks detached;
  bool may_expire = false;
  {
    const Lock lock(mutex_);
    retry_release_at_ = 0;
    while (tiling_.idle_bytes() > policy_.keep && oldest_idle_has_expired()) {
      retention_.forgot(tiling_.idle().front()->region.size);
      detach(tiling_.idle().front(), detached);
    }
    retention_.gave_back(detach_idle_beyond(allowance(), detached));
    may_expire = tiling_.idle_bytes() > expires_above();
  }
  release(detached);
  if (may_expire) expiry::watch();
}

bool Extents::release_expired() {
  const Shortage::Call call(shortage_);
  Chunks detached;
  bool may_expire = false;
  {
    const Lock lock(mutex_);
    while ((may_expire = tiling_.idle_bytes() > expires_above()) && oldest_idle_has_expired()) {
      retention_.forgot(tiling_.idle().front()->region.size);
      detach(tiling_.idle().front(), detached);
    }
  }
  return release(detached) || may_expire;
}

Failure Extents::trim(Trim how) {
  const Shortage::Call call(shortage_);
  Chunks detached;
  {
    const Lock lock(mutex_);
    if (how != Trim::kForRetry) retention_ = {};
    if (how != Trim::kToReserve) detach_free_parts(detached);
    if (how == Trim::kAll) detach_reserved(detached);
    detach_idle_beyond(how == Trim::kToReserve ? policy_.reserve : 0, detached);
    least_free_ = tiling_.free_bytes();
    check_if_due();
  }
  return release(detached);
}

Failure Extents::release_all() {
  Failure failure;
  // An exiting thread may be releasing the excess, and attach again what is refused.
  for (;; shortage_.await_calls()) {
    Chunks detached;
    {
      const Lock lock(mutex_);
      if (tiling_.chunks().empty() && !shortage_.has_calls()) {
        retention_ = {};
        counts_ = {};
        colours_ = {};
        has_reserved_ = false;
        retry_release_at_ = 0;
        shortage_.note_movement();
        return failure;
      }
      while (Chunk* chunk = tiling_.chunks().front()) {
        free_all_spans(*chunk);
        detach(chunk, detached);
      }
    }
    while (Chunk* chunk = detached.pop_front()) {
      if (const Failure refusal = provider_.release(chunk->region)) failure = refusal;
      Tiling::delete_chunk(chunk);
    }
  }
}

// Frees every span, whatever blocks it has.
// NOLINTBEGIN(clang-analyzer-unix.Malloc): it takes Tiling::free for the C library's.
void Extents::free_all_spans(Chunk& chunk) {
  while (Span* span = chunk.first->is_free ? chunk.first->above : chunk.first) {
    if (page_map::span_of(span->base) == span)
      span->lists ? page_map::remove_small(*span) : page_map::set_large(span->base, nullptr);
    tiling_.free(span);
  }
}
// NOLINTEND(clang-analyzer-unix.Malloc)

// Returns their bytes.
size_t Extents::detach_reserved(Chunks& detached, bool even_lasting) {
  const size_t before = tiling_.held();
  for (Chunk* next = tiling_.chunks().front(); Chunk* chunk = next;) {
    next = Chunks::next(chunk);
    if (chunk->use == Use::kReserved && (even_lasting || !chunk->survives_trim) &&
        chunk->first->is_free && chunk->first->fills_chunk())
      detach(chunk, detached);
  }
  return before - tiling_.held();
}

// Returns the bytes detached, not counting inherited chunks, which always go.
size_t Extents::detach_idle_beyond(size_t allowance, Chunks& detached) {
  while (!tiling_.discarded().empty()) detach(tiling_.discarded().front(), detached);
  const size_t before = tiling_.idle_bytes();
  while (tiling_.idle_bytes() > allowance) {
    // A chunk that cannot stay in any case must not push the others out first.
    Chunk* newest = tiling_.idle().back();
    detach(newest->region.size > allowance ? newest : tiling_.idle().front(), detached);
  }
  return before - tiling_.idle_bytes();
}

void Extents::detach_free_parts(Chunks& detached) {
  // Each hole may cost the process one of its limited number of mappings.
  constexpr size_t kMostHoles = 1024;
  const size_t granule = policy_.granule;
  const size_t least = std::max(2 * granule - kPageSize, tiling_.held() / kMostHoles);
  while (tiling_.reserve_records()) {
    Span* span = tiling_.find_releasable(least);
    if (!span) return;
    tiling_.claim(span, span->chunk->use);
    const size_t offset = padding(span->base, granule);
    span = tiling_.narrow(span, offset, (span->size - offset) / granule * granule);
    if (!tiling_.isolate(span)) return tiling_.free(span);
    tiling_.detach(span->chunk);
    detached.push_back(span->chunk);
  }
}

void Extents::detach(Chunk* chunk, Chunks& detached) {
  tiling_.claim(chunk->first, chunk->use);
  tiling_.detach(chunk);
  detached.push_back(chunk);
}

Failure Extents::release(Chunks& detached) {
  constexpr Milliseconds kPauseAfterRefusal = 1000;
  Failure failure;
  while (Chunk* chunk = detached.pop_front()) {
    const Failure refusal = provider_.release(chunk->region);
    if (!refusal || chunk->first->inherited) {
      if (!shortage_.has_turn()) shortage_.end_storm();
      Tiling::delete_chunk(chunk);
      continue;
    }
    const Lock lock(mutex_);
    tiling_.attach(chunk);
    tiling_.free(chunk->first);
    retry_release_at_ = coarse_now() + kPauseAfterRefusal;
    failure = refusal;
  }
  return failure;
}

}  // namespace ompmem::pool
