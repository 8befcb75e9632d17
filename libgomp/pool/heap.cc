#include "libgomp/pool/heap.h"

#include <algorithm>

#include "libgomp/pool/expiry.h"
#include "libgomp/support/metadata.h"

namespace ompmem::pool {
namespace {

// Guards the two below, and is held to add lists to a heap.
constinit Mutex heaps_mutex{LockRank::kHeaps};
constinit List<Heap> heaps;  // Closed ones are left out, and so cost nothing.
constinit unsigned forks = 0;

}  // namespace

Heap::Heap(Provider& provider, PendingFrees* pending_frees)
    : pending_frees_(pending_frees),
      extents_(provider, this),
      labelled_lists_({.heap = this, .extents = &extents_, .labelled = true, .label = {}}) {}

Heap* Heap::create(Provider& provider, PendingFrees* pending_frees, bool caches_labelled) {
  Heap* heap = metadata::create<Heap>(provider, pending_frees);
  if (!heap) return nullptr;
  const Lock lock(heaps_mutex);
  heap->add(heap->labelled_lists_, caches_labelled);
  heaps.push_back(heap);
  return heap;
}

CentralLists* Heap::plain_lists(Label label) {
  const auto find = [&]() -> CentralLists* {
    for (CentralLists& lists : all_lists_)
      if (lists.is_plain_for(label)) return &lists;
    return nullptr;
  };
  if (CentralLists* known = find()) return known;
  const Lock lock(heaps_mutex);
  if (CentralLists* known = find()) return known;
  CentralLists* lists = metadata::create<CentralLists>(
      CentralLists::Setup{.heap = this, .extents = &extents_, .labelled = false, .label = label});
  if (lists) add(*lists, true);
  return lists;
}

void Heap::add(CentralLists& lists, bool cached) {
  if (cached) ThreadCache::enroll(lists, account_);
  if (account_ == 0) account_ = lists.account;
  all_lists_.push_back(&lists);
}

void Heap::begin_close() {
  closed_ = true;
  while (visitors_ != 0) nap();
}

Failure Heap::close() {
  begin_close();
  ThreadCache::forget_all(account_);
  for (CentralLists& lists : all_lists_) lists.forget();
  freed_run_ = learned_run_ = 0;
  reuses_ = 0;
  arenas_.release_all();
  const Failure failure = extents_.release_all();
  const Lock lock(heaps_mutex);
  heaps.remove(this);
  forks_at_close_ = forks;
  return failure;
}

void Heap::reopen() {
  const Lock lock(heaps_mutex);
  if (!closed_.exchange(false)) return;
  // A fork passes over a closed heap, whose empty extents a late thread may have had locked.
  if (forks_at_close_ != forks) std::construct_at(&extents_, provider(), this);
  heaps.push_back(this);
}

template <class Action>
void Heap::for_each_open(Action action) {
  heaps_mutex.lock();
  for (Heap& heap : heaps) {
    // A heap stays in the list while it has a visitor.
    ++heap.visitors_;
    if (!heap.closed_) {
      heaps_mutex.unlock();
      action(heap);
      heaps_mutex.lock();
    }
    --heap.visitors_;
  }
  heaps_mutex.unlock();
}

// Whether `action` was true of any other heap that consumes what is lacking.
template <class Action>
bool Heap::for_each_rival(Resource lacking, Action action) {
  bool gained = false;
  for_each_open([&](Heap& other) {
    if (&other != this && other.provider().consumes(lacking)) gained |= action(other);
  });
  return gained;
}

template <class Attempt>
Failure Heap::retry_in_shortage(Attempt attempt) {
  Shortage& shortage = extents_.shortage();
  const Shortage::Turn turn(shortage);
  const auto trim_once = [](Heap& heap) {
    return heap.extents_.shortage().trim_if_stale([&] { heap.trim(Extents::Trim::kForRetry); });
  };
  trim_once(*this);
  Failure failure = attempt(RetryLevel::kThorough);
  if (failure.is_shortage() && for_each_rival(failure.lacking, trim_once))
    failure = attempt(RetryLevel::kThorough);
  if (failure.is_shortage()) shortage.note_retry_failed();
  return failure;
}

bool Heap::has_pending() const { return pending_frees_ && pending_frees_->bytes() != 0; }

bool Heap::collect() { return has_pending() && pending_frees_->collect(); }

// `attempt(level)` returns a Failure.
template <class Attempt>
Failure Heap::with_retries(Attempt attempt) {
  Failure failure = attempt(RetryLevel::kNormal);
  if (failure.is_shortage()) [[unlikely]] {
    bool has_waited = false;
    const auto is_still_short = [&] {
      // A retry would give back what a wait has released, and a driver's free waits for all work.
      if (std::exchange(has_waited, true)) failure = attempt(RetryLevel::kNormal);
      if (failure.is_shortage()) failure = retry_in_shortage(attempt);
      return failure.is_shortage();
    };
    ompmem_status waited = OMPMEM_SUCCESS;
    if (pending_frees_)
      waited = pending_frees_->wait_while(is_still_short);
    else
      is_still_short();
    if (failure.is_shortage() &&
        for_each_rival(failure.lacking, [](Heap& other) { return other.collect(); }))
      is_still_short();
    else if (waited)
      failure = {waited, Cause::kDescribed, failure.lacking};
  }
  if (!failure) extents_.shortage().note_movement();
  return failure;
}

[[gnu::always_inline]] inline Heap::Result Heap::take_cached(const Request& request) {
  const CentralLists& lists = request.plain_lists ? *request.plain_lists : labelled_lists_;
  const SizeClass size_class = class_for(request.size, request.alignment);
  void* block = ThreadCache::pop(lists.first_bin + size_class);
  if (block && !request.plain_lists)
    page_map::labelled_page_of(block).label(block, size_class) = request.label;
  return {block, {}, request.size};
}

Allocation Heap::allocate(const Request& request) {
  const bool is_small_block =
      is_small(request.size, request.alignment) ||
      (request.plain_lists && request.alignment == request.plain_lists->alignment() &&
       suits_plain_lists(request.size, request.alignment));
  Result result = is_small_block ? take_cached(request) : Result{};
  const auto attempt = [&](RetryLevel level) {
    result = is_small_block ? allocate_small(request, level) : allocate_large(request, level);
    return result.failure;
  };
  if (!result.block && has_pending() && attempt(RetryLevel::kReuse)) [[unlikely]]
    pending_frees_->release_for(request.size);
  Shortage& shortage = extents_.shortage();
  if (!result.block && request.has_fallback && shortage.is_storm()) [[unlikely]] {
    // A lack of aligned room says nothing about a size class.
    const bool has_class = is_small(request.size, request.alignment);
    const unsigned kind = has_class ? class_for(request.size, request.alignment) : kClassCount;
    if (shortage.lacks(kind) || attempt(RetryLevel::kReuse)) {
      if (has_class) shortage.note_lack(kind);
      return {nullptr, Failure::shortage(Cause::kRepeated)};
    }
  }
  if (const Failure failure = result.block ? Failure{} : with_retries(attempt)) {
    if (request.has_fallback && failure.is_shortage()) shortage.note_refusal();
    return {nullptr, failure};
  }
  if (!request.zeroed || result.dirty_size == 0) return {result.block};
  const Failure failure = provider().zero(result.block, std::min(result.dirty_size, request.size));
  if (!failure) return {result.block};
  const Block unused = Block::at(result.block);
  unused.set_label({});
  unused.free();
  return {nullptr, failure};
}

Failure Heap::reserve(size_t size, bool survives_trim) {
  return with_retries([&](RetryLevel level) {
    return extents_.reserve(size, survives_trim, level == RetryLevel::kThorough);
  });
}

Failure Heap::resize(Span* span, size_t size, size_t alignment) {
  return with_retries([&](RetryLevel level) {
    return extents_of(*span).resize(span, size, alignment, level == RetryLevel::kThorough);
  });
}

Heap::Result Heap::refill(CentralLists& lists, SizeClass size_class, bool single,
                          RetryLevel level) {
  void* batch[kMaxBatch];
  // A bin with room takes frees unseen, so in a shortage it gets none until a request succeeds.
  const bool planned = !single && level != RetryLevel::kThorough && extents_.shortage().is_over();
  const unsigned wanted = planned ? ThreadCache::plan_refill(lists, size_class) : 1;
  if (planned) extents_.shortage().note_movement();
  const CentralLists::Taken taken = lists.take(size_class, {batch, wanted}, level);
  if (taken.count == 0) return {nullptr, taken.failure};
  end_freed_run();
  const auto surplus = ThreadCache::refill(lists, size_class, {batch + 1, taken.count - 1});
  if (!surplus.empty() && lists.put(size_class, surplus)) extents_.release_excess();
  return {batch[0], {}, taken.first_is_zero ? 0 : kClassSize[size_class]};
}

Heap::Result Heap::allocate_small(const Request& request, RetryLevel level) {
  // Deferred frees that have been released since the last attempt are in the cache.
  if (const Result cached = take_cached(request); cached.block) return cached;
  // A cached block counts as dirty, so whole pages that may need no clearing come one by one.
  const Result result = refill(request.plain_lists ? *request.plain_lists : labelled_lists_,
                               class_for(request.size, request.alignment),
                               request.zeroed && request.size >= kPageSize, level);
  if (result.block && !request.plain_lists)
    page_map::span_of(result.block)->label_of(result.block) = request.label;
  return result;
}

Heap::Result Heap::allocate_large(const Request& request, RetryLevel level) {
  const size_t size = align_up(request.size, kPageSize);
  const TakenSpan taken = arenas_.take(
      {.use = Use::kLarge,
       .size = size,
       .block = size,
       .alignment = std::max(request.alignment, kPageSize),
       .zeroed = request.zeroed,
       .level = level,
       .lead_step = request.staggered ? std::max(request.alignment, Span::kColourStep) : kPageSize,
       .slack = size - request.size});
  Span* span = taken.span;
  if (!span) return {nullptr, taken.failure};
  span->heap = this;
  span->lists = nullptr;
  span->labels = nullptr;
  span->label =
      request.staggered
          ? request.label.without_slack().with_slack(span->size - span->lead() - request.size)
          : request.label;
  page_map::set_large(span->base, span);
  return {span->base + span->lead(), {}, taken.dirty_size};
}

void Heap::free_small(CentralLists& lists, SizeClass size_class, void* block) {
  if (ThreadCache::push(lists.first_bin + size_class, block)) return;
  void* batch[kMaxBatch];
  batch[0] = block;
  const ThreadCache::Flush flush = is_shrinking()
                                       ? ThreadCache::Flush{1, 0}
                                       : ThreadCache::flush(lists, size_class, block, batch);
  if (flush.count != 0 && lists.put(size_class, {batch, flush.count})) extents_.release_excess();
  if (flush.freed_run != 0) note_freed_run(flush.freed_run);
  extents_.shortage().note_free(size_class);
  extents_.shortage().note_movement();
}

size_t Heap::shrink_threshold() const {
  return std::max(extents_.keep(), learned_run_.load(std::memory_order_relaxed));
}

bool Heap::is_shrinking() const {
  return freed_run_.load(std::memory_order_relaxed) > shrink_threshold();
}

void Heap::note_freed_run(size_t bytes) {
  if (freed_run_.fetch_add(bytes, std::memory_order_relaxed) > extents_.expires_above() &&
      extents_.keep() > extents_.expires_above())
    expiry::watch();
  if (!is_shrinking()) return;
  ThreadCache::drain_all(ThreadCache::RegistryLock(), account_);
  extents_.release_excess();
}

void Heap::end_freed_run() {
  if (freed_run_.load(std::memory_order_relaxed) == 0) return;
  const size_t run = freed_run_.exchange(0, std::memory_order_relaxed);
  if (run > shrink_threshold()) learned_run_.store(2 * run, std::memory_order_relaxed);
}

Failure Heap::trim(Extents::Trim how) {
  if (how != Extents::Trim::kForRetry) {
    freed_run_.store(0, std::memory_order_relaxed);
    learned_run_.store(0, std::memory_order_relaxed);
    extents_.shortage().end_storm();
    arenas_.forget_crowding();
  }
  drain();
  return extents_.trim(how);
}

void Heap::drain() {
  const ThreadCache::RegistryLock lock;
  ThreadCache::drain_all(lock, account_);
  for (CentralLists& lists : all_lists_) lists.free_unused();
  arenas_.for_each([](Extents& arena) { arena.trim(Extents::Trim::kAll); });
}

void Heap::make_room_for_others() {
  if (extents_.has_gained_free(8 * kMiB)) extents_.trim(Extents::Trim::kForRetry);
}

void Heap::trim_to_reserve() {
  if (extents_.exceeds_reserve()) trim(Extents::Trim::kToReserve);
}

void Heap::trim_all() {
  for_each_open([](Heap& heap) {
    heap.collect();
    heap.trim();
  });
}

// After a long run of frees, a few cached blocks may be all that keeps most chunks in use.
bool Heap::release_expired() {
  constexpr Milliseconds kQuiet = 2000;
  bool may_expire = false;
  for_each_open([&](Heap& heap) {
    if (heap.extents_.expires_above() == SIZE_MAX) return;
    const size_t run = heap.freed_run_.load(std::memory_order_relaxed);
    if (std::exchange(heap.seen_freed_run_, run) != run) heap.quiet_since_ = coarse_now();
    if (run > heap.extents_.expires_above() && coarse_now() - heap.quiet_since_ >= kQuiet) {
      heap.freed_run_.store(0, std::memory_order_relaxed);
      heap.drain();
    }
    heap.arenas_.for_each([&](Extents& arena) {
      const ThreadCache::RegistryLock lock;
      may_expire |= arena.release_expired();
    });
    may_expire |= heap.extents_.release_expired() || run > heap.extents_.expires_above();
  });
  return may_expire;
}

void Heap::trim_consumers(Resource lacking) {
  for_each_open([=](Heap& heap) {
    if (!heap.provider().consumes(lacking)) return;
    heap.collect();
    heap.trim(Extents::Trim::kForRetry);
  });
}

Statistics Heap::statistics() {
  Statistics statistics;
  const ThreadCache::RegistryLock lock;
  ThreadCache::count_all(lock, account_, statistics);
  for (CentralLists& lists : all_lists_) lists.count(statistics);
  extents_.count(statistics);
  arenas_.count(statistics);
  statistics.requests += reuses_;
  return statistics;
}

void Heap::on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kLock) heaps_mutex.lock();
  if (phase == ForkPhase::kRepair) ++forks;
  ThreadCache::on_fork(phase);
  expiry::on_fork(phase);
  for (Heap& heap : heaps)
    for (CentralLists& lists : heap.all_lists_) lists.on_fork(phase);
  for (Heap& heap : heaps) {
    heap.extents_.on_fork(phase);
    heap.arenas_.on_fork(phase);
    if (phase == ForkPhase::kRepair) heap.visitors_ = 0;
  }
  // Last, so that no heap is added to those that are unlocked.
  if (phase == ForkPhase::kUnlock) heaps_mutex.unlock();
}

}  // namespace ompmem::pool
