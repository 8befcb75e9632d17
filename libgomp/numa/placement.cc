#include "libgomp/numa/placement.h"

#include "libgomp/numa/topology.h"
#include "libgomp/pool/provider.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/process.h"

namespace ompmem::numa {

Placement resolve(Placement asked, bool is_small) {
  const Topology* topology = asked != Placement{} ? Topology::get() : nullptr;
  if (!topology) return {};
  Placement it{.partition = asked.partition, .memory_class = asked.memory_class};
  if (topology->count(it.memory_class) == 0) it.memory_class = MemoryClass::kDefault;
  if (it.partition == Partition::kInterleaved && asked.part_size > system_page_size())
    it.part_size = align_up(std::min(asked.part_size, pool::kLargestRequest), system_page_size());
  const bool has_choice = topology->count(it.memory_class) > 1;
  if (it.divides_blocks() && (is_small || !has_choice)) it = {.memory_class = it.memory_class};
  // The process's own policy knows nothing of classes, so the nearest node of one is taken.
  if (it.partition == Partition::kEnvironment && it.memory_class != MemoryClass::kDefault)
    it.partition = Partition::kNearest;
  if (it.partition == Partition::kNearest && has_choice)
    it.home = topology->home_of_calling_thread();
  return it;
}

int storage_resource_count(MemoryClass memory_class) {
  const Topology* topology = Topology::get();
  if (!topology) return 1;
  const int count = topology->count(memory_class);
  return count != 0 ? count : topology->count(MemoryClass::kDefault);
}

size_t page_size_of(MemoryClass /*memory_class*/) { return system_page_size(); }

}  // namespace ompmem::numa
