#include "libgomp/linux/provider.h"

#include <algorithm>
#include <cstring>

#include "libgomp/linux/budget.h"
#include "libgomp/os/lock_limit.h"
#include "libgomp/os/mapping.h"
#include "libgomp/support/process.h"

namespace ompmem::linux {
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
          .keep = std::max(kReserve, total_memory() / 16),
          .reserve = kReserve,
          .cache_budget = kCacheBudget};
}

}  // namespace

pool::Policy policy_for(bool from_driver, size_t limit) {
  pool::Policy policy = from_driver ? driver_policy() : mapping_policy(limit);
  if (const std::optional<size_t> keep = budget().keep) {
    policy.keep = std::min(*keep, pool::kLargestRequest);
    policy.learns_to_keep = false;
    policy.reserve = std::min(policy.reserve, *keep);
    policy.cache_budget = std::min(policy.cache_budget, *keep);
  }
  return policy;
}

pool::Policy KindProvider::policy() {
  const bool from_driver = is_from_driver(kind_);
  const bool locked = kind_.pinned && !from_driver;
  pool::Policy policy = policy_for(
      from_driver, locked ? std::min(os::lock_limit(), budget().pinned_limit) : kUnlimited);
  policy.one_block_per_chunk = kind_.placement.divides_blocks();
  return policy;
}

pool::Outcome KindProvider::acquire(pool::Region& region, size_t size, size_t alignment,
                                    bool zeroed) {
  return (zeroed ? memspace_calloc : memspace_alloc)(kind_, size, alignment, region);
}

bool KindProvider::release(const pool::Region& region) { return memspace_free(kind_, region); }

pool::Outcome KindProvider::resize(pool::Region& region, size_t size, size_t alignment) {
  return memspace_realloc(region, size, alignment);
}

bool KindProvider::zero(void* memory, size_t size) {
  memset(memory, 0, size);
  return true;
}

bool KindProvider::copy(void* to, const void* from, size_t size) {
  memcpy(to, from, size);
  return true;
}

unsigned KindProvider::consumes() const { return kMemory | (kind_.pinned ? kPinning : 0U); }

// Fallbacks keep ordinary memory busy, and it is not worth draining for a limit that it is not
// under.
unsigned KindProvider::lacks() const {
  const Refusal refusal = last_refusal();
  return refusal == Refusal::kLockLimit || refusal == Refusal::kPinnedLimit ? kPinning : kMemory;
}

void KindProvider::disown(pool::Region& region) { memspace_disown(region); }

}  // namespace ompmem::linux
