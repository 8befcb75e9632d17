#include "libgomp/objects/heap_divider.h"

#include "libgomp/linux/heaps.h"
#include "libgomp/plugins/plugins.h"
#include "libgomp/watch/watch.h"

namespace ompmem::objects {
namespace {

ompmem_status status_of_release(bool released, const char* fate) {
  // Late in exit nothing goes back to a driver, and nothing needs to.
  if (released || plugins::drivers_are_closing()) return OMPMEM_SUCCESS;
  return last_status()
             ? last_status()
             : fail(OMPMEM_ERROR_DRIVER, "the driver refused to free a chunk, which %s", fate);
}

}  // namespace

pool::Heap* HeapDivider::open(const Setup& setup) {
  provider_ = &setup.provider;
  handle_ = setup.handle;
  is_watched_ = watch::is_on() && provider_->nature().is_host_accessible();
  const bool may_cache = setup.may_cache && !watch::is_on();
  const bool caches = may_cache && !tracing::is_on();
  if (setup.shares_heap) {
    heap_ = provider_->shared_kind ? linux::heap_of(*provider_->shared_kind) : nullptr;
    lists_ = heap_ && caches ? heap_->add_plain_lists(kPoolLabel) : nullptr;
    return heap_;
  }
  supply_.open(*provider_, setup.config);
  // While tracing, its labelled lane takes the bins that a plain one would have had.
  const bool caches_labelled = may_cache && !caches;
  if (!own_heap_ && !(own_heap_ = pool::Heap::create(supply_, caches_labelled))) return nullptr;
  if (!own_lists_ && caches) own_lists_ = own_heap_->add_plain_lists(kPoolLabel);
  heap_ = own_heap_;
  lists_ = caches ? own_lists_ : nullptr;
  heap_->reopen();
  return heap_;
}

pool::BinRef HeapDivider::bins(size_t alignment) const {
  return lists_ && alignment <= pool::kPageSize ? pool::bins_of(*lists_, alignment) : 0;
}

ompmem_status HeapDivider::allocate(const Request& request, void*& block) {
  forget_last_status();
  block =
      is_watched_
          ? watch::allocate({*heap_, backend_kind(provider_->nature()), request.size,
                             request.alignment, request.zeroed, kPoolLabel, handle_, request.caller,
                             true})
          : heap_->allocate({request.size, request.alignment, request.zeroed, kPoolLabel, lists_});
  return block ? OMPMEM_SUCCESS : provider_->failure(request.size);
}

ompmem_status HeapDivider::free(void* block, const void* caller) {
  if (is_watched_)
    watch::free(block, caller);
  else
    pool::Block::at(block).free();
  return OMPMEM_SUCCESS;
}

void* HeapDivider::resize(void* address, size_t size, size_t alignment) {
  if (is_watched_) return nullptr;
  pool::Block block = pool::Block::at(address);
  return !block.would_waste_on(size, alignment) && block.resize(size, alignment) ? block.address()
                                                                                 : nullptr;
}

ompmem_status HeapDivider::reserve(size_t size, bool survives_trim) {
  forget_last_status();
  return heap_->reserve(size, survives_trim) ? OMPMEM_SUCCESS : provider_->failure(size);
}

ompmem_status HeapDivider::trim() {
  if (is_watched_) watch::empty_quarantine();
  forget_last_status();
  return status_of_release(heap_->trim(), "stays in the pool; trim again later");
}

ompmem_status HeapDivider::count(ompmem_pool_stats& stats) {
  const pool::Statistics statistics = heap_->statistics();
  stats.misses = statistics.fetches;
  stats.hits = statistics.requests - std::min(statistics.requests, statistics.fetches);
  stats.reserved_bytes = statistics.held;
  stats.peak_reserved_bytes = statistics.peak_held;
  if (heap_ == own_heap_) supply_.count_padding(stats);
  const size_t in_blocks = is_watched_
                               ? watch::live_bytes(*heap_)
                               : statistics.held - std::min(statistics.held, statistics.free);
  stats.live_bytes = in_blocks - std::min(in_blocks, stats.pending_bytes);
  return OMPMEM_SUCCESS;
}

ompmem_status HeapDivider::close() {
  if (is_watched_) watch::forget(*heap_);
  forget_last_status();
  return status_of_release(heap_->close(), "is lost");
}

}  // namespace ompmem::objects
