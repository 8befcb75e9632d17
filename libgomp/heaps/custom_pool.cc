#include "libgomp/heaps/pool.h"
#include "libgomp/providers/users_code.h"

namespace ompmem::heaps {

using providers::call_user;

ompmem_status CustomPool::check(const ompmem_pool_ops& ops, const ompmem_pool_config& config) {
  if (const ompmem_status status = providers::check_ops_version(ops.version)) return status;
  if (!ops.alloc || !ops.free)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "a pool needs both alloc and free; set them");
  if (config.limit != 0 || config.keep != 0)
    return fail(OMPMEM_ERROR_UNSUPPORTED,
                "ompmem cannot apply limit or keep to a pool of your own; leave them 0");
  return OMPMEM_SUCCESS;
}

void CustomPool::open(const ompmem_pool_ops& ops, void* state) {
  ops_ = ops;
  state_ = state;
  requests_ = bytes_ = peak_bytes_ = 0;
}

// The caller of these three holds the lock.
CustomPool::Record* CustomPool::record_of(const void* block) const {
  const auto is_it = [&](const Record::Entry& it) {
    return it.owner == &pool_ && it.begin == block;
  };
  return static_cast<Record*>(all_blocks_.find(block, is_it).original);
}

void CustomPool::enter(Record& record) {
  // If it is also a small block of a heap, a plain free would go straight to a thread cache.
  pool::page_map::divert_frees(record.begin);
  record.starts_in_heap = pool::page_map::span_of(record.begin) != nullptr;
  blocks_.push_back(&record);
  all_blocks_.insert(record);
  peak_bytes_ = std::max(peak_bytes_, bytes_ += record.size());
}

void CustomPool::remove(Record& record) {
  blocks_.remove(&record);
  all_blocks_.erase(record);
  bytes_ -= record.size();
}

ompmem_status CustomPool::give(const Record& record) {
  return call_user("the pool's free",
                   [&] { return ops_.free(state_, record.begin, record.size()); });
}

pool::Allocation CustomPool::allocate(size_t size, size_t alignment, bool zeroed,
                                      pool::Label label) {
  Record* record = metadata::create<Record>();
  if (!record) return {nullptr, kNoRecords};
  DeferredFrees& deferred = pool_.deferred();
  if (deferred.bytes() != 0) deferred.release_for(size);
  void* block = nullptr;
  const auto take = [&] {
    const ompmem_status status = ops_.alloc(state_, size, alignment, &block);
    return status || block ? status : OMPMEM_ERROR_OUT_OF_MEMORY;
  };
  Failure failure;
  deferred.wait_while(
      [&] { return (failure = call_user("the pool's alloc", take)).is_shortage(); });
  if (!failure) {
    *record = {{static_cast<char*>(block), static_cast<char*>(block) + size, &pool_}, label, {}};
    failure = adopt(*record, alignment, zeroed);
  }
  if (failure) metadata::destroy(record);
  return {failure ? nullptr : block, failure};
}

Failure CustomPool::adopt(Record& record, size_t alignment, bool zeroed) {
  void* const block = record.begin;
  {
    const Lock lock(mutex_);
    if (record_of(block))
      return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                  "the pool's alloc gave %p, which is in use; give each block out once", block);
    enter(record);
    ++requests_;
  }
  Failure failure;
  if (!is_aligned(block, alignment))
    failure = fail(OMPMEM_ERROR_UNSUPPORTED, "the pool's alloc gave %p; align blocks to %zu bytes",
                   block, alignment);
  else if (zeroed)
    failure = pool_.provider().zero(block, record.size());
  if (!failure) return {};
  {
    const Lock lock(mutex_);
    remove(record);
    --requests_;
  }
  providers::run_users_code([&] { ops_.free(state_, block, record.size()); });
  return failure;
}

ompmem_status CustomPool::free(void* block) {
  Record* record = nullptr;
  {
    // The record goes first: once the block is freed, its address may be another thread's.
    const Lock lock(mutex_);
    if (!(record = record_of(block))) return fail_for_double_free(block);
    remove(*record);
  }
  const ompmem_status status = give(*record);
  if (status == OMPMEM_SUCCESS) return metadata::destroy(record), status;
  const Lock lock(mutex_);
  enter(*record);
  return status;
}

ompmem_status CustomPool::reserve(size_t size) {
  if (!ops_.reserve)
    return fail(OMPMEM_ERROR_UNSUPPORTED, "the pool has no reserve among its operations; add one");
  return call_user("the pool's reserve", [&] { return ops_.reserve(state_, size); });
}

ompmem_status CustomPool::trim() {
  return ops_.trim ? call_user("the pool's trim", [&] { return ops_.trim(state_); })
                   : OMPMEM_SUCCESS;
}

ompmem_status CustomPool::count(ompmem_pool_stats& stats) {
  {
    const Lock lock(mutex_);
    stats.hits = requests_;
    stats.reserved_bytes = bytes_;
    stats.peak_reserved_bytes = peak_bytes_;
    stats.live_bytes = bytes_ - std::min(bytes_, stats.pending_bytes);
  }
  if (!ops_.get_stats) return OMPMEM_SUCCESS;
  return call_user("the pool's get_stats", [&] { return ops_.get_stats(state_, &stats); });
}

ompmem_status CustomPool::close() {
  ompmem_status status = OMPMEM_SUCCESS;
  while (Record* record = blocks_.front()) {
    {
      const Lock lock(mutex_);
      remove(*record);
    }
    if (const ompmem_status refusal = give(*record)) status = refusal;
    metadata::destroy(record);
  }
  if (ops_.destroy) providers::run_users_code([&] { ops_.destroy(state_); });
  return status;
}

}  // namespace ompmem::heaps
