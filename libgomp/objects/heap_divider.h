#pragma once

#include "libgomp/objects/divider.h"
#include "libgomp/objects/supply.h"
#include "libgomp/pool/fast_path.h"
#include "libgomp/pool/heap.h"

namespace ompmem::objects {

// The label of every pool's blocks. No OpenMP allocator has this owner.
inline constexpr pool::Label kPoolLabel{1 << 23, pool::kMinAlignment};

// A pool's use of the engine. Heaps and lanes cannot be destroyed, so it is opened again and again.
class HeapDivider final : public Divider {
 public:
  struct Setup {
    Provider& provider;
    const ompmem_pool_config& config;
    bool shares_heap;  // With omp_alloc. Such a pool is never closed.
    bool may_cache;
    Handle handle;
  };
  // Calls no provider. Null if there is no memory.
  pool::Heap* open(const Setup& setup);

  // 0 if no block comes from a thread cache.
  pool::BinRef bins(size_t alignment) const;

  ompmem_status allocate(const Request& request, void*& block) override;
  ompmem_status free(void* block, const void* caller) override;
  void* resize(void* block, size_t size, size_t alignment) override;
  ompmem_status reserve(size_t size, bool survives_trim) override;
  ompmem_status trim() override;
  ompmem_status count(ompmem_pool_stats& stats) override;
  bool is_nested() const override { return heap_ == own_heap_ && supply_.is_nested(); }
  void begin_close() override { heap_->begin_close(); }
  ompmem_status close() override;

 private:
  Supply supply_;
  pool::Heap* own_heap_ = nullptr;
  pool::CentralLists* own_lists_ = nullptr;

  Provider* provider_ = nullptr;
  pool::Heap* heap_ = nullptr;
  pool::CentralLists* lists_ = nullptr;  // Null for the labelled one.
  Handle handle_ = 0;
  bool is_watched_ = false;
};

}  // namespace ompmem::objects
