#include "libgomp/numa/binding.h"

#include <sys/mman.h>

#include <atomic>

#include "libgomp/numa/topology.h"
#include "libgomp/os/mapping.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/message.h"
#include "libgomp/support/process.h"
#include "libgomp/target.h"

namespace ompmem::numa {
namespace {

// Each part is one of the 65,530 mappings that a process may usually have.
constexpr size_t kMostParts = 16384;
constexpr size_t kMostPartsOfBlock = 1024;
constinit std::atomic<size_t> live_parts{0};

bool bind_range(const NodePolicy& policy, char* base, size_t size) {
  if (policy.apply_to(base, size)) return true;
  trace("placement: mbind of %zu bytes at %p: %m", size, base);
  return false;
}

void bind_nearest(const Topology& topology, Placement placement, char* base, size_t size) {
  NodeSet nodes = topology.nodes_at(placement.memory_class, placement.home);
  if (nodes.count() == 0) {
    if (placement.memory_class == MemoryClass::kDefault && placement.follows_thread()) {
      bind_range({MPOL_LOCAL}, base, size);
      return;
    }
    nodes = topology.nodes(placement.memory_class);
  }
  if (nodes.count() == 1 || !bind_range({NodePolicy::kPreferredMany, nodes}, base, size))
    bind_range({MPOL_PREFERRED, NodeSet(nodes.first())}, base, size);
}

// No part size means a part for each node. Returns 0, having done nothing, if the process cannot
// afford the parts.
size_t bind_parts(const NodeSet& nodes, size_t part_size, char* base, size_t size) {
  const size_t page = system_page_size();
  const size_t pages = size / page;
  const size_t stride =
      part_size == 0 ? 0 : part_size * divide_up(divide_up(size, kMostPartsOfBlock), part_size);
  const size_t parts =
      stride != 0 ? divide_up(size, stride) : std::min<size_t>(nodes.count(), pages);
  if (live_parts.fetch_add(parts) + parts > kMostParts) {
    forget_parts(parts);
    return 0;
  }
  const auto start_of = [&](size_t part) {
    return stride != 0 ? std::min(part * stride, size) : part * pages / parts * page;
  };
  int node = -1;
  for (size_t part = 0; part < parts; ++part) {
    node = nodes.after(node);
    const size_t start = start_of(part);
    if (!bind_range({MPOL_PREFERRED, NodeSet(node)}, base + start, start_of(part + 1) - start))
      break;
  }
  return parts;
}

size_t bind_untouched(const Topology& topology, Placement placement, char* base, size_t size) {
  if (placement.partition == Partition::kNearest) {
    bind_nearest(topology, placement, base, size);
    return 0;
  }
  const NodeSet& nodes = topology.nodes(placement.memory_class);
  if (placement.divides_blocks())
    if (const size_t parts = bind_parts(nodes, placement.part_size, base, size)) return parts;
  madvise(base, size, MADV_NOHUGEPAGE);  // A huge page lies on one node.
  bind_range({MPOL_INTERLEAVE, nodes}, base, size);
  return 0;
}

}  // namespace

size_t bind_pages(Placement resolved, char* base, size_t size) {
  const Topology* topology = resolved != Placement{} ? Topology::get() : nullptr;
  if (!topology) return 0;
  const KeepErrno keep;
  // Under mlockall a mapping comes with its pages, and they have to be fetched anew.
  const bool came_locked = os::resident_bytes(base, system_page_size()) != 0;
  if (came_locked && os::unlock_pages(base, size)) madvise(base, size, MADV_DONTNEED);
  const size_t parts = bind_untouched(*topology, resolved, base, size);
  if (came_locked) os::lock_pages(base, size);
  return parts;
}

void forget_parts(size_t parts) { live_parts -= parts; }

BesideGpu::BesideGpu() {
  const KeepErrno keep;
  const PageLocker locker = page_locker();
  if (!locker.plugin || !locker.plugin->host_node) return;
  const NodeSet allowed = allowed_nodes();
  if (allowed.count() < 2) return;
  const std::optional<NodePolicy> own = NodePolicy::of_thread();
  if (!own || own->mode != MPOL_DEFAULT) return;
  const DriverScope scope;
  const int node = locker.plugin->host_node(locker.device);
  has_set_policy_ =
      allowed.has(node) && NodePolicy{MPOL_PREFERRED, NodeSet(node)}.apply_to_thread();
  if (has_set_policy_) trace("placement: pinning on the GPU's node, %d", node);
}

BesideGpu::~BesideGpu() {
  const KeepErrno keep;
  if (has_set_policy_) NodePolicy{}.apply_to_thread();
}

}  // namespace ompmem::numa
