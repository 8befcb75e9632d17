#include "libgomp/providers/limited.h"

#include "libgomp/support/bits.h"
#include "libgomp/support/size_text.h"

namespace ompmem::providers {

void LimitedProvider::open(Provider& inner, const ompmem_pool_config& config) {
  wrap(inner);
  limit_ = config.limit != 0 ? config.limit : SIZE_MAX;
  keep_ = std::min(config.keep, pool::kLargestRequest);
  held_ = padding_ = peak_ = 0;
}

pool::Policy LimitedProvider::policy() {
  pool::Policy policy = inner_->policy();
  if (keep_ != 0) {
    policy.keep = keep_;
    policy.learns_to_keep = false;
    policy.cache_budget = std::min(policy.cache_budget, keep_);
  }
  // No chunk that blocks share may take much of the limit.
  const size_t share = std::max(limit_ / 16 / policy.granule, size_t{1}) * policy.granule;
  for (size_t* size : {&policy.min_chunk, &policy.max_small_chunk, &policy.max_large_chunk,
                       &policy.own_chunk_from})
    if (limit_ != SIZE_MAX) *size = std::min(*size, share);
  if (share < 2 * kHugePage) {
    policy.multiple = policy.granule;
    policy.affords_huge_pages = false;
  }
  if (limit_ != SIZE_MAX) policy.affords_spare_pages = policy.affords_arenas = false;
  policy.cache_budget = std::min(policy.cache_budget, limit_ / 8);
  return policy;
}

// The failure lacks no resource, as no other heap can lift the limit.
Failure LimitedProvider::charge(size_t size) {
  size_t held = held_;
  while (size <= limit_ - std::min(held, limit_))
    if (held_.compare_exchange_weak(held, held + size)) return {};
  return fail(
      OMPMEM_ERROR_OUT_OF_MEMORY,
      "the pool holds %s, needs %s more, and its limit is %s; free some blocks or raise the limit",
      SizeText(held).c_str(), SizeText(size).c_str(), SizeText(limit_).c_str());
}

Failure LimitedProvider::acquire(pool::Region& region, size_t size, size_t alignment, bool zeroed) {
  const size_t forecast = padding_for(size, alignment);
  if (const Failure failure = charge(size + forecast)) return failure;
  Failure failure = inner_->acquire(region, size, alignment, zeroed);
  // The padding is more than the forecast when the provider has only just been found to need it.
  if (!failure && (failure = charge(region.padding - forecast)) && inner_->release(region)) {
    held_ += region.padding - forecast;
    failure = {};
  }
  if (failure) held_ -= size + forecast;
  if (failure || region.padding == 0) return failure;
  padding_ += region.padding;
  const size_t held = held_;
  for (size_t peak = peak_; peak < held && !peak_.compare_exchange_weak(peak, held);) continue;
  return {};
}

Failure LimitedProvider::release(const pool::Region& region) {
  const Failure failure = inner_->release(region);
  if (failure || region.disowned) return failure;
  held_ -= region.size + region.padding;
  padding_ -= region.padding;
  return {};
}

Failure LimitedProvider::resize(pool::Region& region, size_t size, size_t alignment) {
  const size_t most = std::max(size, region.size);
  if (const Failure failure = charge(most - region.size)) return failure;
  const Failure failure = inner_->resize(region, size, alignment);
  held_ -= most - region.size;
  return failure;
}

void LimitedProvider::count_padding(ompmem_pool_stats& stats) const {
  stats.reserved_bytes += padding_;
  stats.peak_reserved_bytes =
      std::max({stats.peak_reserved_bytes, stats.reserved_bytes, peak_.load()});
}

}  // namespace ompmem::providers
