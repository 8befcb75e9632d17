#include "libgomp/pool/central_lists.h"

#include <algorithm>

#include "libgomp/pool/misuse.h"
#include "libgomp/pool/page_map.h"
#include "libgomp/support/metadata.h"

namespace ompmem::pool {
namespace {

// The span for a class in heavy use: about 32 KiB, and more where that avoids a wasted tail.
constexpr auto kFullSpanSize = [] {
  std::array<uint32_t, kClassCount> sizes{};
  for (SizeClass size_class = 0; size_class < kClassCount; ++size_class) {
    const size_t block = kClassSize[size_class];
    size_t size = align_up(std::clamp(32 * kKiB, block, block * Span::kMaxBlocks), kPageSize);
    while (size % block > size / 128) size += kPageSize;
    sizes[size_class] = size;
  }
  return sizes;
}();

// Spans start as small as can be, since a lock limit may allow only a few pages in all.
size_t next_span_size(SizeClass size_class, size_t held) {
  const size_t block = kClassSize[size_class];
  if (held / 2 >= kFullSpanSize[size_class]) return kFullSpanSize[size_class];
  return align_up(std::max<size_t>(held / 2 / block, 1) * block, kPageSize);
}

}  // namespace

CentralLists::Taken CentralLists::take(SizeClass size_class, std::span<void*> blocks,
                                       RetryLevel level) {
  Class& spans = classes_[size_class];
  size_t held = 0;
  {
    const Lock lock(spans.mutex);
    if (!spans.partial.empty() || !spans.unused.empty()) return take_from_partial(spans, blocks);
    held = spans.held;
  }
  const size_t block = kClassSize[size_class];
  const TakenSpan fresh =
      extents().take({.use = Use::kSmall,
                      .size = stride(size_class) > block ? block : next_span_size(size_class, held),
                      .block = block,
                      .alignment = std::max(alignment(), kPageSize),
                      .level = level});
  if (!fresh.span) return {.failure = fresh.failure};
  if (!format(fresh.span, size_class, fresh.dirty_size)) {
    if (extents().put(fresh.span)) extents().release_excess();
    return {};
  }
  const Lock lock(spans.mutex);
  spans.held += fresh.span->size;
  spans.partial.push_front(fresh.span);
  return take_from_partial(spans, blocks);
}

CentralLists::Taken CentralLists::take_from_partial(Class& spans, std::span<void*> blocks) {
  Taken taken{.failure = {}};
  while (taken.count < blocks.size()) {
    if (spans.partial.empty()) {
      if (spans.unused.empty()) break;
      spans.partial.push_front(spans.unused.pop_front());
      spans.unused_bytes -= spans.partial.front()->size;
    }
    Span& span = *spans.partial.front();
    const size_t block = span.block_size;
    const unsigned start = taken.count;
    const unsigned stop = start + std::min<unsigned>(span.free_count, blocks.size() - start);
    for (unsigned word = 0; taken.count < stop; ++word) {
      uint64_t bits = span.free_bits[word];
      for (; bits != 0 && taken.count < stop; bits &= bits - 1)
        blocks[taken.count++] = span.base + (word * 64 + std::countr_zero(bits)) * block;
      span.free_bits[word] = bits;
    }
    if (start == 0) taken.first_is_zero = blocks[0] >= span.base + span.dirty_size;
    const size_t reached = static_cast<char*>(blocks[stop - 1]) + block - span.base;
    span.dirty_size = std::max<uint32_t>(span.dirty_size, reached);
    span.free_count -= stop - start;
    if (span.free_count == 0) spans.partial.remove(&span);
  }
  spans.blocks_out += taken.count;
  ++spans.takes;
  return taken;
}

bool CentralLists::put(SizeClass size_class, std::span<void* const> blocks) {
  Class& spans = classes_[size_class];
  List<Span> emptied;
  {
    const Lock lock(spans.mutex);
    for (void* block : blocks) {
      Span* span = page_map::span_of(block);
      if (!span || span->lists != this || span->size_class != size_class) [[unlikely]]
        stop_at_double_free(block);
      const unsigned index = span->index_of(block);
      if (index == span->block_count) [[unlikely]]
        stop_at_stray_pointer(block);
      uint64_t& word = span->free_bits[index / 64];
      const uint64_t bit = uint64_t{1} << index % 64;
      if (word & bit) [[unlikely]]
        stop_at_double_free(block);
      word |= bit;
      // The fullest spans go first, so that the emptier ones get their chance to drain.
      if (span->free_count++ == 0) spans.partial.push_front(span);
      if (span->free_count == span->block_count) {
        spans.partial.remove(span);
        spans.unused.push_front(span);
        spans.unused_bytes += span->size;
      }
    }
    spans.blocks_out -= blocks.size();
    // A span of a large class has few blocks, so making and freeing one is most of a miss.
    take_unused(spans, (spans.held - spans.unused_bytes) / 4, emptied);
    if (spans.checks.is_due(16 * spans.held)) check_invariants(spans);
  }
  return free_spans(emptied);
}

void CentralLists::free_unused() {
  List<Span> taken;
  for (Class& spans : classes_) {
    const Lock lock(spans.mutex);
    take_unused(spans, 0, taken);
  }
  free_spans(taken);
}

void CentralLists::take_unused(Class& spans, size_t most, List<Span>& taken) {
  while (spans.unused_bytes > most) {
    Span* span = spans.unused.back();
    spans.unused.remove(span);
    spans.unused_bytes -= span->size;
    spans.held -= span->size;
    taken.push_front(span);
  }
}

bool CentralLists::format(Span* span, SizeClass size_class, size_t dirty_size) {
  const size_t block = kClassSize[size_class];
  const unsigned count = std::min<size_t>(span->size / block, Span::kMaxBlocks);
  span->size_class = size_class;
  span->labels = setup_.labelled ? metadata::create_zeroed<Label>(span->label_count()) : nullptr;
  if (setup_.labelled && !span->labels) return false;
  span->block_count = span->free_count = count;
  span->block_size = block;
  span->bin = first_bin != 0 ? first_bin + size_class : 0;
  span->reciprocal = divide_up(size_t{1} << 32, block);
  span->heap = setup_.heap;
  span->lists = this;
  span->label = setup_.label;
  span->dirty_size = dirty_size;
  std::fill_n(span->free_bits, count / 64, ~uint64_t{0});
  if (count % 64 != 0) span->free_bits[count / 64] = (uint64_t{1} << count % 64) - 1;
  page_map::enter_small(*span);
  return true;
}

bool CentralLists::free_spans(List<Span>& spans) {
  bool excess = false;
  while (Span* span = spans.pop_front()) {
    page_map::remove_small(*span);
    excess = extents().put(span);
  }
  return excess;
}

bool CentralLists::has_free(const Span& span, unsigned index) {
  const Lock lock(classes_[span.size_class].mutex);
  return (span.free_bits[index / 64] >> index % 64 & 1) != 0;
}

void CentralLists::forget() {
  for (Class& spans : classes_) {
    const Lock lock(spans.mutex);
    spans.forget();
  }
  cached_requests = 0;
}

void CentralLists::count(Statistics& statistics) {
  statistics.requests += cached_requests;
  for (SizeClass size_class = 0; size_class < kClassCount; ++size_class) {
    Class& spans = classes_[size_class];
    const Lock lock(spans.mutex);
    statistics.requests += spans.takes;
    statistics.free += spans.held - spans.blocks_out * kClassSize[size_class];
  }
}

void CentralLists::on_fork(ForkPhase phase) {
  const bool forget = phase == ForkPhase::kRepair && !extents().provider().survives_fork();
  for (Class& spans : classes_) {
    if (forget) spans.forget();
    spans.mutex.hold_across_fork(phase);
  }
}

}  // namespace ompmem::pool
