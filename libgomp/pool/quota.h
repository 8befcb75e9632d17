#pragma once

#include <algorithm>
#include <atomic>

#include "libgomp/support/bits.h"

namespace ompmem::pool {

// A limit on requested bytes, shared by all threads. While much is left, threads borrow credit in
// advance; it is recalled before a request is refused, so the limit is exact.
//
// A quota is reused for one owner after another. Each has its own era, and what an earlier era
// still borrows or refunds is ignored. Its initial state is all zero bytes.
class alignas(kCacheLine) Quota {
 public:
  using Era = uint16_t;

  void begin(Era era, size_t limit) {
    limit_.store(std::min(limit, kMostCharged), std::memory_order_relaxed);
    state_.store(uint64_t{era} << kEraShift, std::memory_order_relaxed);
  }

  Era era() const { return state_.load(std::memory_order_relaxed) >> kEraShift; }

  bool charge(size_t size);

  void refund(Era era, size_t size) {
    uint64_t state = state_.load(std::memory_order_relaxed);
    while (state >> kEraShift == era &&
           !state_.compare_exchange_weak(state, state - std::min(size, state & kMostCharged)))
      continue;
  }

  // Charges and returns a small share of what is left; perhaps 0. The borrower must be in its
  // thread cache, where a recall waits for it.
  size_t lend(Era era, uint64_t key) {
    if (recalls_ != 0) return 0;
    const size_t bytes = std::min(left(state_.load(std::memory_order_relaxed)) / 32, kMiB);
    if (bytes < kKiB) return 0;
    key_.store(key, std::memory_order_relaxed);
    has_lent_ = true;
    return try_charge(era, bytes) ? bytes : 0;
  }

  // Where threads keep its credit. The keys of all eras lead to the same place.
  uint64_t borrowers_key() const { return key_.load(std::memory_order_relaxed); }

 private:
  static constexpr unsigned kEraShift = 48;
  static constexpr uint64_t kMostCharged = (uint64_t{1} << kEraShift) - 1;

  size_t left(uint64_t state) const {
    return limit_.load(std::memory_order_relaxed) - (state & kMostCharged);
  }

  bool try_charge(Era era, size_t size) {
    uint64_t state = state_.load();
    while (state >> kEraShift == era && size <= left(state))
      if (state_.compare_exchange_weak(state, state + size)) return true;
    return false;
  }

  std::atomic<uint64_t> state_;  // The era, and the bytes charged, credit included.
  std::atomic<size_t> limit_;
  std::atomic<uint64_t> key_;
  std::atomic<unsigned> recalls_;
  std::atomic<bool> has_lent_;
};

}  // namespace ompmem::pool
