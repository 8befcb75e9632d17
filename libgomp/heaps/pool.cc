// What is done to a pool as a whole.
#include "libgomp/heaps/pool.h"

#include "libgomp/heaps/blocks.h"
#include "libgomp/heaps/malloc_blocks.h"
#include "libgomp/support/size_text.h"

namespace ompmem::heaps {
namespace {

ompmem_status describe_release(Failure failure, const char* fate) {
  // Late in exit nothing goes back to a driver, and nothing needs to.
  if (!failure || plugins::drivers_are_closing()) return OMPMEM_SUCCESS;
  if (failure.cause == Cause::kDescribed) return failure.status;
  return fail(OMPMEM_ERROR_DRIVER, "the driver refused to free a chunk, which %s", fate);
}

}  // namespace

ompmem_status Pool::refuse(size_t size, size_t alignment) const {
  if (provider_->is_finalised()) return providers::refuse_late_request(kind().device);
  if (const ompmem_status status = providers::check_size(std::max(size, alignment))) return status;
  return fail(OMPMEM_ERROR_OUT_OF_MEMORY, "%s is beyond the pool's limit of %s; raise the limit",
              SizeText(size).c_str(), SizeText(config_.limit).c_str());
}

ompmem_status Pool::reserve(size_t size, bool survives_trim) {
  if (size == 0) return OMPMEM_SUCCESS;
  if (const ompmem_status status = admit(size, 1)) return status;
  if (is_custom_) return custom_.reserve(size);
  return provider_->describe(heap_->reserve(size, survives_trim), size).status;
}

ompmem_status Pool::trim() {
  deferred_.poll(true);
  const ompmem_status fenced = deferred_.fence();
  if (is_watched_) watch::empty_quarantine();
  const ompmem_status trimmed =
      is_custom_ ? custom_.trim()
                 : describe_release(heap_->trim(), "stays in the pool; trim again later");
  return trimmed ? trimmed : fenced;
}

ompmem_status Pool::get_stats(ompmem_pool_stats& stats) {
  deferred_.poll(true);
  stats.fences = deferred_.fence_count();
  stats.pending_bytes = deferred_.bytes();
  if (is_custom_) return custom_.count(stats);
  const pool::Statistics counted = heap_->statistics();
  stats.misses = counted.fetches;
  stats.hits = counted.requests - std::min(counted.requests, counted.fetches);
  stats.reserved_bytes = counted.held;
  stats.peak_reserved_bytes = counted.peak_held;
  limited_.count_padding(stats);
  const size_t in_blocks =
      is_watched_ ? watch::live_bytes(*heap_) : counted.held - std::min(counted.held, counted.free);
  stats.live_bytes = in_blocks - std::min(in_blocks, stats.pending_bytes);
  malloc_blocks::count(*this, stats);
  return OMPMEM_SUCCESS;
}

ompmem_status Pool::close() {
  if (!is_custom_) heap_->begin_close();
  trace_destruction(*this);
  const ompmem_status waited = deferred_.close();
  if (is_watched_) watch::forget(*heap_);
  const ompmem_status closed =
      is_custom_ ? custom_.close() : describe_release(heap_->close(), "is lost");
  provider_->drop();
  return closed ? closed : waited;
}

}  // namespace ompmem::heaps
