#include "libgomp/pool/tiling.h"

#include <algorithm>

#include "libgomp/support/metadata.h"

namespace ompmem::pool {
namespace {

constexpr size_t index_of(Use use) { return static_cast<size_t>(use); }

}  // namespace

bool Tiling::reserve_records() {
  while (!spare_records_ || !spare_records_->above) {
    Span* record = metadata::create<Span>();
    if (!record) return false;
    record->above = std::exchange(spare_records_, record);
  }
  return true;
}

Span* Tiling::new_chunk(const Region& region, Use use) {
  Chunk* chunk = metadata::create<Chunk>();
  Span* span = metadata::create<Span>();
  if (!chunk || !span) {
    metadata::destroy(chunk);
    metadata::destroy(span);
    return nullptr;
  }
  chunk->region = region;
  chunk->first = span;
  chunk->untouched = region.zeroed ? region.base : chunk->end();
  chunk->use = use;
  span->base = region.base;
  span->size = region.size;
  span->chunk = chunk;
  return span;
}

void Tiling::delete_chunk(Chunk* chunk) {
  metadata::destroy(chunk->first);
  metadata::destroy(chunk);
}

void Tiling::attach(Chunk* chunk) {
  chunks_.push_back(chunk);
  index(chunk);
  if (tree_) treap::insert(tree_, chunk->first);
  if (!chunk->first->inherited) held_[index_of(chunk->use)] += chunk->region.size;
}

void Tiling::detach(Chunk* chunk) {
  chunks_.remove(chunk);
  index_.erase(chunk->entry);
  treap::erase(tree_, chunk->first);
  if (!chunk->first->inherited) held_[index_of(chunk->use)] -= chunk->region.size;
}

Span* Tiling::find_releasable(size_t size) const {
  const auto releasable = [](const Span& span) {
    return span.chunk->region.flexible && !span.fills_chunk();
  };
  for (const FreeSpans& spans : free_)
    if (Span* span = spans.find(size, SIZE_MAX, releasable)) return span;
  return nullptr;
}

[[gnu::flatten]] void Tiling::claim(Span* span, Use use) {
  unlist(span);
  span->is_free = false;
  if (Chunk* chunk = span->chunk;
      chunk->use != use && chunk->use != Use::kReserved && span->fills_chunk()) {
    held_[index_of(chunk->use)] -= chunk->region.size;
    held_[index_of(chunk->use = use)] += chunk->region.size;
  }
}

[[gnu::flatten]] void Tiling::free(Span* span) {
  absorb_above(span);
  if (span->below && span->below->is_free) {
    span = span->below;
    unlist(span);
    merge_with_above(span);
  }
  span->is_free = true;
  list(span);
}

[[gnu::flatten]] Span* Tiling::narrow(Span* span, size_t offset, size_t size) {
  if (offset != 0) {
    span = split(span, offset);
    free(span->below);
  }
  if (size != span->size) free(split(span, size));
  return span;
}

Span* Tiling::single_out(Span* span, size_t offset, size_t size) {
  if (offset != 0) span = split(span, offset);
  if (size != span->size) split(span, size);
  return span;
}

void Tiling::absorb_above(Span* span) {
  if (!span->above || !span->above->is_free) return;
  unlist(span->above);
  merge_with_above(span);
}

bool Tiling::isolate(Span* span) {
  Chunk* middle = metadata::create<Chunk>();
  Chunk* upper = metadata::create<Chunk>();
  const bool recorded = middle && upper;
  if (recorded) {
    // A free neighbour that is left alone in its chunk becomes idle, so it is listed anew.
    Span* const neighbours[] = {span->below, span->above};
    for (Span* neighbour : neighbours)
      if (neighbour && neighbour->is_free) unlist(neighbour);
    if (span->above) divide_chunk_at(span->above, std::exchange(upper, nullptr));
    if (span->below) divide_chunk_at(span, std::exchange(middle, nullptr));
    for (Span* neighbour : neighbours)
      if (neighbour && neighbour->is_free) list(neighbour);
  }
  metadata::destroy(middle);
  metadata::destroy(upper);
  return recorded;
}

Span* Tiling::span_around(const void* address) {
  const AddressIndex::Found found =
      index_.find(address, [&](const AddressIndex::Entry& it) { return it.owner == heap_; });
  if (!found.original) return nullptr;
  constexpr int kShortWalk = 16;
  Span* span = reinterpret_cast<Chunk*>(found.original)->first;
  for (int step = 0; step < kShortWalk; ++step, span = span->above)
    if (address < span->end()) return span;
  if (!tree_)
    for (const Chunk& chunk : chunks_)
      for (span = chunk.first; span; span = span->above) treap::insert(tree_, span);
  for (span = tree_; address < span->base || address >= span->end();)
    span = address < span->base ? span->left : span->right;
  return span;
}

void Tiling::disinherit() {
  for (const Chunk& chunk : chunks_) {
    for (Span* span = chunk.first; span; span = span->above) {
      if (span->is_free) unlist(span);
      span->inherited = true;
      if (span->is_free) list(span);
    }
  }
  std::ranges::fill(held_, 0);
}

// Returns the part beyond `size`, as a span in use.
Span* Tiling::split(Span* span, size_t size) {
  Span* rest = std::exchange(spare_records_, spare_records_->above);
  rest->base = span->base + size;
  rest->size = span->size - size;
  rest->chunk = span->chunk;
  rest->below = span;
  rest->above = span->above;
  rest->is_free = false;
  rest->inherited = span->inherited;
  if (rest->above) rest->above->below = rest;
  span->above = rest;
  span->size = size;
  if (tree_) [[unlikely]]
    treap::insert(tree_, rest);
  return rest;
}

void Tiling::merge_with_above(Span* span) {
  Span* merged = span->above;
  if (tree_) [[unlikely]]
    treap::erase(tree_, merged);
  span->size += merged->size;
  span->above = merged->above;
  if (span->above) span->above->below = span;
  merged->above = std::exchange(spare_records_, merged);
}

// Moves `span` and all above it to the empty record `upper`.
void Tiling::divide_chunk_at(Span* span, Chunk* upper) {
  Chunk* lower = span->chunk;
  upper->region = lower->region;
  upper->use = lower->use;
  upper->first = span;
  upper->region.base = span->base;
  upper->region.size = lower->end() - span->base;
  upper->untouched = std::max(lower->untouched, span->base);
  lower->region.size -= upper->region.size;
  lower->untouched = std::min(lower->untouched, span->base);
  chunks_.push_back(upper);
  index(upper);  // First, so that no search finds a live block in no chunk.
  index_.shorten(lower->entry, lower->end());
  std::exchange(span->below, nullptr)->above = nullptr;
  for (; span; span = span->above) span->chunk = upper;
}

void Tiling::index(Chunk* chunk) {
  chunk->entry = {chunk->region.base, chunk->end(), heap_};
  index_.insert(chunk->entry);
}

void Tiling::list(Span* span) {
  Chunk* chunk = span->chunk;
  if (span->inherited) [[unlikely]] {
    if (span->fills_chunk()) discarded_.push_back(chunk);
    return;
  }
  free_[index_of(chunk->use)].insert(span);
  free_bytes_ += span->size;
  if (!span->fills_chunk() || chunk->use == Use::kReserved) return;
  chunk->idle_since = 0;
  idle_.push_back(chunk);
  idle_bytes_ += span->size;
}

void Tiling::unlist(Span* span) {
  Chunk* chunk = span->chunk;
  if (span->inherited) [[unlikely]] {
    if (span->fills_chunk()) discarded_.remove(chunk);
    return;
  }
  free_[index_of(chunk->use)].remove(span);
  free_bytes_ -= span->size;
  if (!span->fills_chunk() || chunk->use == Use::kReserved) return;
  idle_.remove(chunk);
  idle_bytes_ -= span->size;
}

}  // namespace ompmem::pool
