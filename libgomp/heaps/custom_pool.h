#pragma once

#include "libgomp/heaps/locate.h"
#include "libgomp/pool/heap.h"

namespace ompmem::heaps {

// A pool that the user has written. Its blocks are in no page map, so they are remembered here.
class CustomPool {
 public:
  explicit CustomPool(Pool& pool) : pool_(pool) {}

  static ompmem_status check(const ompmem_pool_ops& ops, const ompmem_pool_config& config);
  void open(const ompmem_pool_ops& ops, void* state);
  ompmem_status close();

  // Leaves the state to the user when it is closed.
  void disown_state() { ops_.destroy = nullptr; }

  static bool has_blocks() { return !all_blocks_.empty(); }

  struct Found : LiveBlock {
    // The page map had its first page when it was handed out. It then lies in that heap's block,
    // and no other heap's block can start where it does.
    bool starts_in_heap = false;
  };

  // Among the pools that `accept` takes. They may hand each other's blocks on, and then the last to
  // have done so counts.
  template <class Accept>
  static Found find(const void* address, Accept accept) {
    const AddressIndex::Found found = all_blocks_.find(address, [&](const AddressIndex::Entry& it) {
      return accept(static_cast<Pool*>(it.owner));
    });
    if (!found.original) return {};
    const Record& record = *static_cast<const Record*>(found.original);
    return {{static_cast<Pool*>(found.owner), found.begin, found.size(), record.label},
            record.starts_in_heap};
  }

  template <class Visit>
  void for_each_block(Visit visit) const {
    for (const Record& record : blocks_) visit(record.begin, record.size());
  }

  pool::Allocation allocate(size_t size, size_t alignment, bool zeroed, pool::Label label);
  ompmem_status free(void* block);
  ompmem_status reserve(size_t size);
  ompmem_status trim();
  ompmem_status count(ompmem_pool_stats& stats);  // It has its pending bytes already.

  void on_fork(ForkPhase phase) { mutex_.hold_across_fork(phase); }

 private:
  struct Record : AddressIndex::Entry {
    pool::Label label;
    Links<Record> links;
    bool starts_in_heap = false;
  };

  Failure adopt(Record& record, size_t alignment, bool zeroed);
  Record* record_of(const void* block) const;
  void enter(Record& record);
  void remove(Record& record);
  ompmem_status give(const Record& record);

  static inline constinit AddressIndex all_blocks_;

  Pool& pool_;
  ompmem_pool_ops ops_{};
  void* state_ = nullptr;

  Mutex mutex_{LockRank::kOnePool};
  List<Record> blocks_;
  uint64_t requests_ = 0;
  size_t bytes_ = 0;
  size_t peak_bytes_ = 0;
};

}  // namespace ompmem::heaps
