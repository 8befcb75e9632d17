#include "libgomp/providers/policy.h"

#include <algorithm>

#include "libgomp/linux/budget.h"
#include "libgomp/os/mapping.h"
#include "libgomp/support/process.h"

namespace ompmem::providers {
namespace {

constexpr size_t kReserve = 4 * kMiB;
constexpr size_t kCacheBudget = 32 * kMiB;  // Of capacity, which bins earn only by missing.

// Mappings are cheap to get and the lock limit may be tiny, so chunks stay close to the need.
pool::Policy mapping_policy(size_t limit) {
  const size_t page = system_page_size();
  const size_t reserve = std::min(kReserve, limit / 8);
  return {.granule = page,
          .multiple = page,
          .growth_divisor = 32,
          .min_chunk = std::clamp(limit / 64, page, std::max(page, 64 * kKiB)),
          .max_small_chunk = kHugePage,
          .max_large_chunk = 32 * kMiB,
          .affords_huge_pages = limit >= 64 * kMiB,
          .own_chunk_from = os::kBigMapping,
          .keep = reserve,
          .reserve = reserve,
          .cache_budget = std::min(kCacheBudget, limit / 8)};
}

// A driver call takes milliseconds and its free waits for the GPU, so chunks are big and stay.
pool::Policy driver_policy() {
  return {.granule = system_page_size(),
          .multiple = kHugePage,
          .growth_divisor = 4,
          .min_chunk = kHugePage,
          .max_small_chunk = 256 * kMiB,
          .max_large_chunk = 256 * kMiB,
          .own_chunk_from = SIZE_MAX,
          .keep = std::max(kReserve, linux::total_memory() / 16),
          .reserve = kReserve,
          .cache_budget = kCacheBudget};
}

}  // namespace

pool::Policy policy_for(bool from_driver, size_t limit) {
  pool::Policy policy = from_driver ? driver_policy() : mapping_policy(limit);
  if (const std::optional<size_t> keep = linux::budget().keep) {
    policy.keep = std::min(*keep, pool::kLargestRequest);
    policy.learns_to_keep = false;
    policy.reserve = std::min(policy.reserve, *keep);
    policy.cache_budget = std::min(policy.cache_budget, *keep);
  }
  return policy;
}

}  // namespace ompmem::providers
