#include "libgomp/pool/heap.h"

namespace ompmem::pool {

Block Block::search(const void* address, const Heap* except) {
  const auto is_wanted = [=](const AddressIndex::Entry& chunk) { return chunk.owner != except; };
  while (void* const owner = Tiling::all_chunks.find(address, is_wanted).owner) {
    Block block;
    block.heap_ = static_cast<Heap*>(owner);
    const auto look = [&](Span& span) {
      // A span on its way into use, or out of it, is not in the page map.
      if (page_map::span_of(span.base) == &span) block = Block(address, span);
    };
    Heap& heap = *block.heap_;
    if (heap.arenas_.look_around(address, look) || heap.extents_.look_around(address, look))
      return block;
  }
  return {};
}

Block Block::at(void* address) {
  const Block block = around(address);
  if (block.heap_ && block.address_ != address) stop_at_stray_pointer(address);
  return block;
}

bool Block::is_in_use() const {
  return !span_->lists || (!span_->lists->has_free(*span_, span_->index_of(address_)) &&
                           !ThreadCache::has_own(span_->bin, address_));
}

bool Block::would_waste_on(size_t size, size_t alignment) const {
  return block_size(size, alignment) <= this->size() / 2 &&
         (is_small(size, alignment) || span_->lists ||
          !heap_->extents_of(*span_).can_shrink_chunk(*span_));
}

bool Block::resize(size_t size, size_t alignment) {
  if (span_->inherited || !is_aligned(address_, alignment)) return false;
  if (span_->lists) return size <= this->size();
  size = align_up(span_->lead() + size, kPageSize);
  if (size == span_->size) return true;
  const Failure failure = heap_->resize(span_, size, alignment);
  address_ = span_->base + span_->lead();
  return !failure;
}

void Block::free() const {
  Heap& owner = *heap_;
  if (span_->lists) {
    // An inherited span is missing the blocks in other threads' caches, so it never empties.
    if (!span_->inherited) owner.free_small(*span_->lists, span_->size_class, address_);
    return;
  }
  page_map::set_large(span_->base, nullptr);
  if (Extents& extents = owner.extents_of(*span_); extents.put(span_)) {
    const Shortage::Call in_transit(owner.extents_.shortage());
    extents.release_excess();
    if (&extents != &owner.extents_) owner.extents_.release_excess();
  }
  owner.extents_.shortage().note_movement();
}

}  // namespace ompmem::pool
