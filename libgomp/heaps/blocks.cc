#include "libgomp/heaps/blocks.h"

#include "libgomp/heaps/quotas.h"
#include "libgomp/tracing/events.h"
#include "libgomp/watch/ledger.h"

namespace ompmem::heaps {
namespace {

using pool::Allocation;

bool is_traced(const Pool& pool) { return tracing::is_on() && !pool.is_nested(); }

void trace_result(Pool& pool, const Request& request, const void* block, uint8_t flags) {
  if (block) pool.decide_nesting(block);
  if (pool.is_nested()) return;
  if (block) return tracing::allocated({pool.kind(), block, request.size}, request.caller, flags);
  tracing::refused(pool.kind(), request.size,
                   request.has_fallback ? tracing::Sequel::kFallback : tracing::Sequel::kFailure,
                   request.caller);
}

// `attempt` returns whether the block has gone. While tracing, only live blocks keep their labels.
template <class Attempt>
void with_traced_free(const LiveBlock& block, const void* caller, uint8_t flags, Attempt attempt) {
  if (!is_traced(*block.pool)) [[likely]]
    return void(attempt());
  tracing::TentativeFree traced({block.pool->kind(), block.address, block.requested_size()}, caller,
                                flags);
  if (block.in_heap) block.in_heap.set_label({});
  const bool has_gone = attempt();
  if (block.in_heap && !has_gone) block.in_heap.set_label(block.label);
  traced.end(has_gone);
}

// Blocks whose free is deferred count against a quota until they are released.
bool charge(Pool& pool, pool::Quota& quota, size_t size) {
  if (quota.charge(size)) return true;
  if (pool.deferred().bytes() == 0) return false;
  pool.deferred().release_for(size);
  return quota.charge(size);
}

// Runs `attempt` if the pool and the owner's quota allow the request, of which `paid` is charged.
template <class Attempt>
Allocation if_allowed(Pool& pool, Request& request, size_t paid, Attempt attempt) {
  request.alignment = std::max(request.alignment, pool.alignment());
  if (const ompmem_status status = pool.admit(request.size, request.alignment))
    return {nullptr, status};
  pool::Quota* quota = quotas::of(request.label);
  if (quota && !charge(pool, *quota, request.size - paid))
    return {nullptr, Failure::shortage(Cause::kPoolSize)};
  const Allocation made = attempt();
  if (!made.block) quotas::refund(request.label, request.size - paid);
  return made;
}

Allocation take(Pool& pool, const Request& request) {
  const auto& [size, alignment, zeroed, caller, asked, label, may_be_plain, has_fallback] = request;
  if (pool.is_fenced()) pool.deferred().note_request();
  if (CustomPool* custom = pool.custom()) return custom->allocate(size, alignment, zeroed, label);
  const bool is_pools = label.owner() == kPoolLabel.owner();
  if (pool.is_watched()) [[unlikely]]
    return watch::allocate(
        {*pool.heap(), pool.kind(), size, alignment, zeroed, label, asked, caller, is_pools});
  const bool is_plain = may_be_plain && (is_pools ? pool.is_cached() : allows_plain_lists());
  return pool.heap()->allocate({size, alignment, zeroed,
                                label.with_slack(pool::block_size(size, alignment) - size),
                                is_plain ? pool.heap()->plain_lists(label) : nullptr});
}

ompmem_status dispose_of(const LiveBlock& block, const void* caller, const Marker* marker) {
  DeferredFrees& deferred = block.pool->deferred();
  if (marker) return deferred.await_marker(block, caller, *marker);
  return block.pool->is_fenced() ? deferred.await_fence(block, caller) : free_now(block, caller);
}

Allocation resize_or_move(LiveBlock old, Pool& pool, const Request& request, Copy copy) {
  // Resizing may give part of a block to others, or move its pages, while a device still uses them.
  pool::Block& block = old.in_heap;
  const bool may_resize = block && old.pool == &pool && !pool.is_fenced() &&
                          (!block.is_plain() || old.label == request.label);
  const auto resize = [&] {
    if (!block.resize(request.size, request.alignment)) return false;
    block.set_label(request.label.with_slack(block.size() - request.size));
    return true;
  };
  const bool would_waste = may_resize && block.would_waste_on(request.size, request.alignment);
  if (may_resize && !would_waste && resize()) return {block.address()};
  const Allocation moved = take(pool, request);
  if (!moved.block) return would_waste && resize() ? Allocation{block.address()} : moved;
  const size_t size = std::min(request.size, old.size);
  Failure failure = old.pool == &pool ? pool.provider().copy(moved.block, old.address, size)
                                      : copy(moved.block, old.address, size);
  old.label = {};  // The caller sees to its quota.
  if (!failure && !(failure = dispose_of(old, request.caller, nullptr))) return moved;
  LiveBlock unused = locate(moved.block, &pool);
  unused.label = {};
  if (unused.in_heap) unused.in_heap.set_label({});
  const KeepLastError keep;
  free_now(unused, request.caller);
  return {nullptr, failure};
}

}  // namespace

Allocation allocate(Pool& pool, Request request) {
  const Allocation made = if_allowed(pool, request, 0, [&] { return take(pool, request); });
  if (tracing::is_on()) [[unlikely]]
    trace_result(pool, request, made.block, 0);
  return made;
}

Allocation reallocate(const LiveBlock& old, Pool& pool, Request request, Copy copy) {
  // One owner is charged only for the growth.
  const bool has_same_owner = old.label.owner() == request.label.owner();
  const size_t paid = has_same_owner ? std::min(old.requested_size(), request.size) : 0;
  Allocation made{};
  with_traced_free(old, request.caller, tracing::format::kResized, [&] {
    made =
        if_allowed(pool, request, paid, [&] { return resize_or_move(old, pool, request, copy); });
    return made.block != nullptr;
  });
  if (made.block) quotas::refund(old.label, old.requested_size() - paid);
  // A pool never refuses to shrink a block. A custom one must get back the size that it was asked.
  const bool stays = made.failure.is_shortage() && has_same_owner && !old.is_allocators() &&
                     old.pool == &pool && !pool.custom() && request.size <= old.size &&
                     is_aligned(old.address, request.alignment);
  request.has_fallback |= stays;
  if (tracing::is_on()) trace_result(pool, request, made.block, tracing::format::kResized);
  return stays ? Allocation{old.address} : made;
}

ompmem_status release(const LiveBlock& block, const void* caller, const Marker* marker) {
  ompmem_status status = OMPMEM_SUCCESS;
  with_traced_free(block, caller, 0, [&] { return !(status = dispose_of(block, caller, marker)); });
  return status;
}

ompmem_status free_now(const LiveBlock& block, const void* caller) {
  if (block.in_heap) [[likely]]
    block.in_heap.free();
  else if (block.watched)
    watch::free(*block.watched, block.address, caller);
  else
    return block.pool->custom()->free(block.address);
  quotas::refund(block.label, block.requested_size());
  return OMPMEM_SUCCESS;
}

void trace_destruction(Pool& pool) {
  if (!is_traced(pool)) return;
  const auto tell = [&](const void* block, size_t size) {
    tracing::TentativeFree({pool.kind(), block, size}, nullptr, 0).end(true);
  };
  if (pool.custom()) return pool.custom()->for_each_block(tell);
  if (pool.is_watched()) return watch::ledger::for_each_live(*pool.heap(), tell);
  pool.heap()->for_each_block([&](const pool::Block& block) {
    if (block.label() != pool::Label{}) tell(block.address(), block.size() - block.label().slack());
  });
}

}  // namespace ompmem::heaps
