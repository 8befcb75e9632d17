#pragma once

#include "libgomp/objects/divider.h"
#include "libgomp/pool/pending_frees.h"

namespace ompmem::objects {

// A pool that the user has written. Its blocks are in no page map, so they are remembered here.
class CustomDivider final : public Divider {
 public:
  CustomDivider(Pool& pool, pool::PendingFrees& pending_frees)
      : pool_(pool), pending_frees_(pending_frees) {}

  static ompmem_status check(const ompmem_pool_ops& ops, const ompmem_pool_config& config);
  void open(Provider& provider, const ompmem_pool_ops& ops, void* state);

  // Leaves the state to the user when it is closed.
  void disown_state() { ops_.destroy = nullptr; }

  struct Found {
    Pool* pool;
    void* block;
    size_t size;
  };
  // Pools may hand each other's blocks on, and then this is the last to have done so.
  static std::optional<Found> find(const void* block, const Pool* only = nullptr);

  // It looks at every block.
  static std::optional<Found> find_around(const void* address);

  ompmem_status allocate(const Request& request, void*& block) override;
  ompmem_status free(void* block, const void* caller) override;
  ompmem_status reserve(size_t size, bool survives_trim) override;
  ompmem_status trim() override;
  ompmem_status count(ompmem_pool_stats& stats) override;
  bool is_nested() const override { return nesting_ == Nesting::kNested; }
  ompmem_status close() override;

  static void on_fork(ForkPhase phase);

  Links<CustomDivider> links;

 private:
  struct Entry {
    size_t size;
    uint64_t serial;
  };

  ompmem_status remember(void* block, size_t size);
  ompmem_status give(void* block, size_t size);

  Pool& pool_;
  pool::PendingFrees& pending_frees_;
  enum class Nesting { kUnknown, kNested, kNotNested };  // Its first block decides.
  std::atomic<Nesting> nesting_{Nesting::kUnknown};

  Provider* provider_ = nullptr;
  ompmem_pool_ops ops_{};
  void* state_ = nullptr;

  // One lock guards these in all pools, and is never held over a call of the user's.
  AddressMap<Entry> blocks_;
  uint64_t requests_ = 0;
  size_t bytes_ = 0;
  size_t peak_bytes_ = 0;
};

}  // namespace ompmem::objects
