#include "libgomp/heaps/locate.h"

#include "libgomp/heaps/malloc_blocks.h"
#include "libgomp/heaps/pool.h"

namespace ompmem::heaps {
namespace {

LiveBlock from_entry(watch::Entry& entry) {
  const pool::Heap* heap = entry.heap();
  const watch::Record& record = entry.record;
  return {heap ? &Pool::of(*heap) : Pool::shared(record.kind),
          record.block(),
          record.size,
          record.label,
          {},
          &entry};
}

[[gnu::always_inline]] inline LiveBlock in_heaps(const void* address) {
  if (watch::is_on()) [[unlikely]]
    if (watch::Entry* entry = watch::live_at(address)) return from_entry(*entry);
  const pool::Block block = pool::Block::around(address);
  if (!block.heap()) return malloc_blocks::find(address);
  Pool& pool = Pool::of(*block.heap());
  if (block && !pool.is_watched()) [[likely]]
    return {&pool, block.address(), block.size(), block.label(), block};
  watch::Entry* entry = block ? watch::live_around(address, block) : nullptr;
  return entry ? from_entry(*entry) : LiveBlock{&pool};
}

// For two blocks that hold one address. Equal sizes leave it open: a custom pool may hand on a
// heap's block, and a heap's block may fill a chunk that is a custom pool's. A watched one never
// fills it.
bool is_inside(const LiveBlock& block, const CustomPool::Found& custom) {
  if (block.size != custom.size) return block.size < custom.size;
  return block.in_heap && !custom.starts_in_heap;
}

}  // namespace

LiveBlock locate(const void* address, const Pool* only) {
  if (!only && !CustomPool::has_blocks()) [[likely]]
    return in_heaps(address);
  const CustomPool::Found custom =
      CustomPool::find(address, [=](const Pool* owner) { return !only || owner == only; });
  if (only && !only->heap()) return custom;
  const LiveBlock other = in_heaps(address);
  const bool counts = other.pool && (!only || other.pool == only);
  return counts && (!custom.pool || is_inside(other, custom)) ? other : custom;
}

bool lies_in_other_pool(const void* address, const Pool& pool) {
  const Pool* const around = malloc_blocks::find(address).pool;
  return (around && around != &pool) || pool::Block::around(address, pool.heap()) ||
         CustomPool::find(address, [&](const Pool* owner) { return owner != &pool; }).pool;
}

}  // namespace ompmem::heaps
