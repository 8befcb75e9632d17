#include "libgomp/pool/page_map.h"

#include "libgomp/support/metadata.h"

namespace ompmem::pool::page_map {

constinit std::atomic<Branch*> root[kFanOut] = {};
constinit Shortcuts shortcuts = {};

namespace {

template <class Node>
Node* ensure(std::atomic<Node*>& slot, Node*& spare) {
  Node* node = slot.load(std::memory_order_acquire);
  if (node) return node;
  if (!spare && !(spare = metadata::create_zeroed<Node>())) return nullptr;
  return slot.compare_exchange_strong(node, spare) ? std::exchange(spare, nullptr) : node;
}

void claim_shortcut(const void* page, Leaf* leaf) {
  const size_t slot = shortcut_of(page);
  const std::atomic_ref claim(shortcuts.claims[slot]);
  if (uintptr_t holder = claim;
      holder == 0 && claim.compare_exchange_strong(holder, claim_of(page)))
    shortcuts.leaves[slot].store(leaf, std::memory_order_release);
}

// Whoever frees a labelled block has to read the label first, so its page names no bin.
void set_bin(Leaf& leaf, const char* page, const Span& span, uint16_t bin) {
  const size_t index = index_at(page, 0);
  if (span.labels)
    leaf.labelled[index].store({&span.label_of(page), bin}, std::memory_order_relaxed);
  else
    poke(has_shortcut(page) ? shortcuts.bins[shortcut_index(page)] : leaf.bins[index], bin);
}

void set_small(const Span& span, Span* entry) {
  for (const char* page = span.base; page < span.end(); page += kPageSize) {
    Leaf* leaf = leaf_of(page);
    claim_shortcut(page, leaf);
    leaf->spans[index_at(page, 0)].store(entry, std::memory_order_relaxed);
    if (entry && has_shortcut(page)) {
      const size_t index = shortcut_index(page);
      poke(shortcuts.starts[index], address_of(page) - (page - span.base) % span.block_size);
      poke(shortcuts.classes[index], span.size_class);
    }
    set_bin(*leaf, page, span, entry ? span.bin : 0);
  }
}

}  // namespace

Spares::~Spares() {
  metadata::destroy(branch);
  metadata::destroy(leaf);
}

bool Spares::fill() {
  branch = metadata::create_zeroed<Branch>();
  leaf = metadata::create_zeroed<Leaf>();
  return branch && leaf;
}

bool prepare(const char* base, size_t size, Spares&& spares) {
  constexpr size_t kLeafReach = kFanOut * kPageSize;
  for (const char* at = base; at < base + size; at += padding(at + 1, kLeafReach) + 1) {
    if (index_at(at, 2) >= kFanOut) return false;
    Branch* branch = ensure(root[index_at(at, 2)], spares.branch);
    if (!branch || !ensure(branch->leaves[index_at(at, 1)], spares.leaf)) return false;
  }
  return true;
}

void enter_small(Span& span) { set_small(span, &span); }

void remove_small(const Span& span) {
  set_small(span, nullptr);
  metadata::destroy(span.labels, span.label_count());
}

void divert_frees(const void* block) {
  const Span* span = span_of(block);
  const char* page = static_cast<const char*>(block) - address_of(block) % kPageSize;
  if (span && span->lists) set_bin(*leaf_of(page), page, *span, 0);
}

}  // namespace ompmem::pool::page_map
