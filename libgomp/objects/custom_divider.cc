#include "libgomp/objects/custom_divider.h"

#include "libgomp/objects/traced_blocks.h"
#include "libgomp/pool/page_map.h"

namespace ompmem::objects {
namespace {

constinit Mutex custom_mutex;
constinit List<CustomDivider> dividers;
constinit std::atomic<bool> any_open{false};
constinit uint64_t last_serial = 0;

}  // namespace

ompmem_status CustomDivider::check(const ompmem_pool_ops& ops, const ompmem_pool_config& config) {
  if (const ompmem_status status = check_ops_version(ops.version)) return status;
  if (!ops.alloc || !ops.free)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "a pool needs both alloc and free; set them");
  if (config.limit != 0 || config.keep != 0)
    return fail(OMPMEM_ERROR_UNSUPPORTED,
                "ompmem cannot apply limit or keep to a pool of your own; leave them 0");
  return OMPMEM_SUCCESS;
}

void CustomDivider::open(Provider& provider, const ompmem_pool_ops& ops, void* state) {
  provider_ = &provider;
  ops_ = ops;
  state_ = state;
  nesting_ = Nesting::kUnknown;
  const Lock lock(custom_mutex);
  requests_ = bytes_ = peak_bytes_ = 0;
  dividers.push_back(this);
  any_open = true;
}

std::optional<CustomDivider::Found> CustomDivider::find(const void* block, const Pool* only) {
  if (!any_open.load(std::memory_order_relaxed)) return std::nullopt;
  std::optional<Found> found;
  uint64_t latest = 0;
  const Lock lock(custom_mutex);
  for (const CustomDivider& divider : dividers) {
    const Entry* entry = !only || only == &divider.pool_ ? divider.blocks_.find(block) : nullptr;
    if (!entry || entry->serial < latest) continue;
    latest = entry->serial;
    found = {&divider.pool_, const_cast<void*>(block), entry->size};
  }
  return found;
}

std::optional<CustomDivider::Found> CustomDivider::find_around(const void* address) {
  std::optional<Found> found = find(address);
  if (found || !any_open.load(std::memory_order_relaxed)) return found;
  uint64_t latest = 0;
  const Lock lock(custom_mutex);
  for (const CustomDivider& divider : dividers) {
    divider.blocks_.for_each([&](void* block, const Entry& entry) {
      if (address_of(address) - address_of(block) >= entry.size || entry.serial < latest) return;
      latest = entry.serial;
      found = {&divider.pool_, block, entry.size};
    });
  }
  return found;
}

ompmem_status CustomDivider::remember(void* block, size_t size) {
  // If it is also a small block of a heap, a plain free would go straight to a thread cache.
  pool::page_map::divert_frees(block);
  const Lock lock(custom_mutex);
  if (blocks_.find(block))
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the pool's alloc gave %p, which is in use; give each block out once", block);
  if (!blocks_.insert(block, {size, ++last_serial})) return fail_for_metadata();
  peak_bytes_ = std::max(peak_bytes_, bytes_ += size);
  return OMPMEM_SUCCESS;
}

ompmem_status CustomDivider::give(void* block, size_t size) {
  return call_user("the pool's free", [&] { return ops_.free(state_, block, size); });
}

ompmem_status CustomDivider::allocate(const Request& request, void*& result) {
  if (pending_frees_.bytes() != 0) pending_frees_.release_for(request.size);
  void* block = nullptr;
  const auto take = [&] {
    const ompmem_status status = ops_.alloc(state_, request.size, request.alignment, &block);
    return status || block ? status : OMPMEM_ERROR_OUT_OF_MEMORY;
  };
  ompmem_status status = OMPMEM_SUCCESS;
  pending_frees_.wait_while(
      [&] { return (status = call_user("the pool's alloc", take)) == OMPMEM_ERROR_OUT_OF_MEMORY; });
  if (status) return status;
  if (Nesting unknown = Nesting::kUnknown; tracing::is_on() && nesting_ == unknown)
    nesting_.compare_exchange_strong(
        unknown, lies_in_a_block(block) ? Nesting::kNested : Nesting::kNotNested);
  if (find(block, &pool_)) return remember(block, request.size);
  forget_last_status();
  if (!is_aligned(block, request.alignment))
    status = fail(OMPMEM_ERROR_UNSUPPORTED, "the pool's alloc gave %p; align blocks to %zu bytes",
                  block, request.alignment);
  else if (request.zeroed && !provider_->zero(block, request.size))
    status = provider_->failure(request.size);
  else
    status = remember(block, request.size);
  if (status) {
    ops_.free(state_, block, request.size);
    return status;
  }
  result = block;
  const Lock lock(custom_mutex);
  ++requests_;
  return OMPMEM_SUCCESS;
}

ompmem_status CustomDivider::free(void* block, const void*) {
  size_t size = 0;
  {
    // The record goes first: once the block is freed, its address may be another thread's.
    const Lock lock(custom_mutex);
    const Entry* entry = blocks_.find(block);
    if (!entry) return fail_for_double_free(block);
    bytes_ -= size = entry->size;
    blocks_.erase(block);
  }
  const ompmem_status status = give(block, size);
  if (status) remember(block, size);
  return status;
}

ompmem_status CustomDivider::reserve(size_t size, bool) {
  if (!ops_.reserve)
    return fail(OMPMEM_ERROR_UNSUPPORTED, "the pool has no reserve among its operations; add one");
  return call_user("the pool's reserve", [&] { return ops_.reserve(state_, size); });
}

ompmem_status CustomDivider::trim() {
  return ops_.trim ? call_user("the pool's trim", [&] { return ops_.trim(state_); })
                   : OMPMEM_SUCCESS;
}

ompmem_status CustomDivider::count(ompmem_pool_stats& stats) {
  {
    const Lock lock(custom_mutex);
    stats.hits = requests_;
    stats.reserved_bytes = bytes_;
    stats.peak_reserved_bytes = peak_bytes_;
    stats.live_bytes = bytes_ - std::min(bytes_, stats.pending_bytes);
  }
  if (!ops_.get_stats) return OMPMEM_SUCCESS;
  return call_user("the pool's get_stats", [&] { return ops_.get_stats(state_, &stats); });
}

ompmem_status CustomDivider::close() {
  {
    const Lock lock(custom_mutex);
    dividers.remove(this);
    any_open = !dividers.empty();
  }
  ompmem_status status = OMPMEM_SUCCESS;
  blocks_.for_each([&](void* block, const Entry& entry) {
    if (const ompmem_status refusal = give(block, entry.size)) status = refusal;
  });
  blocks_.reset();
  if (ops_.destroy) ops_.destroy(state_);
  return status;
}

void CustomDivider::on_fork(ForkPhase phase) { hold_across_fork(custom_mutex, phase); }

}  // namespace ompmem::objects
