#pragma once

#include "libgomp/pool/free_spans.h"

namespace ompmem::pool {

// How a heap's chunks are divided into spans: splitting, coalescing, and which chunks are idle,
// that is, wholly free. It has no lock and never calls a provider; Extents does both.
class Tiling {
 public:
  using IdleChunks = List<Chunk, &Chunk::idle_links>;

  Tiling(Heap* heap, AddressIndex& index) : heap_(heap), index_(index) {}

  // The chunks of all heaps, but for their arenas'. An entry's owner is its heap, and it changes
  // only under that one's lock.
  static inline constinit AddressIndex all_chunks;

  // Sets aside the records that any one call below may need.
  bool reserve_records();

  // A new chunk, as one span in use that belongs to no heap yet. Null if there is no record.
  static Span* new_chunk(const Region& region, Use use);
  static void delete_chunk(Chunk* chunk);

  // Counts a chunk as the heap's, or no longer. It must be one span in use.
  void attach(Chunk* chunk);
  void detach(Chunk* chunk);

  // The best free span of at least `size` that `suits`; failing that, a reserved one or an
  // idle chunk of the other use. `patience` bounds the spans that are looked at in each list.
  template <class Predicate>
  Span* find_free(Use use, size_t size, size_t patience, Predicate suits) const {
    if (Span* span = free_[static_cast<size_t>(use)].find(size, patience, suits)) return span;
    if (Span* span = free_[static_cast<size_t>(Use::kReserved)].find(size, SIZE_MAX, suits))
      return span;
    for (const Chunk& chunk : idle_) {
      if (chunk.use != use && chunk.region.size >= size && suits(*chunk.first)) return chunk.first;
      if (--patience == 0) break;
    }
    return nullptr;
  }

  // A free span, not a whole chunk, of which `size` bytes could be released by themselves.
  Span* find_releasable(size_t size) const;

  // Turns a free span into one in use.
  void claim(Span* span, Use use);

  // Turns a span in use into a free one.
  void free(Span* span);

  // Frees all of a span in use but `size` bytes at `offset`, and returns the span of those.
  Span* narrow(Span* span, size_t offset, size_t size);

  // The same, but the rest stays in use, as one or two spans.
  Span* single_out(Span* span, size_t offset, size_t size);

  // Extends a span in use over the free one above it, if there is one.
  void absorb_above(Span* span);

  // Makes a span in use a chunk of its own.
  bool isolate(Span* span);

  // The span, free or in use, that holds the address; else null.
  Span* span_around(const void* address);

  // Marks every span as inherited, so that none is found again.
  void disinherit();

  // Stops the program if the records contradict each other.
  void check_invariants() const;

  const List<Chunk>& chunks() const { return chunks_; }
  const IdleChunks& idle() const { return idle_; }            // The longest idle first.
  const IdleChunks& discarded() const { return discarded_; }  // Idle, but inherited.
  size_t idle_bytes() const { return idle_bytes_; }
  size_t held(Use use) const { return held_[static_cast<size_t>(use)]; }
  size_t held() const { return held(Use::kSmall) + held(Use::kLarge) + held(Use::kReserved); }
  size_t free_bytes() const { return free_bytes_; }
  size_t in_use() const { return held() - idle_bytes_; }

 private:
  Span* split(Span* span, size_t size);
  void merge_with_above(Span* span);
  void divide_chunk_at(Span* span, Chunk* upper);
  void index(Chunk* chunk);
  void list(Span* span);
  void unlist(Span* span);

  FreeSpans free_[kUses];
  size_t held_[kUses] = {};
  size_t free_bytes_ = 0;
  List<Chunk> chunks_;
  Heap* heap_;
  AddressIndex& index_;
  // Its upkeep would slow every large block, so it is planted only once a search has been long.
  Span* tree_ = nullptr;
  IdleChunks idle_;
  IdleChunks discarded_;
  size_t idle_bytes_ = 0;
  Span* spare_records_ = nullptr;  // Chained through `above`.
};

}  // namespace ompmem::pool
