#include "libgomp/pool/arenas.h"

#include "libgomp/support/metadata.h"

namespace ompmem::pool {
namespace {

// To use a larger block takes so long that the wait for a lock does not count.
constexpr size_t kLargestInArena = 4 * kMiB;

constinit std::atomic<unsigned> threads_seen{0};
[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned thread_number = 0;

}  // namespace

Policy Arenas::Arena::policy() {
  return {.growth_divisor = 4,
          .min_chunk = 512 * kKiB,
          .max_large_chunk = 32 * kMiB,
          .own_chunk_from = SIZE_MAX,
          .expires = true};
}

Failure Arenas::Arena::acquire(Region& region, size_t size, size_t alignment, bool) {
  const TakenSpan taken =
      lender.take({.use = Use::kLarge, .size = size, .block = size, .alignment = alignment});
  if (!taken.span) return taken.failure;
  region = {
      .base = taken.span->base, .size = size, .zeroed = taken.dirty_size == 0, .flexible = true};
  return {};
}

Failure Arenas::Arena::release(const Region& region) {
  return lender.put_part(region.base, region.size);
}

Failure Arenas::Arena::zero(void* memory, size_t size) {
  return lender.provider().zero(memory, size);
}

Failure Arenas::Arena::copy(void* to, const void* from, size_t size) {
  return lender.provider().copy(to, from, size);
}

bool Arenas::Arena::survives_fork() const { return lender.provider().survives_fork(); }

// It takes several meetings in a short run of requests, and then lasts until the heap is trimmed.
bool Arenas::is_crowded() {
  constexpr unsigned kMeeting = 16, kCrowded = 8 * kMeeting;
  const unsigned score = crowding_.load(std::memory_order_relaxed);
  if (score >= kCrowded) return true;
  if (const bool meets = extents_.is_busy(); meets || score != 0)
    crowding_.store(meets ? score + kMeeting : score - 1, std::memory_order_relaxed);
  return false;
}

Arenas::Arena* Arenas::find_or_make(unsigned index) {
  if (Arena* known = arenas_[index].load(std::memory_order_acquire)) [[likely]]
    return known;
  const Lock lock(mutex_);
  has_any_ = true;
  if (!arenas_[index]) arenas_[index] = metadata::create<Arena>(extents_);
  return arenas_[index];
}

TakenSpan Arenas::take(const SpanRequest& request) {
  if (std::max(request.size, request.alignment) > kLargestInArena || request.is_thorough() ||
      !extents_.affords_arenas() || !is_crowded())
    return extents_.take(request);
  if (thread_number == 0) thread_number = threads_seen++ % kMost + 1;
  Arena* arena = find_or_make(thread_number - 1);
  if (!arena) return extents_.take(request);
  SpanRequest reuse = request;
  reuse.level = RetryLevel::kReuse;
  TakenSpan taken = arena->extents.take(reuse);
  if (!taken.span) {
    // In a shortage no arena may set pages aside.
    const Shortage::Call call(extents_.shortage());
    if (request.level == RetryLevel::kReuse || call.must_wait_for_turn() ||
        !extents_.shortage().is_over())
      return extents_.take(request);
    taken = arena->extents.take(request);
  }
  if (taken.span) taken.span->arena = thread_number;
  return taken;
}

void Arenas::release_all() {
  for_each([](Extents& arena) { arena.release_all(); });
  forget_crowding();
}

// The heap's extents have counted each chunk of an arena as a request.
void Arenas::count(Statistics& statistics) const {
  for_each([&](Extents& arena) {
    Statistics own;
    arena.count(own);
    statistics.requests += own.requests - own.fetches;
    statistics.free += own.free;
  });
}

void Arenas::on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kLock) mutex_.hold_across_fork(phase);
  for_each([=](Extents& arena) { arena.on_fork(phase); });
  if (phase == ForkPhase::kUnlock) mutex_.hold_across_fork(phase);
}

}  // namespace ompmem::pool
