#include "libgomp/openmp/blocks.h"

#include <cstring>

#include "libgomp/heaps/malloc_blocks.h"
#include "libgomp/linux/refusal.h"
#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/checks.h"
#include "libgomp/openmp/default_allocator.h"
#include "libgomp/openmp/foreign.h"
#include "libgomp/pointers/transfers.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/message.h"

namespace ompmem::openmp {
namespace {

using heaps::LiveBlock;

// The block that the program frees or resizes. It has no pool if it is not ours, and a pointer that
// is seen to be wrong stops the program.
[[gnu::always_inline]] inline LiveBlock locate_start(void* address, const void* caller) {
  // Under a signal handler no heap can be searched.
  if (Hold::any(Hold::kRecords) && !pool::page_map::span_of(address))
    return heaps::malloc_blocks::find_if_steady(address);
  const LiveBlock block = heaps::locate(address);
  if (!block.pool) return block;
  if (block.address != address) [[unlikely]]
    watch::is_on() ? watch::stop_at_bad_free(address, caller)
                   : pool::stop_at_stray_pointer(address);
  if (!heaps::is_live(block, false)) pool::stop_at_double_free(address);
  return block;
}

[[gnu::always_inline]] inline pool::Allocation serve(heaps::Pool& pool, heaps::Request& request,
                                                     const LiveBlock* old) {
  return old ? heaps::reallocate(*old, pool, request, copy_for_realloc)
             : heaps::allocate(pool, request);
}

// One allocator's attempt, without its fallback.
[[gnu::always_inline]] inline pool::Allocation serve(Allocator& allocator, heaps::Request& request,
                                                     const LiveBlock* old) {
  const Traits& traits = allocator.traits();
  request.alignment = std::max(request.alignment, traits.alignment);
  heaps::Pool* pool = allocator.current_pool(request.size);
  if (!pool) return {nullptr, kNoRecords};
  request.label = allocator.label(request.alignment);
  request.may_be_plain = allocator.may_be_plain(pool->kind(), request.size, request.alignment);
  request.has_fallback = traits.fallback != kNullFb && traits.fallback != kAbortFb;
  const pool::Allocation made = serve(*pool, request, old);
  if (made.block && allocator.is_private() && request.size <= pool::kLargestSmall)
    allocator.borrow_credit(*pool);
  return made;
}

// The handle to try next, or null.
[[gnu::cold]] Handle fall_back(const Allocator& allocator, const heaps::Request& request,
                               Failure failure) {
  // The old block could not be read, which no fallback changes.
  if (failure.cause == Cause::kDescribed && !failure.is_shortage() && !failure.lacking)
    return kNullAllocator;
  const Traits& traits = allocator.traits();
  const size_t size = request.alignment > pool::kLargestRequest ? request.alignment : request.size;
  linux::explain_refusal(allocator.current_kind(size), size, failure, traits.pool_size);
  if (traits.fallback == kAbortFb)
    exit_with("out of memory allocating %zu bytes, and the allocator's fallback is abort_fb",
              request.size);
  return traits.fallback == kDefaultMemFb ? Handle{kDefaultMemAlloc} : traits.fb_data;
}

// `allocator` is what `handle` means, or null if it is not one of ours. The alignment rises along
// the chain, and never falls. `old` is for a realloc.
[[gnu::always_inline]] inline void* serve_with_fallbacks(Allocator* allocator, Handle handle,
                                                         heaps::Request&& request,
                                                         const LiveBlock* old = nullptr) {
  for (; allocator; allocator = Allocator::find(handle)) {
    const auto [block, failure] = serve(*allocator, request, old);
    if (block || !(handle = fall_back(*allocator, request, failure))) [[likely]]
      return block;
  }
  heaps::Pool* pool = heaps::Pool::known(handle);
  if (!pool) return serve_from_runtime(handle, request, old);
  request.label = {heaps::kPoolLabel.owner(), std::max(request.alignment, pool::kMinAlignment)};
  request.may_be_plain = true;
  request.has_fallback = false;
  const auto [block, failure] = serve(*pool, request, old);
  if (failure) pool->provider().describe(failure, request.size);
  return block;
}

}  // namespace

void* allocate(size_t size, size_t alignment, Contents contents, Handle handle,
               const void* caller) {
  if (size == 0) return nullptr;
  const EntryScope entry;
  if (entry.interrupts()) [[unlikely]]
    return serve_without_locks({size, alignment, contents == Contents::kZeroed, caller});
  const Handle meant = handle == kNullAllocator ? default_allocator() : handle;
  Allocator* allocator = Allocator::find(meant);
  if (allocator) open_fast_path(meant, *allocator, size, alignment);
  if (allocator && handle != meant) open_fast_path(handle, *allocator, size, alignment);
  return serve_with_fallbacks(allocator, meant,
                              {size, alignment, contents == Contents::kZeroed, caller, meant});
}

void* reallocate(void* block, size_t size, Handle handle, Handle free_handle, const void* caller) {
  if (!block) return allocate(size, 1, Contents::kAny, handle, caller);
  if (size == 0) {
    deallocate(block, free_handle, caller);
    return nullptr;
  }
  const EntryScope entry;
  const LiveBlock old = locate_start(block, caller);
  if (!old.pool) return reallocate_foreign(block, size, handle, free_handle, caller);
  if (entry.interrupts()) [[unlikely]]
    return serve_without_locks({size, old.label.alignment(), false, caller}, &old);
  check_freeing_allocator(old, free_handle, caller);
  if (handle == kNullAllocator && !old.is_allocators()) handle = old.pool->handle();
  Allocator* allocator = handle ? Allocator::find(handle) : Allocator::owner_of(old.label);
  if (!handle && !allocator) {
    report_error("omp_realloc: the allocator of %p has been destroyed; name another", block);
    return nullptr;
  }
  if (allocator)
    open_fast_path(handle ? handle : allocator->handle(), *allocator, size, old.label.alignment());
  const Handle asked = !handle && old.watched ? old.watched->record.allocator : handle;
  return serve_with_fallbacks(allocator, handle,
                              {size, old.label.alignment(), false, caller, asked}, &old);
}

bool is_on_device(const void* address) {
  const heaps::Pool* pool = heaps::locate(address).pool;
  return pool && !pool->kind().is_host_accessible();
}

ompmem_status copy_for_realloc(void* to, const void* from, size_t size) {
  if (!is_on_device(to) && !is_on_device(from)) return memcpy(to, from, size), OMPMEM_SUCCESS;
  const ompmem_status status = pointers::copy(to, from, size);
  if (status) report_error("omp_realloc: cannot move %p: %s", from, last_error_text());
  return status;
}

void release_or_report(const LiveBlock& block, const void* caller) {
  const ompmem_status status = heaps::release(block, caller);
  if (status == OMPMEM_ERROR_INVALID_ARGUMENT) abort_with("%s", last_error_text());
  if (status)
    report_error("cannot free %p: %s", static_cast<void*>(block.address), last_error_text());
}

size_t usable_size_if_ours(void* block, const void* caller) {
  const EntryScope entry;
  return locate_start(block, caller).size;
}

bool deallocate_if_ours(void* address, Handle handle, const void* caller) {
  const EntryScope entry;
  if (entry.interrupts()) [[unlikely]]  // The block stays allocated.
    return pool::page_map::span_of(address) || heaps::malloc_blocks::find_if_steady(address).pool;
  const LiveBlock block = locate_start(address, caller);
  if (!block.pool) return false;
  if (block.watched) check_freeing_allocator(block, handle, caller);
  release_or_report(block, caller);
  if (block.label.generation() != 0 && block.size <= pool::kLargestSmall)
    Allocator::borrow_credit_for_frees(block.label);
  return true;
}

void deallocate(void* block, Handle handle, const void* caller) {
  if (block && !deallocate_if_ours(block, handle, caller))
    deallocate_foreign(block, handle, caller);
}

}  // namespace ompmem::openmp
