#include "libgomp/pool/quota.h"

#include "libgomp/pool/thread_cache.h"

namespace ompmem::pool {

bool Quota::charge(size_t size) {
  if (try_charge(era(), size)) [[likely]]
    return true;
  if (size > limit_.load(std::memory_order_relaxed)) return false;
  ++recalls_;
  if (has_lent_) {
    ThreadCache::recall_credit(this);
    has_lent_ = false;
  }
  const bool charged = try_charge(era(), size);
  --recalls_;
  return charged;
}

}  // namespace ompmem::pool
