// The registry of pools: the built-in ones by kind, all by handle, and their creation and end.
// Readers take no lock.
#include "libgomp/heaps/fast_path.h"
#include "libgomp/heaps/pool.h"
#include "libgomp/linux/budget.h"

namespace ompmem::heaps {
namespace {

constinit Mutex pools_mutex{LockRank::kPools};
constinit GrowingList<Pool> builtins;
constinit List<Pool> created;
constinit size_t pools_with_bins = 0;
constinit HandleTable<Pool, 0x706f> pool_handles;

ompmem_status fail_for_handle() {
  return fail(OMPMEM_ERROR_OUT_OF_MEMORY, "no room for another pool; destroy some");
}

void close_fast_path(Handle handle) {
  const size_t entry = fast_entry(handle);
  if (fast_bins.handles[entry] != handle) return;
  fast_bins.bins[entry] = 0;
  fast_bins.handles[entry] = 0;
}

// Checks a configuration and fills in its defaults. This may call a driver.
ompmem_status complete(providers::Provider& provider, ompmem_pool_config& config, Fence& fence) {
  if (const ompmem_status status = providers::check_alignment(config.alignment)) return status;
  if (config.limit != 0 && config.reserve > config.limit)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the reserve, %zu, is beyond the limit, %zu; lower it", config.reserve,
                config.limit);
  if (config.limit != 0 && config.reserve != 0)
    config.reserve =
        std::min(config.reserve, config.limit - config.limit % provider.policy().granule);
  config.fenced = config.fenced || config.fence;
  if (config.fence) fence = Fence(config.fence, config.fence_data);
  return config.fenced && !config.fence ? fence.use_driver_of(provider.kind()) : OMPMEM_SUCCESS;
}

}  // namespace

constinit PoolBins fast_bins = {};

void Pool::open(providers::Provider& provider, const ompmem_pool_config& config,
                const Fence& fence) {
  provider_ = &provider;
  config_ = config;
  if (config.alignment == 0 && !kind().is_host_accessible()) config_.alignment = kDeviceAlignment;
  config_.alignment = std::max(config_.alignment, pool::kMinAlignment);
  is_watched_ = watch::is_on() && kind().is_host_accessible() && !is_custom_;
  nesting_ = is_builtin_ ? Nesting::kNotNested : Nesting::kUnknown;
  constexpr size_t kMostPending = 1024 * kMiB;
  const size_t keep = !fence.waits() || config.keep != 0 ? config.keep : linux::total_memory() / 16;
  deferred_.open(fence, fence.waits() ? std::min(keep, kMostPending) : 0);
}

template <class Slot>
void Pool::publish(Slot& slot) {
  const Handle handle = slot.next_handle();
  const bool may_cache = !is_fenced() && !is_custom_ && allows_plain_lists();
  caching_ = may_cache ? Caching::kUndecided : Caching::kOff;
  slot.object = this;
  slot.handle = handle;
  handle_ = handle;
}

// The caller holds the lock.
bool Pool::claim_bins() {
  constexpr size_t kListsOfAllocators = 112;
  if (!has_bins_ && pool::ThreadCache::can_have_lists(kListsOfAllocators + pools_with_bins + 1)) {
    has_bins_ = true;
    ++pools_with_bins;
  }
  return has_bins_;
}

void Pool::decide_caching() {
  const Lock lock(pools_mutex);
  if (caching_ != Caching::kUndecided) return;
  const pool::CentralLists* lists = claim_bins() ? heap_->plain_lists(kPoolLabel) : nullptr;
  caching_ = lists ? Caching::kOn : Caching::kOff;
  const size_t entry = fast_entry(handle_);
  if (!lists || fast_bins.handles[entry] != 0 || alignment() > pool::kPageSize ||
      provider_->is_finalised())
    return;
  fast_bins.clears_by_memset[entry] = provider_->is_builtin() && kind().is_host_accessible();
  fast_bins.handles[entry] = handle_.load();
  fast_bins.bins[entry] = pool::bins_of(*lists, alignment());
}

Handle Pool::handle() {
  if (const Handle known = handle_) return known;
  const Lock lock(pools_mutex);
  if (auto* slot = handle_ == 0 ? pool_handles.take() : nullptr) publish(*slot);
  return handle_;
}

// A fenced pool has the provider of the one without.
Pool* Pool::find_or_make(const MemoryKind& kind, providers::Provider* provider,
                         const Fence* fence) {
  const auto find = [&]() -> Pool* {
    for (Pool& pool : builtins)
      if (pool.kind() == kind && pool.is_fenced() == (fence != nullptr) && !pool.is_private_)
        return &pool;
    return nullptr;
  };
  if (Pool* known = find()) [[likely]]
    return known;
  const Lock lock(pools_mutex);
  if (Pool* known = find()) return known;
  if (provider)
    provider->retain();
  else if (!(provider = providers::create_builtin(kind, close_finalised)))
    return nullptr;
  return make_lasting(*provider, fence, false);
}

Pool* Pool::make_private(providers::Provider& provider, const Fence& fence) {
  const Lock lock(pools_mutex);
  return make_lasting(provider, &fence, true);
}

// The caller holds the lock.
Pool* Pool::make_lasting(providers::Provider& provider, const Fence* fence, bool is_private) {
  const MemoryKind& kind = provider.kind();
  // While tracing, labelled lists take the bins that plain ones would have had.
  const bool caches_labelled =
      !fence && (kind.is_host_accessible() ? !kind.placement.divides_blocks() : tracing::is_on());
  Pool* pool = metadata::create<Pool>();
  if (!pool || !(pool->heap_ = pool::Heap::create(provider, &pool->deferred_, caches_labelled))) {
    metadata::destroy(pool);
    provider.drop();
    return nullptr;
  }
  ompmem_pool_config config = OMPMEM_POOL_CONFIG_INIT;
  config.fenced = fence != nullptr;
  if (is_private) config.keep = OMPMEM_KEEP_NOTHING;  // Here it only bounds what accumulates.
  pool->is_builtin_ = true;
  pool->is_private_ = is_private;
  pool->open(provider, config, fence ? *fence : Fence());
  builtins.push_back(pool);
  return pool;
}

Pool* Pool::shared(const MemoryKind& kind) {
  if (Pool* pool = find_or_make(kind, nullptr, nullptr)) [[likely]]
    return pool;
  pool::Heap::trim_consumers(kHostMemory);
  return find_or_make(kind, nullptr, nullptr);
}

Pool* Pool::builtin(const MemoryKind& kind, bool fenced) {
  Fence fence;
  if (fenced && fence.use_driver_of(kind)) return nullptr;
  Pool* pool = shared(kind);
  if (pool && fence.waits()) pool = find_or_make(kind, pool->provider_, &fence);
  if (pool && pool->handle() != 0) return pool;
  pool ? fail_for_handle() : fail_for_metadata();
  return nullptr;
}

void Pool::trim_like(const MemoryKind& kind) {
  for (Pool& pool : builtins)
    if (pool.kind().space == kind.space && pool.kind().pinned == kind.pinned && !pool.is_fenced())
      pool.heap_->trim_to_reserve();
}

ompmem_status Pool::create(providers::Provider& provider, ompmem_pool_config config,
                           const ompmem_pool_ops* ops, void* state, Handle& handle) {
  Fence fence;
  ompmem_status status = ops ? CustomPool::check(*ops, config) : OMPMEM_SUCCESS;
  if (status || (status = complete(provider, config, fence))) return status;
  Pool* pool = nullptr;
  {
    const Lock lock(pools_mutex);
    auto* slot = pool_handles.take();
    if (!slot) return fail_for_handle();
    if (!(pool = slot->object)) pool = slot->object = metadata::create<Pool>();
    if (pool && !ops) {
      pool->limited_.open(provider, config);
      const bool caches = !config.fenced && tracing::is_on() && pool->claim_bins();
      if (!pool->heap_) pool->heap_ = pool::Heap::create(pool->limited_, &pool->deferred_, caches);
      if (pool->heap_) pool->heap_->reopen();
    }
    if (!pool || (!ops && !pool->heap_)) {
      pool_handles.vacate(slot->index);
      return fail_for_metadata();
    }
    if ((pool->is_custom_ = ops != nullptr)) pool->custom_.open(*ops, state);
    provider.retain();
    pool->open(provider, config, fence);
    pool->publish(*slot);
    created.push_back(pool);
  }
  if ((status = pool->reserve(config.reserve, true))) {
    pool->custom_.disown_state();
    pool->destroy();
    return status;
  }
  handle = pool->handle_;
  return OMPMEM_SUCCESS;
}

ompmem_status Pool::destroy() {
  if (is_builtin_) return OMPMEM_SUCCESS;
  const size_t index = index_of(handle_);
  {
    const Lock lock(pools_mutex);
    if (!pool_handles.withdraw(handle_))
      return fail(OMPMEM_ERROR_INVALID_HANDLE, "the pool has been destroyed; do that once");
    close_fast_path(handle_);
  }
  const ompmem_status status = close();
  const Lock lock(pools_mutex);
  created.remove(this);
  pool_handles.vacate(index);
  return status;
}

// Keeps the blocks that are cached from being handed out, once their memory has gone.
void Pool::close_finalised() {
  const Lock lock(pools_mutex);
  const auto check = [](const Pool& pool) {
    if (known(pool.handle_) && pool.provider_->is_finalised()) close_fast_path(pool.handle_);
  };
  for (const Pool& pool : builtins) check(pool);
  for (const Pool& pool : created) check(pool);
}

Pool* Pool::known(Handle handle) { return pool_handles.find(handle); }

Pool* Pool::find(Handle handle) {
  Pool* pool = known(handle);
  if (!pool)
    fail(OMPMEM_ERROR_INVALID_HANDLE,
         "%#zx is no pool, or has been destroyed; get or create one first", handle);
  return pool;
}

void Pool::on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kLock) pools_mutex.lock();
  const auto tell = [=](Pool& pool) {
    pool.deferred_.on_fork(phase);
    pool.custom_.on_fork(phase);
    if (phase == ForkPhase::kRepair && !pool.limited_.survives_fork())
      pool.limited_.forget_regions();
  };
  for (Pool& pool : builtins) tell(pool);
  for (Pool& pool : created) tell(pool);
  // Last, so that no pool is added to those that are unlocked.
  if (phase == ForkPhase::kUnlock) pools_mutex.unlock();
}

}  // namespace ompmem::heaps
