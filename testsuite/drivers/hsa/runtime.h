// What exists from the first hsa_init to the last hsa_shut_down.  The lock of the state guards it.

#ifndef OMPMEM_TESTSUITE_DRIVERS_HSA_RUNTIME_H
#define OMPMEM_TESTSUITE_DRIVERS_HSA_RUNTIME_H

#include <sys/types.h>

#include <cstdint>
#include <list>
#include <map>
#include <set>
#include <vector>

#include "testsuite/drivers/common/memory.h"
#include "testsuite/drivers/common/work.h"
#include "testsuite/drivers/hsa/svm_ranges.h"
#include "testsuite/drivers/hsa/topology.h"

namespace sim::hsa {

struct Signal {
  hsa_signal_value_t value = 0;
  WorkSet work{};
  bool woke_early = false;  // In the last wait that found it wanting.
  unsigned polls = 0;
};

// Newer than the header.
inline constexpr auto reserved_address_type = static_cast<hsa_amd_pointer_type_t>(5);

// What hsa_amd_pointer_info tells of memory that is from no pool of this process.
struct Origin {
  hsa_amd_pointer_type_t type;
  hsa_agent_t owner;
};

struct Runtime {
  pid_t process = 0;
  int32_t references = 0;
  Topology topology;
  std::map<uintptr_t, const Pool*> pool_of;  // By the base of each allocation.
  std::map<uintptr_t, Origin> origin_of;     // Likewise.
  std::set<uintptr_t> from_regions;          // The bases that hsa_memory_allocate gave.
  std::list<hsa_queue_t> queues;
  uint64_t queues_made = 0;
  std::map<uint64_t, Signal> signals;
  SvmRanges svm;
  std::vector<Allocation> locks;
};

// Null unless this very process has initialised the runtime.
Runtime* current_runtime();

// A forked child has its parent's.
const Topology& current_topology();

// What a lock does to its pages where the kernel has SVM.  It outlasts the lock.
void open_in_place(Runtime& runtime, const Allocation& lock);

// What holds for all the pages of a range: the devices that may access them, and their grain.
Allocation describe_pages(Runtime& runtime, uintptr_t address, size_t size);

// The SVM ranges and the locks that overlap the interval, as tests see them.
std::vector<Allocation> describe_svm(Runtime& runtime, Interval interval);
std::vector<Allocation> describe_locks(Runtime& runtime, Interval interval);

}  // namespace sim::hsa

#endif
