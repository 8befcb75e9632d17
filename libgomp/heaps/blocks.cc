#include "libgomp/heaps/blocks.h"

#include "libgomp/heaps/malloc_blocks.h"
#include "libgomp/heaps/quotas.h"
#include "libgomp/support/message.h"
#include "libgomp/tracing/events.h"
#include "libgomp/watch/ledger.h"

namespace ompmem::heaps {
namespace {

using pool::Allocation;

bool is_traced(const Pool& pool) { return tracing::is_on() && !pool.is_nested(); }

// The runtime's own pools serve libgomp's maps.
uint8_t flags_of(const Pool& pool) { return pool.is_private() ? tracing::format::kMapped : 0; }

void trace_result(Pool& pool, const Request& request, const void* block, uint8_t flags) {
  if (block) pool.decide_nesting(block);
  if (pool.is_nested()) return;
  if (block)
    return tracing::allocated({pool.kind(), block, request.size}, request.caller,
                              flags | flags_of(pool));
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
                                flags | flags_of(*block.pool));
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
[[gnu::always_inline]] inline Allocation if_allowed(Pool& pool, const Request& request, size_t paid,
                                                    Attempt attempt) {
  if (const ompmem_status status = pool.admit(request.size, request.alignment))
    return {nullptr, status};
  pool::Quota* quota = quotas::of(request.label);
  if (quota && !charge(pool, *quota, request.size - paid))
    return {nullptr, Failure::shortage(Cause::kPoolSize)};
  const Allocation made = attempt();
  if (!made.block) quotas::refund(request.label, request.size - paid);
  return made;
}

// The parts of a divided block count from its start, and a pool of the user's is to hold exactly
// what its sizes say.
bool staggers(const Pool& pool) {
  return pool.is_builtin() && !pool.is_fenced() && pool.kind().is_host_accessible() &&
         !pool.kind().placement.divides_blocks();
}

bool is_for_malloc(Pool& pool, const Request& request) {
  return !pool::is_small(request.size, std::max(request.alignment, pool.alignment())) &&
         !request.may_be_plain && request.label.owner() != kPoolLabel.owner() &&
         pool.is_builtin() && !pool.is_fenced() && !pool.is_watched() &&
         pool.kind() == MemoryKind{} && malloc_blocks::are_available();
}

[[gnu::always_inline]] inline Allocation take(Pool& pool, const Request& request) {
  const auto& [size, least_alignment, zeroed, caller, asked, label, may_be_plain, has_fallback] =
      request;
  const size_t alignment = std::max(least_alignment, pool.alignment());
  if (pool.is_fenced()) pool.deferred().note_request();
  if (CustomPool* custom = pool.custom()) return custom->allocate(size, alignment, zeroed, label);
  const bool is_pools = label.owner() == kPoolLabel.owner();
  if (pool.is_watched()) [[unlikely]]
    return watch::allocate(
        {*pool.heap(), pool.kind(), size, alignment, zeroed, label, asked, caller, is_pools});
  if (is_for_malloc(pool, request))
    if (void* block = malloc_blocks::allocate(pool, {size, alignment, zeroed, label}))
      return {block};
  // A pool has one set of lists for all its alignments.
  const bool is_plain =
      may_be_plain &&
      (is_pools ? pool::is_small(size, alignment) && pool.is_cached() : allows_plain_lists());
  return pool.heap()->allocate(
      {size, alignment, zeroed, label.with_slack(pool::block_size(size, alignment) - size),
       is_plain ? pool.heap()->plain_lists(label) : nullptr, has_fallback, staggers(pool)});
}

[[gnu::always_inline]] inline ompmem_status dispose_of(const LiveBlock& block, const void* caller,
                                                       const Marker* marker) {
  DeferredFrees& deferred = block.pool->deferred();
  if (marker) return deferred.await_marker(block, caller, *marker);
  return block.pool->is_fenced() ? deferred.await_fence(block, caller) : free_now(block, caller);
}

Allocation resize_or_move(LiveBlock old, Pool& pool, const Request& request, Copy copy) {
  // Resizing may give part of a block to others, or move its pages, while a device still uses them.
  pool::Block& block = old.in_heap;
  const bool may_resize = block && old.pool == &pool && !pool.is_fenced() &&
                          (!block.is_plain() || old.label == request.label);
  const size_t alignment = std::max(request.alignment, pool.alignment());
  const auto resize = [&] {
    if (!block.resize(request.size, alignment)) return false;
    block.set_label(request.label.with_slack(block.size() - request.size));
    return true;
  };
  const bool would_waste = may_resize && block.would_waste_on(request.size, alignment);
  if (may_resize && !would_waste && resize()) return {block.address()};
  const bool may_reallocate =
      old.is_mallocs && old.pool == &pool && request.label.owner() != kPoolLabel.owner();
  const auto reallocate = [&] {
    return malloc_blocks::resize(old, {request.size, alignment, false, request.label});
  };
  if (void* resized = may_reallocate && is_for_malloc(pool, request) ? reallocate() : nullptr)
    return {resized};
  const Allocation moved = take(pool, request);
  if (void* resized = !moved.block && may_reallocate ? reallocate() : nullptr) return {resized};
  if (!moved.block) return would_waste && resize() ? Allocation{block.address()} : moved;
  const size_t size = std::min(request.size, old.size);
  Failure failure = old.pool == &pool ? pool.provider().copy(moved.block, old.address, size)
                                      : copy(moved.block, old.address, size);
  old.label = {};  // The caller sees to its quota.
  if (!failure) {
    failure = dispose_of(old, request.caller, nullptr);
    // Another pool's refusal to free is no reason to refuse the new block.
    if (!failure || old.pool != &pool) return {moved.block, failure};
  }
  LiveBlock unused = locate(moved.block, &pool);
  unused.label = {};
  if (unused.in_heap) unused.in_heap.set_label({});
  const KeepLastError keep;
  free_now(unused, request.caller);
  return {nullptr, failure};
}

}  // namespace

Allocation allocate(Pool& pool, const Request& request) {
  const Allocation made = if_allowed(pool, request, 0, [&] { return take(pool, request); });
  if (tracing::is_on()) [[unlikely]]
    trace_result(pool, request, made.block, 0);
  return made;
}

Allocation reallocate(const LiveBlock& old, Pool& pool, const Request& request, Copy copy) {
  // One owner is charged only for the growth.
  const bool has_same_owner = old.label.owner() == request.label.owner();
  const size_t paid = has_same_owner ? std::min(old.requested_size(), request.size) : 0;
  Allocation made{};
  with_traced_free(old, request.caller, tracing::format::kResized, [&] {
    made =
        if_allowed(pool, request, paid, [&] { return resize_or_move(old, pool, request, copy); });
    return !made.failure;
  });
  if (made.block && made.failure)
    report_error("cannot free %p: %s", static_cast<void*>(old.address), last_error_text());
  if (made.block) quotas::refund(old.label, old.requested_size() - paid);
  // A pool never refuses to shrink a block. A custom one must get back the size that it was asked.
  const bool stays = !made.block && has_same_owner && !old.is_allocators() && old.pool == &pool &&
                     !pool.custom() && request.size <= old.size &&
                     is_aligned(old.address, request.alignment) && !pool.provider().is_finalised();
  const tracing::FallbackFollows old_block(stays);
  if (tracing::is_on()) trace_result(pool, request, made.block, tracing::format::kResized);
  return stays || made.block ? Allocation{stays ? old.address : made.block} : made;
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
  else if (block.is_mallocs)
    malloc_blocks::release(block);
  else
    return block.pool->custom()->free(block.address);
  quotas::refund(block.label, block.requested_size());
  return OMPMEM_SUCCESS;
}

void trace_destruction(Pool& pool) {
  if (!is_traced(pool)) return;
  // The trace may take the loader's lock, so it is told once the pool's own locks are free.
  ScopedBuffer<ompmem_range> blocks;
  const auto note = [&](const void* block, size_t size) {
    (void)blocks.append(ompmem_range{block, size});
  };
  if (pool.custom())
    pool.custom()->for_each_block(note);
  else if (pool.is_watched())
    watch::ledger::for_each_live(*pool.heap(), note);
  else
    pool.heap()->for_each_block([&](const pool::Block& block) {
      if (block.label() != pool::Label{})
        note(block.address(), block.size() - block.label().slack());
    });
  for (const auto [block, size] : blocks)
    if (!pool.deferred().contains(block))
      tracing::TentativeFree({pool.kind(), block, size}, nullptr, 0).end(true);
}

}  // namespace ompmem::heaps
