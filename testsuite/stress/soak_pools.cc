#include "testsuite/stress/soak_pools.h"

#include <cstring>
#include <utility>

#include "testsuite/stress/faults.h"
#include "testsuite/stress/require.h"

namespace ompmem::stress {
namespace {

using Counter = std::atomic<size_t>;

constexpr size_t kPinnedLimit = 512 << 10, kBufferBytes = 1 << 20;

constinit thread_local SharedPools::Interruption interruption = nullptr;
constinit thread_local void* interruption_data = nullptr;

ompmem_status run_interruption(void* /*unused*/) {
  if (interruption) std::exchange(interruption, nullptr)(interruption_data);
  return OMPMEM_SUCCESS;
}

ompmem_status take_from_libc(void* bytes, size_t size, size_t alignment, void** block) {
  REQUIRE(posix_memalign(block, alignment, size) == 0);
  *static_cast<Counter*>(bytes) += size;
  return OMPMEM_SUCCESS;
}

ompmem_status give_to_libc(void* bytes, void* block, size_t size) {
  REQUIRE(static_cast<Counter*>(bytes)->fetch_sub(size) >= size);
  free(block);
  return run_interruption(nullptr);
}

ompmem_status take_from_pool(void* pool, size_t size, size_t alignment, void** memory) {
  return ompmem_pool_aligned_alloc(static_cast<ompmem_pool>(pool), alignment, size, memory);
}

ompmem_status give_to_pool(void* pool, void* memory, size_t /*size*/) {
  return ompmem_pool_free(static_cast<ompmem_pool>(pool), memory);
}

void count_event(void* bytes, const ompmem_provider_event* event) {
  if (event->status == OMPMEM_SUCCESS)
    *static_cast<Counter*>(bytes) += event->is_free ? -event->size : event->size;
}

ompmem_provider builtin_provider(ompmem_kind kind) {
  ompmem_provider provider = nullptr;
  REQUIRE_OK(ompmem_get_provider(kind, OMPMEM_HOST, &provider));
  return provider;
}

}  // namespace

SharedPools::SharedPools() {
  constexpr ompmem_kind kPageable = OMPMEM_KIND_PAGEABLE, kPinned = OMPMEM_KIND_PINNED;
  const ompmem_pool_config plain = OMPMEM_POOL_CONFIG_INIT;
  ompmem_pool pool = nullptr;

  const ompmem_pool_ops ops = {
      OMPMEM_OPS_VERSION, take_from_libc, give_to_libc, nullptr, nullptr, nullptr, nullptr};
  REQUIRE_OK(
      ompmem_pool_create_custom(builtin_provider(kPageable), nullptr, &ops, &custom_bytes_, &pool));
  add(pool, kPageable);

  ompmem_pool_config fenced = plain;
  fenced.fence = run_interruption;
  fenced.keep = 1 << 20;
  create(builtin_provider(kPageable), fenced, kPageable);

  REQUIRE_OK(ompmem_get_fenced_pool(kPinned, OMPMEM_HOST, &pool));
  add(pool, kPinned).is_builtin = true;
  for (const ompmem_kind kind : {kPageable, kPinned}) {
    REQUIRE_OK(ompmem_get_pool(kind, OMPMEM_HOST, &pool));
    add(pool, kind).is_builtin = true;
  }

  ompmem_pool_config limited = plain;
  limited.limit = limited.reserve = kPinnedLimit;
  limited_ = create(builtin_provider(kPinned), limited, kPinned).handle;

  ompmem_provider provider = nullptr;
  buffer_ = omp_alloc(kBufferBytes, kDefaultMemAlloc);
  REQUIRE_OK(ompmem_provider_create_buffer(buffer_, kBufferBytes, &provider));
  create(provider, plain, kPageable).may_refuse = true;

  ompmem_pool_config aligned = plain;
  aligned.alignment = 128;
  REQUIRE_OK(ompmem_provider_create_tracing(builtin_provider(kPageable), count_event,
                                            &traced_bytes_, &provider));
  create_nested(create(provider, aligned, kPageable).handle);
}

SharedPool& SharedPools::add(ompmem_pool handle, ompmem_kind kind) {
  SharedPool pool{.handle = handle, .kind = kind, .may_refuse = kind == OMPMEM_KIND_PINNED};
  REQUIRE_OK(ompmem_pool_get_allocator(handle, &pool.allocator));
  return pools_.emplace_back(pool);
}

SharedPool& SharedPools::create(ompmem_provider provider, const ompmem_pool_config& config,
                                ompmem_kind kind) {
  ompmem_pool handle = nullptr;
  REQUIRE_OK(ompmem_pool_create(provider, &config, &handle));
  REQUIRE_OK(ompmem_provider_destroy(provider));
  SharedPool& pool = add(handle, kind);
  if (config.alignment != 0) pool.alignment = config.alignment;
  return pool;
}

void SharedPools::create_nested(ompmem_pool outer) {
  const ompmem_provider_ops ops = {
      OMPMEM_OPS_VERSION, take_from_pool, give_to_pool, nullptr, nullptr, nullptr};
  ompmem_provider provider = nullptr;
  REQUIRE_OK(ompmem_provider_create(&ops, outer, OMPMEM_KIND_PAGEABLE, OMPMEM_HOST, &provider));
  create(provider, OMPMEM_POOL_CONFIG_INIT, OMPMEM_KIND_PAGEABLE);
}

bool SharedPools::interrupt_next_callback(Interruption function, void* data) {
  interruption_data = data;
  return std::exchange(interruption, function) != nullptr;
}

void SharedPools::use_in_child() const {
  constexpr size_t kSize = 64;
  for (const SharedPool& pool : pools_) {
    void* block = nullptr;
    // A child has no locks, so neither the lock limit nor a pinned pool's limit is in its way.
    const ompmem_status status = ompmem_pool_alloc(pool.handle, kSize, &block);
    const bool may_be_full = pool.may_refuse && pool.kind != OMPMEM_KIND_PINNED;
    if (status == OMPMEM_ERROR_OUT_OF_MEMORY && may_be_full) continue;
    REQUIRE_OK(status);
    memset(block, 1, kSize);
    ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
    REQUIRE_OK(ompmem_query(block, &info));
    REQUIRE(info.kind == pool.kind && info.base == block && info.size >= kSize);
    REQUIRE_OK(ompmem_pool_free(pool.handle, block));
    REQUIRE_OK(ompmem_pool_trim(pool.handle));
  }
}

// A nested pool is newer than the pool around it, and goes first.
void SharedPools::destroy() {
  for (; !pools_.empty(); pools_.pop_back()) {
    const SharedPool& pool = pools_.back();
    ompmem_pool_stats stats = OMPMEM_POOL_STATS_INIT;
    REQUIRE_OK(ompmem_pool_trim(pool.handle));
    REQUIRE_OK(ompmem_pool_get_stats(pool.handle, &stats));
    REQUIRE(stats.pending_bytes == 0 && stats.hits != 0);
    REQUIRE(stats.live_bytes == 0 || pool.is_builtin);
    if (pool.handle == limited_) REQUIRE(stats.peak_reserved_bytes == kPinnedLimit);
    REQUIRE_OK(ompmem_pool_destroy(pool.handle));
  }
  REQUIRE(custom_bytes_ == 0 && traced_bytes_ == 0);
  omp_free(buffer_, kDefaultMemAlloc);
}

void use_passing_pool(Choices& choices) {
  const size_t faults_before = faults::injected_in_this_thread();
  const ompmem_kind kind = choices.among({OMPMEM_KIND_PAGEABLE, OMPMEM_KIND_PINNED});
  ompmem_pool_config config = OMPMEM_POOL_CONFIG_INIT;
  config.reserve = choices.one_in(2) ? 64 << 10 : 0;
  ompmem_pool pool = nullptr;
  void* block = nullptr;
  ompmem_status status = ompmem_pool_create(builtin_provider(kind), &config, &pool);
  if (pool) status = ompmem_pool_alloc(pool, 1 + choices.below(128 << 10), &block);
  if (block) *static_cast<char*>(block) = 1;
  if (pool) REQUIRE_OK(ompmem_pool_destroy(pool));
  const bool may_refuse =
      kind == OMPMEM_KIND_PINNED || faults::injected_in_this_thread() != faults_before;
  REQUIRE(status == OMPMEM_SUCCESS || (status == OMPMEM_ERROR_OUT_OF_MEMORY && may_refuse));
}

}  // namespace ompmem::stress
