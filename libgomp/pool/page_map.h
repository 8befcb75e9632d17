// A radix tree from any address to its span, shared by all heaps.
//  - Every page of a small-block span is entered, but only the first page of a large block.
//  - Nodes are never removed, so readers take no lock.
//  - An entry changes only while no user holds a block on its page.
#pragma once

#include <atomic>
#include <iterator>

#include "libgomp/pool/span.h"
#include "libgomp/support/peek.h"

namespace ompmem::pool::page_map {

inline constexpr unsigned kLevelBits = 12;
inline constexpr size_t kFanOut = size_t{1} << kLevelBits;

// What a cached allocation or free needs of a labelled span, so that it need not read the span.
class LabelledPage {
 public:
  LabelledPage() = default;
  LabelledPage(Label* first, uint16_t bin)
      : bits_(address_of(first) | uint64_t{bin} << kBinShift) {}

  uint16_t bin() const { return bits_ >> kBinShift; }  // 0 for any other page.
  Label& label(const void* block, SizeClass size_class) const {
    auto* first = reinterpret_cast<Label*>(bits_ & ((uint64_t{1} << kBinShift) - 1));
    return first[address_of(block) % kPageSize >> kLabelShift[size_class]];
  }

 private:
  static constexpr unsigned kBinShift = 48;
  uint64_t bits_ = 0;
};

struct Leaf {
  // The thread-cache bin that a free goes to without further ado, else 0. Unused if the leaf has
  // a shortcut.
  uint16_t bins[kFanOut];
  std::atomic<Span*> spans[kFanOut];
  std::atomic<LabelledPage> labelled[kFanOut];
};

struct Branch {
  std::atomic<Leaf*> leaves[kFanOut];
};

[[gnu::visibility("hidden")]] extern constinit std::atomic<Branch*> root[kFanOut];

// A free waits for every load on the way to its bin, and on processors that let no load pass a
// store of unknown address, so does the code after it. So the first leaves to get small blocks keep
// their bins in a table that the address alone indexes. A claim is for good.
inline constexpr size_t kShortcuts = 16;  // A program's own mlockall pays for the table.
struct Shortcuts {
  uintptr_t claims[kShortcuts];           // The number of the leaf's last page.
  std::atomic<Leaf*> leaves[kShortcuts];  // Null for a moment after the claim.
  uint16_t bins[kShortcuts * kFanOut];
  uint16_t starts[kShortcuts * kFanOut];  // The low bits of the block in which the page starts.
  uint8_t classes[kShortcuts * kFanOut];
};
[[gnu::visibility("hidden")]] extern constinit Shortcuts shortcuts;

// The address's index at a level: 0 is the leaf. At level 2, the root, it may be out of range.
inline size_t index_at(const void* address, unsigned level) {
  const size_t index = address_of(address) >> (kPageShift + level * kLevelBits);
  return level == 2 ? index : index % kFanOut;
}

inline uintptr_t claim_of(const void* address) {
  return address_of(address) >> kPageShift | (kFanOut - 1);
}

inline size_t shortcut_index(const void* address) {
  return (address_of(address) >> kPageShift) % std::size(shortcuts.bins);
}

inline size_t shortcut_of(const void* address) {
  size_t index = shortcut_index(address);
  __asm__("" : "+r"(index));  // Or GCC would start again from the address.
  return index / kFanOut;
}

inline bool has_shortcut(const void* address) {
  return peek(shortcuts.claims[shortcut_of(address)]) == claim_of(address);
}

inline Leaf* leaf_of(const void* address) {
  if (has_shortcut(address)) [[likely]]
    if (Leaf* leaf = shortcuts.leaves[shortcut_of(address)].load(std::memory_order_acquire))
        [[likely]]
      return leaf;
  if (index_at(address, 2) >= kFanOut) [[unlikely]]
    return nullptr;
  const Branch* branch = root[index_at(address, 2)].load(std::memory_order_acquire);
  if (!branch) [[unlikely]]
    return nullptr;
  return branch->leaves[index_at(address, 1)].load(std::memory_order_acquire);
}

inline size_t bin_by_shortcut(const void* address) {
  return peek(shortcuts.bins[shortcut_index(address)]);
}

// 0 for an address that is not the pool's, too.
[[gnu::always_inline]] inline uint16_t bin_of(const void* address) {
  if (has_shortcut(address)) [[likely]]
    return bin_by_shortcut(address);
  Leaf* leaf = leaf_of(address);
  return leaf ? peek(leaf->bins[index_at(address, 0)]) : 0;
}

inline Span* span_of(const void* address) {
  const Leaf* leaf = leaf_of(address);
  return leaf ? leaf->spans[index_at(address, 0)].load(std::memory_order_relaxed) : nullptr;
}

// These two are for an address that has a shortcut and a bin.
inline SizeClass class_by_shortcut(const void* address) {
  return peek(shortcuts.classes[shortcut_index(address)]);
}

// A span's spare end may pass.
[[gnu::always_inline]] inline bool starts_block(const void* address, SizeClass size_class) {
  const uint16_t start = peek(shortcuts.starts[shortcut_index(address)]);
  return is_multiple(static_cast<uint16_t>(address_of(address) - start), size_class);
}

[[gnu::always_inline]] inline LabelledPage labelled_page_of(const void* address) {
  const Leaf* leaf = leaf_of(address);
  return leaf ? leaf->labelled[index_at(address, 0)].load(std::memory_order_relaxed)
              : LabelledPage{};
}

// Nodes set aside for a page whose address is not known yet, so that prepare() cannot fail.
class Spares {
 public:
  Spares() = default;
  Spares(const Spares&) = delete;
  ~Spares();
  bool fill();

  Branch* branch = nullptr;
  Leaf* leaf = nullptr;
};

// Makes the nodes that a range needs.
bool prepare(const char* base, size_t size, Spares&& spares = {});

// Enters a large block, or takes it out. Its page's bin is 0 already.
inline void set_large(const char* base, Span* span) {
  leaf_of(base)->spans[index_at(base, 0)].store(span, std::memory_order_relaxed);
}

// Enters a prepared span of small blocks, or takes it out and destroys its labels.
void enter_small(Span& span);
void remove_small(const Span& span);

// From now on, frees on the page of this live block, if it is a small one, take the slow path.
void divert_frees(const void* block);

}  // namespace ompmem::pool::page_map
