// The quotas of the allocators that have a pool_size, by the owner in their blocks' labels.
#pragma once

#include "libgomp/pool/label.h"
#include "libgomp/pool/quota.h"
#include "libgomp/support/metadata.h"

namespace ompmem::heaps::quotas {

inline constexpr size_t kPerPage = 1024;
inline constexpr size_t kMostOwners = 4096 * kPerPage;
inline constinit std::atomic<pool::Quota*> pages[kMostOwners / kPerPage] = {};

// For one thread at a time. False if there is no memory.
inline bool open(pool::Label owner, size_t limit) {
  std::atomic<pool::Quota*>& page = pages[owner.record() / kPerPage];
  if (!page) page = metadata::create_zeroed<pool::Quota>(kPerPage);
  if (page) page.load()[owner.record() % kPerPage].begin(owner.generation(), limit);
  return page != nullptr;
}

// Null if the owner has none, or its record has since got a new one.
inline pool::Quota* of(pool::Label label) {
  if (label.generation() == 0) return nullptr;
  pool::Quota* page = pages[label.record() / kPerPage].load(std::memory_order_acquire);
  pool::Quota* quota = page ? page + label.record() % kPerPage : nullptr;
  return quota && quota->era() == label.generation() ? quota : nullptr;
}

inline void refund(pool::Label label, size_t size) {
  if (pool::Quota* quota = of(label)) quota->refund(label.generation(), size);
}

}  // namespace ompmem::heaps::quotas
