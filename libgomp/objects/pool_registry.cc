// The life of pools: creation, handles, the built-in ones, destruction and fork.
#include "libgomp/linux/budget.h"
#include "libgomp/linux/heaps.h"
#include "libgomp/objects/fast_path.h"
#include "libgomp/objects/pool.h"

namespace ompmem::objects {
namespace {

// It is never held over a call of a provider or a driver.
constinit Mutex pools_mutex;
constinit HandleTable<Pool, 0x706f> pool_handles;

}  // namespace

constinit PoolBins fast_bins[] = {};

static void close_fast_path(size_t index) {
  if (index >= kFastPools) return;
  fast_bins[index].bins = 0;
  fast_bins[index].handle = 0;
}

// All that may need a driver, worked out before the lock is taken.
struct Pool::Plan {
  Provider* provider;
  ompmem_pool_config config;
  Fence fence;
  size_t most_pending;
};

std::optional<Pool::Plan> Pool::plan(Provider& provider, ompmem_pool_config config) {
  constexpr size_t kMostPending = 1024 * kMiB;
  if (check_alignment(config.alignment)) return std::nullopt;
  if (config.limit != 0 && config.reserve > config.limit) {
    fail(OMPMEM_ERROR_INVALID_ARGUMENT, "the reserve, %zu, is beyond the limit, %zu; lower it",
         config.reserve, config.limit);
    return std::nullopt;
  }
  if (config.limit != 0 && config.reserve != 0)
    config.reserve =
        std::min(config.reserve, config.limit - config.limit % provider.policy().granule);
  if (config.alignment == 0 && !provider.nature().is_host_accessible())
    config.alignment = kDeviceAlignment;
  config.alignment = std::max(config.alignment, pool::kMinAlignment);
  config.fenced = config.fenced || config.fence;
  if (!config.fenced) return Plan{&provider, config, {}, 0};
  const std::optional<Fence> fence =
      config.fence ? Fence(config.fence, config.fence_data) : Fence::of_driver(provider.nature());
  if (!fence) return std::nullopt;
  const size_t keep = config.keep != 0 ? config.keep : linux::total_memory() / 16;
  return Plan{&provider, config, *fence, fence->waits() ? std::min(keep, kMostPending) : 0};
}

// The caller holds the lock.
Pool* Pool::open(const Plan& plan, const Custom* custom, bool shares_heap) {
  auto* slot = pool_handles.take();
  if (!slot) {
    fail(OMPMEM_ERROR_OUT_OF_MEMORY, "no room for another pool; destroy some");
    return nullptr;
  }
  if (!slot->object) slot->object = metadata::create<Pool>();
  Pool* pool = slot->object;
  const Handle handle = slot->next_handle();
  const bool is_fast = slot->index < kFastPools && !plan.config.fenced && !custom;
  pool::Heap* heap =
      pool && !custom
          ? pool->engine_.open({*plan.provider, plan.config, shares_heap, is_fast, handle})
          : nullptr;
  if (!pool || (!custom && !heap)) {
    pool_handles.vacate(slot->index);
    fail_for_metadata();
    return nullptr;
  }
  ever_ = true;
  plan.provider->retain();
  pool->handle_ = handle;
  pool->provider_ = plan.provider;
  pool->config_ = plan.config;
  pool->traced_.open(plan.provider->nature());
  pool->deferred_.open(plan.fence, plan.most_pending);
  if (custom) {
    pool->divider_ = &pool->custom_;
    pool->custom_.open(*plan.provider, custom->ops, custom->state);
  } else {
    pool->divider_ = &pool->engine_;
    heap->pending_frees = &pool->deferred_;
    heap->user = pool;
  }
  if (is_fast) {
    fast_bins[slot->index].handle = handle;
    fast_bins[slot->index].bins = pool->engine_.bins(plan.config.alignment);
  }
  slot->handle = handle;
  return pool;
}

ompmem_status Pool::create(Provider& provider, ompmem_pool_config config, const Custom* custom,
                           Handle& handle) {
  if (custom && CustomDivider::check(custom->ops, config)) return last_status();
  const std::optional<Plan> planned = plan(provider, config);
  Pool* pool = nullptr;
  if (planned) {
    const Lock lock(pools_mutex);
    pool = open(*planned, custom, false);
  }
  if (!pool) return last_status();
  if (const ompmem_status status = pool->reserve(config.reserve, true)) {
    pool->custom_.disown_state();
    pool->destroy();
    return status;
  }
  handle = pool->handle_;
  return OMPMEM_SUCCESS;
}

ompmem_status Pool::destroy() {
  if (is_immortal_) return OMPMEM_SUCCESS;
  const size_t index = index_of(handle_);
  {
    const Lock lock(pools_mutex);
    if (!pool_handles.withdraw(handle_))
      return fail(OMPMEM_ERROR_INVALID_HANDLE, "the pool has been destroyed; do that once");
    close_fast_path(index);
  }
  divider_->begin_close();
  const ompmem_status waited = deferred_.close();
  traced_.close();
  const ompmem_status closed = divider_->close();
  provider_->drop();
  const Lock lock(pools_mutex);
  pool_handles.vacate(index);
  return closed ? closed : waited;
}

Pool* Pool::make_builtin(Provider& provider, bool fenced) {
  std::atomic<Pool*>& known = provider.builtin_pools[fenced];
  if (Pool* pool = known.load(std::memory_order_acquire)) return pool;
  ompmem_pool_config config = OMPMEM_POOL_CONFIG_INIT;
  config.fenced = fenced;
  const std::optional<Plan> planned = plan(provider, config);
  if (!planned) return nullptr;
  if (fenced && !planned->fence.waits()) return known = builtin(&provider);
  const Lock lock(pools_mutex);
  if (known) return known;
  Pool* pool = open(*planned, nullptr, !fenced && provider.shared_kind);
  if (pool) pool->is_immortal_ = true;
  return known = pool;
}

Pool* Pool::builtin(Provider* provider) {
  return provider ? make_builtin(*provider, false) : nullptr;
}

Pool* Pool::builtin_fenced(Provider* provider) {
  return provider ? make_builtin(*provider, true) : nullptr;
}

Pool* Pool::of(const pool::Heap& heap) {
  if (void* user = heap.user) return static_cast<Pool*>(user);
  const std::optional<linux::Kind> kind = linux::kind_of(heap);
  return kind ? builtin(builtin_provider(*kind)) : nullptr;
}

void Pool::close_finalised() {
  const Lock lock(pools_mutex);
  pool_handles.for_each([](const Pool& pool) {
    if (known(pool.handle_) && pool.provider_->is_finalised())
      close_fast_path(index_of(pool.handle_));
  });
}

Pool* Pool::known(Handle handle) { return pool_handles.find(handle); }

Pool* Pool::find(Handle handle) {
  Pool* pool = known(handle);
  if (!pool)
    fail(OMPMEM_ERROR_INVALID_HANDLE,
         "%#zx is no pool, or has been destroyed; get or create one first", handle);
  return pool;
}

// Outermost lock first. Providers are still called by the heaps in the child, without their lock.
void Pool::on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kBefore) pools_mutex.lock();
  pool_handles.for_each([=](Pool& pool) {
    pool.deferred_.on_fork(phase);
    pool.traced_.on_fork(phase);
  });
  CustomDivider::on_fork(phase);
  guard_builtin_providers(phase);
  Provider::on_fork(phase);
  if (phase != ForkPhase::kBefore) pools_mutex.unlock();
}

}  // namespace ompmem::objects
