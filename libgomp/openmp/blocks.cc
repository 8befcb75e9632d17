#include "libgomp/openmp/blocks.h"

#include "libgomp/linux/heaps.h"
#include "libgomp/linux/refusal.h"
#include "libgomp/objects/pointers.h"
#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/checks.h"
#include "libgomp/openmp/default_allocator.h"
#include "libgomp/openmp/foreign.h"
#include "libgomp/openmp/held.h"
#include "libgomp/support/fork_window.h"
#include "libgomp/support/message.h"
#include "libgomp/watch/watch.h"

namespace ompmem::openmp {
namespace {

// An allocator's block as the trace knows it: a watched one, if it is live, or any other.
std::optional<tracing::Block> traced_block(void* address) {
  const std::optional<watch::Record> record = watch::live_at(address);
  if (!record) return std::nullopt;
  return tracing::Block{linux::traced_as(record->kind), address, record->size};
}

tracing::Block traced_block(const pool::Block& block) {
  return {linux::traced_as(linux::kind_of(block.heap()).value_or(linux::Kind{})), block.address(),
          block.size() - block.label().slack()};
}

[[gnu::always_inline]] inline void* take_new(Allocator& allocator, const Source& source,
                                             const Request& request) {
  const bool zeroed = request.contents == Contents::kZeroed;
  if (watch::is_on()) [[unlikely]]
    return watch::allocate({*source.heap, source.kind, request.size, request.alignment, zeroed,
                            allocator.label(request.alignment, 0, 0), request.asked,
                            request.caller});
  const size_t usable = pool::block_size(request.size, request.alignment);
  const bool plain = request.alignment == allocator.traits().alignment;
  return source.heap->allocate({.size = request.size,
                                .alignment = request.alignment,
                                .zeroed = zeroed,
                                .label = allocator.label(request.alignment, request.size, usable),
                                .plain_lists = plain ? source.plain_lists : nullptr});
}

void* resize_in_place(Allocator& allocator, const Source& source, const Request& request) {
  if (!request.old->block) return nullptr;
  pool::Block& block = *request.old->block;
  const auto label = [&] { return allocator.label(request.alignment, request.size, block.size()); };
  if (&block.heap() != source.heap || !block.accepts_label(label()) ||
      !block.resize(request.size, request.alignment))
    return nullptr;
  block.set_label(label());
  return block.address();
}

void* resize_or_move(Allocator& allocator, const Source& source, const Request& request) {
  const bool much_smaller =
      request.old->block && request.old->block->would_waste_on(request.size, request.alignment);
  if (!much_smaller)
    if (void* kept = resize_in_place(allocator, source, request)) return kept;
  if (void* moved = take_new(allocator, source, request)) {
    move_contents(request, moved);
    return moved;
  }
  return much_smaller ? resize_in_place(allocator, source, request) : nullptr;
}

// Blocks whose free awaits a stream count against pool_size until they are released.
bool charge_after_release(Allocator& allocator, linux::Kind kind, size_t size) {
  const Source* source = allocator.source(kind);
  pool::PendingFrees* pending_frees = source ? source->heap->pending_frees.load() : nullptr;
  if (!pending_frees || pending_frees->bytes() == 0) return false;
  pending_frees->release_for(size);
  return allocator.charge(size);
}

// One allocator's attempt, without its fallback.
[[gnu::always_inline]] inline void* serve(Allocator& allocator, const Request& request) {
  const linux::Kind kind = allocator.current_kind(request.size);
  if (std::max(request.size, request.alignment) > pool::kLargestRequest) [[unlikely]] {
    linux::explain_refusal(kind, std::max(request.size, request.alignment));
    return nullptr;
  }
  // Within one allocator, a realloc is charged only for its growth.
  const size_t paid = request.old && request.old->owner == &allocator ? request.old->size : 0;
  const size_t due = request.size - std::min(paid, request.size);
  if (!allocator.charge(due) && !charge_after_release(allocator, kind, due)) [[unlikely]] {
    linux::explain_full_pool(kind, request.size, allocator.traits().pool_size);
    return nullptr;
  }
  const Source* source = allocator.source(kind);
  void* block = !source       ? nullptr
                : request.old ? resize_or_move(allocator, *source, request)
                              : take_new(allocator, *source, request);
  if (!block) [[unlikely]] {
    allocator.refund(due);
    linux::explain_refusal(kind, request.size);
    return nullptr;
  }
  if (tracing::is_on()) [[unlikely]]
    tracing::allocated({linux::traced_as(kind), block, request.size}, request.caller,
                       request.old ? tracing::format::kResized : 0);
  if (paid > request.size) allocator.refund(paid - request.size);
  if (request.old && paid == 0) request.old->refund();
  if (request.size <= pool::kLargestSmall) allocator.borrow_credit(*source);
  return block;
}

void* serve_from_pool(objects::Pool& pool, const Request& request) {
  const Held* old = request.old;
  if (old && old->of_pool && old->of_pool->pool == &pool) {
    void* block = old->address;
    return pool.reallocate(block, old->size, request.size, request.caller) ? nullptr : block;
  }
  void* block = nullptr;
  pool.allocate(
      {request.size, request.alignment, request.contents == Contents::kZeroed, request.caller},
      block);
  return pool.nature().is_host_accessible() ? finish_move(block, request)
                                            : finish_move_by_driver(block, request);
}

void trace_refusal(const Allocator& allocator, const Request& request) {
  const auto fallback = allocator.traits().fallback;
  tracing::refused(linux::traced_as(allocator.current_kind()), request.size,
                   fallback == kNullFb || fallback == kAbortFb ? tracing::Sequel::kFailure
                                                               : tracing::Sequel::kFallback,
                   request.caller);
}

// `allocator` is what `handle` means, or null if it is not one of ours.
[[gnu::always_inline]] inline void* serve_with_fallbacks(Allocator* allocator, Handle handle,
                                                         Request request) {
  for (; allocator; allocator = Allocator::find(handle)) {
    const Traits& traits = allocator->traits();
    request.alignment = std::max(request.alignment, traits.alignment);
    if (void* block = serve(*allocator, request)) [[likely]]
      return block;
    if (tracing::is_on()) trace_refusal(*allocator, request);
    if (traits.fallback == kNullFb) return nullptr;
    if (traits.fallback == kAbortFb)
      exit_with("out of memory allocating %zu bytes, and the allocator's fallback is abort_fb",
                request.size);
    handle = traits.fallback == kAllocatorFb ? traits.fb_data : kDefaultMemAlloc;
  }
  objects::Pool* pool = objects::Pool::known(handle);
  return pool ? serve_from_pool(*pool, request) : serve_from_runtime(handle, request);
}

}  // namespace

void* allocate(size_t size, size_t alignment, Contents contents, Handle handle,
               const void* caller) {
  if (size == 0) return nullptr;
  const OutsideForkWindow outside;
  const Handle meant = handle == kNullAllocator ? default_allocator() : handle;
  if (meant != handle && alignment <= pool::kMinAlignment && contents == Contents::kAny &&
      (meant >= kFastHandles ||
       fast_bins[kNullAllocator].load(std::memory_order_relaxed) == kClosed))
    if (void* block = meant < kFastHandles ? allocate_cached(size, meant)
                                           : allocate_private_cached(size, meant))
      return block;
  Allocator* allocator = Allocator::find(meant);
  if (allocator && size <= pool::kLargestSmall) {
    if (!tracing::is_on()) {
      open_fast_path(meant, *allocator);
      open_fast_path(handle, *allocator);
    } else if (alignment <= pool::kMinAlignment && contents == Contents::kAny) {
      if (void* block = allocator->allocate_traced(size, caller)) return block;
    }
  }
  return serve_with_fallbacks(allocator, meant, {size, alignment, contents, meant, caller});
}

void* reallocate(void* block, size_t size, Handle handle, Handle free_handle, const void* caller) {
  if (!block) return allocate(size, 1, Contents::kAny, handle, caller);
  if (size == 0) {
    deallocate(block, free_handle, caller);
    return nullptr;
  }
  const OutsideForkWindow outside;
  std::optional<Held> old = Held::at(block, free_handle, caller);
  if (!old) return reallocate_foreign(block, size, handle, free_handle, caller);
  if (old->of_pool) {
    objects::Pool& pool = *old->of_pool->pool;
    if (pool.is_pending(block)) pool::stop_at_double_free(block);
    if (handle == kNullAllocator) handle = pool.handle();
    if (handle != pool.handle() && is_device_block(old->of_pool))
      return finish_move_by_driver(allocate(size, 1, Contents::kAny, handle, caller),
                                   {size, 1, Contents::kAny, handle, caller, &*old});
  }
  if (handle == kNullAllocator && !old->owner) {
    report_error("omp_realloc: the allocator of %p has been destroyed; name another", block);
    return nullptr;
  }
  const bool same = handle == kNullAllocator;
  std::optional<tracing::TentativeFree> tentative;
  if (tracing::is_on() && !old->of_pool) [[unlikely]]
    if (const auto traced = old->block ? traced_block(*old->block) : traced_block(block))
      tentative.emplace(*traced, caller, tracing::format::kResized);
  void* const resized = serve_with_fallbacks(
      same ? old->owner : Allocator::find(handle), handle,
      {size, old->alignment, Contents::kAny, same ? old->asked : handle, caller, &*old});
  if (tentative) tentative->end(resized != nullptr);
  return resized;
}

size_t usable_size_if_ours(void* block, const void* caller) {
  if (!watch::is_on()) return pool::page_map::span_of(block) ? pool::Block::at(block).size() : 0;
  const OutsideForkWindow outside;
  const std::optional<watch::Record> record = watch::find(block, caller);
  return record ? record->size : 0;
}

bool deallocate_if_ours(void* block, Handle handle, const void* caller) {
  const OutsideForkWindow outside;
  if (tracing::is_on() && Allocator::free_traced(block, caller)) return true;
  if (const auto of_pool = objects::find_pools_block(block)) [[unlikely]] {
    free_pools_block(*of_pool, caller);
    return true;
  }
  require_not_pending(block);
  if (watch::is_on()) [[unlikely]] {
    if (const auto traced = tracing::is_on() ? traced_block(block) : std::nullopt)
      tracing::freeing(*traced, caller);
    const std::optional<watch::Record> record = watch::free(block, caller);
    if (!record) return false;
    check_freeing_allocator(*record, handle, caller);
    Held(block, record->label, record->size).refund();
    return true;
  }
  const pool::Block live = pool::Block::at(block);
  if (!live) [[unlikely]]
    return false;
  if (live.is_plain()) {
    live.free();
    return true;
  }
  const Held held(block, live.label(), live.size());
  if (tracing::is_on()) [[unlikely]]
    tracing::freeing(traced_block(live), caller);
  live.free();
  held.refund();
  if (held.owner && held.size <= pool::kLargestSmall) held.owner->borrow_credit_for_frees();
  return true;
}

void deallocate(void* block, Handle handle, const void* caller) {
  if (block && !deallocate_if_ours(block, handle, caller))
    deallocate_foreign(block, handle, caller);
}

}  // namespace ompmem::openmp
