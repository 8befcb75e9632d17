#include "libgomp/pool/heap.h"

#include <algorithm>

#include "libgomp/support/metadata.h"

namespace ompmem::pool {
namespace {

// Guards the list of heaps and each one's list of lanes. Neither is ever removed, so a walk needs
// it only to take each step.
constinit Mutex heaps_mutex;
constinit List<Heap> heaps;

template <class T>
T* after(const List<T>& list, const std::type_identity_t<T>* element) {
  const Lock lock(heaps_mutex);
  return element ? list.next(element) : list.front();
}

Heap* heap_after(const Heap* heap) { return after(heaps, heap); }

}  // namespace

Heap::Heap(Provider& provider)
    : extents_(provider),
      labelled_lists_({.heap = this, .extents = &extents_, .labelled = true, .label = {}}) {}

Heap* Heap::create(Provider& provider, bool caches_labelled) {
  Heap* heap = metadata::create<Heap>(provider);
  if (!heap) return nullptr;
  const Lock lock(heaps_mutex);
  heap->add(heap->labelled_lists_, caches_labelled);
  heaps.push_back(heap);
  return heap;
}

CentralLists* Heap::add_plain_lists(Label label) {
  CentralLists* lists = metadata::create<CentralLists>(
      CentralLists::Setup{.heap = this, .extents = &extents_, .labelled = false, .label = label});
  if (!lists) return nullptr;
  const Lock lock(heaps_mutex);
  add(*lists, true);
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

bool Heap::close() {
  begin_close();
  ThreadCache::forget_all(account_);
  for (CentralLists* lists = after(all_lists_, nullptr); lists; lists = after(all_lists_, lists))
    lists->forget();
  freed_run_ = learned_run_ = 0;
  reuses_ = 0;
  return extents_.release_all();
}

template <class Action>
void Heap::for_each_open(Action action) {
  for (Heap* heap = heap_after(nullptr); heap; heap = heap_after(heap)) {
    ++heap->visitors_;
    if (!heap->closed_) action(*heap);
    --heap->visitors_;
  }
}

// `attempt(effort)` returns an Outcome.
template <class Attempt>
Outcome Heap::retry_in_shortage(Attempt attempt) {
  Shortage& shortage = extents_.shortage();
  const Shortage::Turn turn(shortage);
  const auto trim_once = [](Heap& heap) {
    return heap.extents_.shortage().trim_if_stale([&] { heap.trim(Extents::Trim::kForRetry); });
  };
  trim_once(*this);
  Outcome outcome = attempt(RetryLevel::kThorough);
  if (outcome != Outcome::kNoMemory) return outcome;
  const unsigned lacking = provider().lacks();
  bool gained = false;
  for_each_open([&](Heap& other) {
    if (&other != this && (other.provider().consumes() & lacking) != 0) gained |= trim_once(other);
  });
  if (gained) outcome = attempt(RetryLevel::kThorough);
  if (outcome == Outcome::kNoMemory) shortage.note_retry_failed();
  return outcome;
}

bool Heap::collect() {
  PendingFrees* const held = pending_frees;
  return held && held->bytes() != 0 && held->collect();
}

bool Heap::collect_others() {
  const unsigned lacking = provider().lacks();
  bool gained = false;
  for_each_open([&](Heap& other) {
    if (&other != this && (other.provider().consumes() & lacking) != 0) gained |= other.collect();
  });
  return gained;
}

template <class Attempt>
Outcome Heap::with_retries(Attempt attempt) {
  Outcome outcome = attempt(RetryLevel::kNormal);
  if (outcome == Outcome::kNoMemory) [[unlikely]] {
    bool has_waited = false;
    const auto is_still_short = [&] {
      // A retry would give back what a wait has released, and a driver's free waits for all work.
      if (std::exchange(has_waited, true)) outcome = attempt(RetryLevel::kNormal);
      if (outcome == Outcome::kNoMemory) outcome = retry_in_shortage(attempt);
      return outcome == Outcome::kNoMemory;
    };
    if (PendingFrees* const held = pending_frees)
      held->wait_while(is_still_short);
    else
      is_still_short();
    if (outcome == Outcome::kNoMemory && collect_others()) is_still_short();
  }
  if (outcome == Outcome::kDone) extents_.shortage().note_movement();
  return outcome;
}

void* Heap::allocate(const Request& request) {
  Result result{};
  const auto attempt = [&](RetryLevel level) {
    result = is_small(request.size, request.alignment) ? allocate_small(request, level)
                                                       : allocate_large(request, level);
    return result.outcome;
  };
  PendingFrees* const held = pending_frees.load(std::memory_order_acquire);
  if (held && held->bytes() != 0 && attempt(RetryLevel::kReuse) != Outcome::kDone) [[unlikely]]
    held->release_for(request.size);
  if (!result.block && with_retries(attempt) != Outcome::kDone) return nullptr;
  if (result.dirty_size == 0 || provider().zero(result.block, result.dirty_size))
    return result.block;
  Block::at(result.block).free();
  return nullptr;
}

bool Heap::reserve(size_t size, bool survives_trim) {
  return with_retries([&](RetryLevel level) {
           return extents_.reserve(size, survives_trim, level == RetryLevel::kThorough);
         }) == Outcome::kDone;
}

Heap::Result Heap::refill(CentralLists& lists, SizeClass size_class, bool single,
                          RetryLevel level) {
  void* batch[kMaxBatch];
  // A bin with room takes frees unseen, so in a shortage it gets none until a request succeeds.
  const bool planned = !single && level != RetryLevel::kThorough && extents_.shortage().is_over();
  const unsigned wanted = planned ? ThreadCache::plan_refill(lists, size_class) : 1;
  if (planned) extents_.shortage().note_movement();
  const CentralLists::Taken taken = lists.take(size_class, {batch, wanted}, level);
  if (taken.count == 0) return {nullptr, taken.outcome};
  end_freed_run();
  const auto surplus = ThreadCache::refill(lists, size_class, {batch + 1, taken.count - 1});
  if (!surplus.empty() && lists.put(size_class, surplus)) extents_.release_excess();
  return {batch[0], Outcome::kDone, taken.first_is_zero ? 0 : kClassSize[size_class]};
}

Heap::Result Heap::allocate_small(const Request& request, RetryLevel level) {
  CentralLists& lists = request.plain_lists ? *request.plain_lists : labelled_lists_;
  const SizeClass size_class = class_of(last_byte(request.size, request.alignment));
  Result result{ThreadCache::pop(lists.first_bin + size_class), Outcome::kDone, request.size};
  if (!result.block) {
    // A cached block counts as dirty, so whole pages that may need no clearing come one by one.
    result = refill(lists, size_class, request.zeroed && request.size >= kPageSize, level);
    if (!result.block) return result;
  }
  if (!request.plain_lists) page_map::span_of(result.block)->label_of(result.block) = request.label;
  result.dirty_size = request.zeroed ? std::min(result.dirty_size, request.size) : 0;
  return result;
}

Heap::Result Heap::allocate_large(const Request& request, RetryLevel level) {
  const size_t size = align_up(request.size, kPageSize);
  const TakenSpan taken = extents_.take({.use = Use::kLarge,
                                         .size = size,
                                         .block = size,
                                         .alignment = std::max(request.alignment, kPageSize),
                                         .zeroed = request.zeroed,
                                         .level = level});
  Span* span = taken.span;
  if (!span) return {nullptr, taken.outcome};
  span->heap = this;
  span->lists = nullptr;
  span->labels = nullptr;
  span->label = request.label;
  page_map::set_large(span->base, span);
  return {span->base, Outcome::kDone,
          request.zeroed ? std::min(taken.dirty_size, request.size) : 0};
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
  extents_.shortage().note_movement();
}

size_t Heap::shrink_threshold() const {
  return std::max(extents_.keep(), learned_run_.load(std::memory_order_relaxed));
}

bool Heap::is_shrinking() const {
  return freed_run_.load(std::memory_order_relaxed) > shrink_threshold();
}

void Heap::note_freed_run(size_t bytes) {
  freed_run_.fetch_add(bytes, std::memory_order_relaxed);
  if (!is_shrinking()) return;
  ThreadCache::drain_all(account_);
  extents_.release_excess();
}

void Heap::end_freed_run() {
  if (freed_run_.load(std::memory_order_relaxed) == 0) return;
  const size_t run = freed_run_.exchange(0, std::memory_order_relaxed);
  if (run > shrink_threshold()) learned_run_.store(2 * run, std::memory_order_relaxed);
}

bool Heap::trim(Extents::Trim how) {
  if (how != Extents::Trim::kForRetry) {
    freed_run_.store(0, std::memory_order_relaxed);
    learned_run_.store(0, std::memory_order_relaxed);
  }
  ThreadCache::drain_all(account_);
  for (CentralLists* lists = after(all_lists_, nullptr); lists; lists = after(all_lists_, lists))
    lists->free_unused();
  return extents_.trim(how);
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

void Heap::trim_consumers(unsigned lacking) {
  for_each_open([=](Heap& heap) {
    if ((heap.provider().consumes() & lacking) == 0) return;
    heap.collect();
    heap.trim(Extents::Trim::kForRetry);
  });
}

Statistics Heap::statistics() {
  Statistics statistics;
  ThreadCache::count_all(account_, statistics);
  for (CentralLists* lists = after(all_lists_, nullptr); lists; lists = after(all_lists_, lists))
    lists->count(statistics);
  extents_.count(statistics);
  statistics.requests += reuses_;
  return statistics;
}

Heap::Place Heap::place_of(const void* address) {
  const auto place_in = [=](Heap* heap, const Span& span) -> Place {
    // A span on its way into use, or out of it, is not in the page map.
    if (page_map::span_of(span.base) != &span) return {heap};
    if (!span.lists) return {heap, span.base, span.size};
    const size_t index = (static_cast<const char*>(address) - span.base) / span.block_size;
    if (index >= span.block_count) return {heap};
    return {heap, span.base + index * span.block_size, span.block_size};
  };
  Place place;
  size_t tightest = SIZE_MAX;
  for (Heap* heap = heap_after(nullptr); heap; heap = heap_after(heap)) {
    heap->extents_.look_around(address, [&](const Span& span) {
      if (span.size >= tightest) return;
      tightest = span.size;
      place = place_in(heap, span);
    });
  }
  return place;
}

void Heap::on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kBefore) heaps_mutex.lock();
  ThreadCache::on_fork(phase);
  for (Heap& heap : heaps) {
    for (CentralLists& lists : heap.all_lists_) lists.on_fork(phase);
    heap.extents_.on_fork(phase);
    if (phase == ForkPhase::kInChild) heap.visitors_ = 0;
  }
  if (phase != ForkPhase::kBefore) heaps_mutex.unlock();
}

Block::Block(void* address, Span* span) : address_(address), span_(span) {
  if (!span->lists) {
    if (address != span->base) stop_at_stray_pointer(address);
    label_ = &span->label;
    return;
  }
  if (span->index_of(address) == span->block_count) stop_at_stray_pointer(address);
  if (span->labels) label_ = &span->label_of(address);
}

Block Block::at(void* address) {
  if (Span* span = page_map::span_of(address)) return {address, span};
  if (Heap::any_contains(address)) stop_at_stray_pointer(address);
  return {};
}

Block Block::find(void* address) {
  Span* span = page_map::span_of(address);
  if (!span || !span->lists) return span && address == span->base ? Block(address, span) : Block();
  const unsigned index = span->index_of(address);
  const bool is_live = index != span->block_count && !span->lists->has_free(*span, index) &&
                       !ThreadCache::has_own(span->bin, address);
  return is_live ? Block(address, span) : Block();
}

bool Block::resize(size_t size, size_t alignment) {
  if (span_->inherited || !is_aligned(address_, alignment)) return false;
  if (span_->lists) return size <= this->size();
  size = align_up(size, kPageSize);
  if (size == span_->size) return true;
  const Outcome outcome = heap().with_retries([&](RetryLevel level) {
    return heap().extents_.resize(span_, size, alignment, level == RetryLevel::kThorough);
  });
  address_ = span_->base;
  return outcome == Outcome::kDone;
}

void Block::free() const {
  Heap& owner = heap();
  if (span_->lists) {
    // An inherited span is missing the blocks in other threads' caches, so it never empties.
    if (!span_->inherited) owner.free_small(*span_->lists, span_->size_class, address_);
    return;
  }
  page_map::set_large(span_->base, nullptr);
  if (owner.extents_.put(span_)) owner.extents_.release_excess();
  owner.extents_.shortage().note_movement();
}

}  // namespace ompmem::pool
