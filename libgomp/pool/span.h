// The pool's records of its memory. They live in the metadata arena, never in that memory.
#pragma once

#include "libgomp/pool/label.h"
#include "libgomp/pool/provider.h"
#include "libgomp/pool/size_classes.h"
#include "libgomp/support/address_index.h"
#include "libgomp/support/list.h"
#include "libgomp/support/process.h"

namespace ompmem::pool {

class Heap;
class CentralLists;
struct Span;

// Small and large blocks get separate chunks, so that a few small survivors pin no large one,
// unless memory has run out. A reserved chunk serves both, and is never idle.
enum class Use : uint8_t { kSmall, kLarge, kReserved };
inline constexpr size_t kUses = 3;

// One region of a provider. Its spans tile it exactly, and no two free ones touch.
struct Chunk {
  AddressIndex::Entry entry{};  // First, so that an entry leads to its chunk.
  Region region;
  Span* first = nullptr;
  char* untouched = nullptr;  // From here to the end the memory is known to be zero.
  Use use = Use::kSmall;
  bool survives_trim = false;
  Milliseconds idle_since = 0;  // When it was first seen idle; 0 until then.
  Links<Chunk> links;
  Links<Chunk> idle_links;

  char* end() const { return region.base + region.size; }
};

// A run of pages: free, one large block, or small blocks of one class.
struct Span {
  static constexpr unsigned kMaxBlocks = 512;
  static constexpr size_t kColourStep = 256;  // What a GPU's loads and copies want.

  // Constant while the span is in use. All that a free reads is in this first cache line.
  char* base = nullptr;
  Label* labels = nullptr;  // For its small blocks, or null if all have `label`.
  Label label;
  CentralLists* lists = nullptr;  // Null for a large block.
  Heap* heap = nullptr;
  uint32_t reciprocal = 0;  // 2^32 / block_size, rounded up.
  uint32_t block_size = 0;
  uint16_t block_count = 0;
  uint16_t bin = 0;  // In a thread cache; 0 if its blocks must not go there.
  uint8_t size_class = 0;
  bool inherited = false;  // From before a fork that it did not survive: never handed out again.
  uint8_t colour = 0;      // A large block starts so many times kColourStep into its first page.

  // Guarded by the lock of the heap's extents.
  bool is_free = false;
  uint8_t arena = 0;  // Of a span in use; 0 for the heap's own extents.
  size_t size = 0;
  Chunk* chunk = nullptr;
  Span* below = nullptr;  // The neighbours in the chunk.
  Span* above = nullptr;
  Span* left = nullptr;  // In the tiling's tree, if it has one.
  Span* right = nullptr;

  // Guarded by the lock of the list that the span is on.
  Links<Span> links;
  uint32_t dirty_size = 0;  // Small blocks at this offset and beyond are known to be zero.
  uint16_t free_count = 0;
  uint64_t free_bits[kMaxBlocks / 64] = {};

  char* end() const { return base + size; }
  size_t lead() const { return colour * kColourStep; }
  bool precedes(const Span& other) const { return base < other.base; }
  void refresh() {}
  bool fills_chunk() const { return !below && !above; }

  size_t label_count() const { return size >> kLabelShift[size_class]; }
  Label& label_of(const void* block) const {
    return labels[(static_cast<const char*>(block) - base) >> kLabelShift[size_class]];
  }

  // The index of the small block that holds `address`; at least block_count in the spare end.
  size_t index_around(const void* address) const {
    const size_t offset = static_cast<const char*>(address) - base;
    const size_t index = offset * reciprocal >> 32;
    return index - (index * block_size > offset);
  }

  // The index of the small block that starts at `address`; block_count if none does.
  unsigned index_of(const void* address) const {
    const size_t index = (static_cast<const char*>(address) - base) * uint64_t{reciprocal} >> 32;
    return index < block_count && base + index * block_size == address ? index : block_count;
  }
};

}  // namespace ompmem::pool
