#include "libgomp/numa/topology.h"

#include <dirent.h>
#include <sched.h>

#include <atomic>

#include "libgomp/os/kernel_file.h"
#include "libgomp/support/message.h"
#include "libgomp/support/metadata.h"
#include "libgomp/support/once_per_process.h"
#include "libgomp/support/process.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/shelter.h"

namespace ompmem::numa {
namespace {

constexpr char kUndiscovered = 0;  // Only its address counts.
constinit std::atomic<const void*> known_topology{&kUndiscovered};
constinit OncePerProcess topology_discoverer;

// Persistent and CXL memory that has been made system RAM.
NodeSet dax_nodes() {
  NodeSet nodes;
  DIR* directory = opendir("/sys/bus/dax/devices");
  if (!directory) return nodes;
  while (const dirent* entry = readdir(directory)) {
    const os::KernelFile<512> file("/sys/bus/dax/devices/%s/target_node", entry->d_name);
    if (const std::optional<size_t> node = file.number()) nodes.add(static_cast<int>(*node));
  }
  closedir(directory);
  return nodes;
}

// libgomp would have followed these variables, through memkind.
void override_nodes(const char* variable, const NodeSet& allowed, NodeSet& nodes) {
  const std::string_view list = environment(variable);
  if (list.empty()) return;
  NodeSet named;
  for_each_listed(list, kMostNodes, [&](int node) {
    if (allowed.has(node)) named.add(node);
  });
  if (named.count() != 0) {
    nodes = named;
    return;
  }
  report_notice("%s=\"%.*s\" names no node that this process may use; give a list such as 2,3",
                variable, OMPMEM_TEXT(list));
}

}  // namespace

// The other classes are nodes without CPUs of their own that beat their home's ordinary memory.
void Topology::classify(const NodeSet& allowed) {
  auto& [ordinary, high_bandwidth, large_capacity, low_latency] = classes_;
  const NodeSet dax = dax_nodes();
  const auto exceeds = [](uint64_t more, uint64_t less) { return less != 0 && more > less; };
  for (int number = 0; number < kMostNodes; ++number) {
    const NodeSurvey::Node& node = survey_.nodes[number];
    if (!allowed.has(number) || node.home == kNoHome) continue;
    const NodeSurvey::Node& home = survey_.nodes[node.home];
    if (node.home == number)
      ordinary.nodes.add(number);
    else if (node.is_named_high_bandwidth || exceeds(node.bandwidth, home.bandwidth))
      high_bandwidth.nodes.add(number);
    else if (dax.has(number) || exceeds(node.capacity, home.capacity))
      large_capacity.nodes.add(number);
    if (exceeds(home.latency, node.latency)) low_latency.nodes.add(number);
  }
  if (ordinary.nodes.count() == 0) ordinary.nodes = allowed;
  override_nodes("MEMKIND_HBW_NODES", allowed, high_bandwidth.nodes);
  override_nodes("MEMKIND_DAX_KMEM_NODES", allowed, large_capacity.nodes);
  for (auto& it : classes_) it.count = it.nodes.count();
  trace("placement: %d ordinary, %d high-bandwidth, %d large-capacity, %d low-latency nodes",
        ordinary.count, high_bandwidth.count, large_capacity.count, low_latency.count);
}

Topology* Topology::discover(bool may_use_hwloc) {
  const NodeSet allowed = allowed_nodes();
  if (allowed.count() < 2 || !NodePolicy{}.apply_to(nullptr, 0)) {
    trace("placement: none, as %s", allowed.count() == 1 ? "there is one node" : "it is refused");
    return nullptr;
  }
  Topology* topology = metadata::create<Topology>();
  if (!topology) return nullptr;
  const bool by_hwloc = may_use_hwloc && survey_with_hwloc(topology->survey_);
  if (!by_hwloc) survey_with_sysfs(topology->survey_);
  trace("placement: nodes as %s describes them", by_hwloc ? "hwloc" : "/sys");
  topology->classify(allowed);
  return topology;
}

// The thread in hwloc may need the loader's lock, which a constructor that waits here would hold.
// So the others wait only so long, and then do without hwloc.
const Topology* Topology::get() {
  const void* known = known_topology.load(std::memory_order_acquire);
  if (known != &kUndiscovered) [[likely]]
    return static_cast<const Topology*>(known);
  const KeepErrno keep;
  constexpr Milliseconds kPatience = 2000;
  const bool is_first = topology_discoverer.is_first();
  const Milliseconds deadline = is_first ? 0 : coarse_now() + kPatience;
  while (known_topology == &kUndiscovered && coarse_now() < deadline) nap();
  Topology* found =
      known_topology == &kUndiscovered ? sheltered([=] { return discover(is_first); }) : nullptr;
  if (known_topology.compare_exchange_strong(known, found)) return found;
  if (found) metadata::destroy(found);
  return static_cast<const Topology*>(known);
}

NodeSet Topology::nodes_at(MemoryClass memory_class, int home) const {
  NodeSet found;
  for (int node = 0; node < kMostNodes && home >= 0; ++node)
    if (nodes(memory_class).has(node) && survey_.nodes[node].home == home) found.add(node);
  return found;
}

int16_t Topology::home_of_calling_thread() const {
  const int cpu = sched_getcpu();
  return cpu >= 0 && cpu < NodeSurvey::kMostCpus ? survey_.home_of_cpu[cpu] : kNoHome;
}

}  // namespace ompmem::numa
