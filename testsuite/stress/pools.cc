#include "testsuite/stress/pools.h"

#include "testsuite/stress/require.h"

namespace ompmem::stress {
namespace {

constexpr int kFenceErrorCode = 719;

// The pool whose fence is to fail in this thread. The fence clears it.
constinit thread_local const Pool* failing_pool = nullptr;

}  // namespace

Pool::Pool(ompmem_kind kind) : kind_(kind), may_refuse_(is_pinned()) {
  REQUIRE_OK(ompmem_get_pool(kind, OMPMEM_HOST, &handle_));
}

Pool::Pool(Choices& choices, Pool* outer, bool single_threaded)
    : is_custom_(choices.one_in(4)),
      is_nested_(outer != nullptr),
      single_threaded_(single_threaded),
      trims_at_close_(choices.one_in(2)) {
  if (outer) outer->has_nested_.store(true, std::memory_order_relaxed);
  provider_.open(choices, outer ? outer->handle_ : nullptr);
  kind_ = provider_.kind();
  if (is_custom_) {
    // Only its provider can give it pinned memory, or blocks within a buffer.
    backing_.origin = provider_.may_run_out() || choices.one_in(3) ? Backing::kProvider
                      : outer                                      ? Backing::kPool
                              : choices.among({Backing::kMalloc, Backing::kOmpAlloc});
    backing_.pool = outer ? outer->handle_ : nullptr;
    backing_.provider = provider_.handle();
  }
  configure(choices);
  may_refuse_ = config_.limit != 0 || provider_.may_run_out() || (outer && outer->may_refuse_);
  if (const ompmem_status status = create()) {
    REQUIRE(status == OMPMEM_ERROR_OUT_OF_MEMORY && !handle_);
    REQUIRE(may_refuse_ && config_.reserve != 0);
    config_.reserve = 0;
    REQUIRE_OK(create());
  }
  if (backing_.origin != Backing::kProvider && choices.one_in(2)) provider_.destroy_handle();
}

void Pool::configure(Choices& choices) {
  if (choices.one_in(3)) config_.alignment = size_t{1} << choices.below(choices.one_in(8) ? 15 : 9);
  config_.fenced = choices.one_in(8);
  if (choices.one_in(3)) {
    config_.fence = fence;
    config_.fence_data = this;
  }
  if (is_custom_) return;
  if (choices.one_in(3)) config_.limit = size_t{64 << 10} << choices.below(7);
  if (choices.one_in(4)) config_.reserve = size_t{64 << 10} << choices.below(4);
  if (config_.limit != 0) config_.reserve = std::min(config_.reserve, config_.limit);
  config_.keep = choices.among<size_t>({0, 0, OMPMEM_KEEP_NOTHING, 256 << 10, OMPMEM_KEEP_ALL});
}

ompmem_status Pool::create() {
  if (!is_custom_) return ompmem_pool_create(provider_.handle(), &config_, &handle_);
  const ompmem_pool_ops ops = {
      OMPMEM_OPS_VERSION, Backing::take, Backing::give, nullptr, nullptr, nullptr,
      Backing::destroy};
  return ompmem_pool_create_custom(provider_.handle(), &config_, &ops, &backing_, &handle_);
}

void Pool::close() {
  if (trims_at_close_) {
    trim(false);
    const ompmem_pool_stats stats = check_stats();
    REQUIRE(stats.pending_bytes == 0);
    REQUIRE(stats.live_bytes == live_bytes_);
  }
  REQUIRE_OK(ompmem_pool_destroy(handle_));
  REQUIRE(awaiting_bytes() == 0);
  REQUIRE(backing_.destroyed == is_custom_);
  void* block = this;
  REQUIRE(ompmem_pool_alloc(handle_, 64, &block) == OMPMEM_ERROR_INVALID_HANDLE && !block);
  provider_.close();
}

size_t Pool::admit(const Block& block) const {
  size_t usable = 0;
  REQUIRE_OK(ompmem_pool_usable_size(handle_, block.address, &usable));
  REQUIRE(usable >= block.size);
  REQUIRE(config_.alignment == 0 || has_alignment(block.address, config_.alignment));
  REQUIRE(provider_.may_have_given(block.address, usable));
  return usable;
}

void Pool::add_live(const Block& block) {
  const size_t live = live_bytes_.fetch_add(block.usable, std::memory_order_relaxed) + block.usable;
  REQUIRE(config_.limit == 0 || live <= config_.limit);
}

void Pool::remove_live(const Block& block) {
  live_bytes_.fetch_sub(block.usable, std::memory_order_relaxed);
}

bool Pool::await_fence(const Block& block) {
  if (!config_.fence) return false;
  const std::lock_guard lock(awaiting_mutex_);
  awaiting_.push_back(block);
  return true;
}

void Pool::cancel_fence(const Block& block) {
  if (!config_.fence) return;
  const std::lock_guard lock(awaiting_mutex_);
  for (Block& awaiting : awaiting_)
    if (awaiting.address == block.address) awaiting = {};
}

size_t Pool::awaiting_bytes() const {
  const std::lock_guard lock(awaiting_mutex_);
  size_t bytes = 0;
  for (const Block& block : awaiting_) bytes += block.usable;
  return bytes;
}

// It stands for a device that reads each freed block until now.
ompmem_status Pool::fence(void* data) {
  Pool& self = *static_cast<Pool*>(data);
  self.fences_.fetch_add(1, std::memory_order_relaxed);
  if (failing_pool == &self) {
    failing_pool = nullptr;
    return ompmem_set_error(OMPMEM_ERROR_DRIVER, kFenceErrorCode, "the fence failed");
  }
  const std::lock_guard lock(self.awaiting_mutex_);
  for (const Block& freed : self.awaiting_) REQUIRE(!freed.address || is_intact(freed));
  self.awaiting_.clear();
  return OMPMEM_SUCCESS;
}

ompmem_pool_stats Pool::check_stats() const {
  ompmem_pool_stats stats = OMPMEM_POOL_STATS_INIT;
  REQUIRE_OK(ompmem_pool_get_stats(handle_, &stats));
  REQUIRE(stats.reserved_bytes >= config_.reserve);
  REQUIRE(config_.limit == 0 || stats.reserved_bytes <= config_.limit);
  if (!single_threaded_) return stats;
  REQUIRE(stats.peak_reserved_bytes >= stats.reserved_bytes);
  REQUIRE(stats.reserved_bytes >= stats.live_bytes + stats.pending_bytes);
  REQUIRE(has_nested_ ? stats.live_bytes >= live_bytes_ : stats.live_bytes == live_bytes_);
  REQUIRE(stats.pending_bytes >= awaiting_bytes());
  REQUIRE(stats.hits + stats.misses >= allocations_);
  if (config_.fence) REQUIRE(stats.fences == fences_);
  if (!config_.fence && !config_.fenced) REQUIRE(stats.fences == 0 && stats.pending_bytes == 0);
  if (!is_custom_) provider_.require_holds(stats.reserved_bytes, config_.limit);
  return stats;
}

void Pool::trim(bool fence_fails) {
  failing_pool = fence_fails ? this : nullptr;
  const ompmem_status status = ompmem_pool_trim(handle_);
  const bool has_failed = fence_fails && !failing_pool;
  failing_pool = nullptr;
  REQUIRE(status == (has_failed ? OMPMEM_ERROR_DRIVER : OMPMEM_SUCCESS));
  REQUIRE(!has_failed || ompmem_last_driver_error() == kFenceErrorCode);
  const ompmem_pool_stats stats = check_stats();
  if (!single_threaded_ || has_failed) return;
  REQUIRE(stats.pending_bytes == 0);
  if (stats.live_bytes == 0 && config_.reserve == 0) REQUIRE(stats.reserved_bytes == 0);
}

void Pool::reserve(size_t size) {
  const ompmem_status status = ompmem_pool_reserve(handle_, size);
  if (is_custom_) return REQUIRE(status == OMPMEM_ERROR_UNSUPPORTED);
  if (status != OMPMEM_SUCCESS) return REQUIRE(status == OMPMEM_ERROR_OUT_OF_MEMORY && may_refuse_);
  REQUIRE(config_.limit == 0 || size <= config_.limit);
  const ompmem_pool_stats stats = check_stats();
  if (single_threaded_)
    REQUIRE(stats.reserved_bytes >= stats.live_bytes + stats.pending_bytes + size);
}

}  // namespace ompmem::stress
