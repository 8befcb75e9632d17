// The pool's invariants, as checks. A build with --enable-checker runs them as it goes.
#include "libgomp/pool/central_lists.h"
#include "libgomp/pool/page_map.h"
#include "libgomp/support/message.h"

#define REQUIRE(condition) \
  ((condition) ? void() : abort_with("broken invariant, which is a bug in ompmem: %s", #condition))

namespace ompmem::pool {

void Tiling::check_invariants() const {
  size_t held[kUses] = {};
  size_t free_spans[kUses] = {};
  size_t free_bytes = 0;
  size_t idle_chunks = 0;
  for (const Chunk& chunk : chunks_) {
    const auto use = static_cast<size_t>(chunk.use);
    const bool inherited = chunk.first->inherited;
    REQUIRE(is_aligned(chunk.region.base, kPageSize) && !chunk.first->below);
    REQUIRE(chunk.untouched >= chunk.region.base && chunk.untouched <= chunk.end());
    const char* reached = chunk.region.base;
    for (const Span* span = chunk.first; span; span = span->above) {
      REQUIRE(span->chunk == &chunk && span->base == reached && span->inherited == inherited);
      REQUIRE(span->size != 0 && span->size % kPageSize == 0);
      REQUIRE(!span->above || span->above->below == span);
      REQUIRE(!span->above || !span->is_free || !span->above->is_free);
      REQUIRE(span->is_free || span->end() <= chunk.untouched);
      REQUIRE(!span->is_free || inherited || !page_map::span_of(span->base));
      reached = span->end();
      free_spans[use] += span->is_free && !inherited;
      idle_chunks +=
          span->is_free && span->fills_chunk() && !inherited && chunk.use != Use::kReserved;
    }
    REQUIRE(reached == chunk.end());
    if (!inherited) held[use] += chunk.region.size;
  }
  for (size_t use = 0; use < kUses; ++use) {
    REQUIRE(held[use] == held_[use]);
    free_[use].find(kPageSize, SIZE_MAX, [&](const Span& span) {
      REQUIRE(span.is_free && static_cast<size_t>(span.chunk->use) == use && free_spans[use] != 0);
      --free_spans[use];
      free_bytes += span.size;
      return false;
    });
    REQUIRE(free_spans[use] == 0);
  }
  size_t idle_bytes = 0;
  for (const Chunk& chunk : idle_) {
    REQUIRE(chunk.first->is_free && chunk.first->fills_chunk());
    idle_bytes += chunk.region.size;
    --idle_chunks;
  }
  REQUIRE(idle_bytes == idle_bytes_ && idle_chunks == 0 && free_bytes == free_bytes_);
}

void CentralLists::check_invariants(const Class& spans) const {
  const auto check = [&](const Span& span) {
    REQUIRE(span.lists == this && &spans == &classes_[span.size_class]);
    REQUIRE(span.block_size == kClassSize[span.size_class] &&
            (span.labels != nullptr) == setup_.labelled);
    REQUIRE(size_t{span.block_count} * span.block_size <= span.size);
    REQUIRE(page_map::span_of(span.base) == &span && page_map::span_of(span.end() - 1) == &span);
    unsigned free_count = 0;
    for (unsigned index = 0; index < span.block_count; ++index) {
      const bool is_free = (span.free_bits[index / 64] >> index % 64 & 1) != 0;
      REQUIRE(is_free || (index + 1) * span.block_size <= span.dirty_size);
      free_count += is_free;
    }
    REQUIRE(free_count == span.free_count);
    return span.size;
  };
  size_t partial_bytes = 0, unused_bytes = 0;
  for (const Span& span : spans.partial) {
    REQUIRE(span.free_count != 0 && span.free_count < span.block_count);
    partial_bytes += check(span);
  }
  for (const Span& span : spans.unused) {
    REQUIRE(span.free_count == span.block_count);
    unused_bytes += check(span);
  }
  REQUIRE(unused_bytes == spans.unused_bytes && partial_bytes + unused_bytes <= spans.held);
}

}  // namespace ompmem::pool
