#pragma once

#include "libgomp/providers/provider.h"

namespace ompmem::providers {

// A provider as one pool's heap sees it: within the pool's limit, and keeping what the pool wants.
class LimitedProvider final : public Adaptor {
 public:
  void open(Provider& inner, const ompmem_pool_config& config);

  // Regions that a forked child has disowned count no longer.
  void forget_regions() { held_ = padding_ = 0; }

  pool::Policy policy() override;
  Failure acquire(pool::Region& region, size_t size, size_t alignment, bool zeroed) override;
  Failure release(const pool::Region& region) override;
  Failure resize(pool::Region& region, size_t size, size_t alignment) override;
  bool consumes(Resource resource) const override { return inner_->consumes(resource); }

  // Adds what the provider has given beyond the chunks that the heap knows.
  void count_padding(ompmem_pool_stats& stats) const;

 private:
  Failure charge(size_t size);

  size_t limit_ = SIZE_MAX;
  size_t keep_ = 0;              // 0 for the provider's choice.
  std::atomic<size_t> held_{0};  // With the padding.
  std::atomic<size_t> padding_{0};
  std::atomic<size_t> peak_{0};  // Of `held_`, once there is padding.
};

}  // namespace ompmem::providers
