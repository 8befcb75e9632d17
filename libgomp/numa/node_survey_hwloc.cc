#include "libgomp/numa/node_survey.h"

#if __has_include(<hwloc/memattrs.h>)  // hwloc 2.3.
#include <hwloc.h>

#include "libgomp/support/driver_scope.h"
#include "libgomp/support/shared_object.h"

namespace ompmem::numa {
namespace {

#define OMPMEM_HWLOC_FUNCTIONS(FUNCTION) \
  FUNCTION(topology_init)                \
  FUNCTION(topology_set_flags)           \
  FUNCTION(topology_load)                \
  FUNCTION(topology_destroy)             \
  FUNCTION(get_obj_by_depth)             \
  FUNCTION(bitmap_next)                  \
  FUNCTION(memattr_get_best_initiator)

class Hwloc {
 public:
  Hwloc() = default;
  Hwloc(const Hwloc&) = delete;
  ~Hwloc() {
    if (topology_) topology_destroy_(topology_);
  }

  bool load() {
    const SharedObject library = SharedObject::load("libhwloc.so.15");
    if (!library) {
      dlerror();  // The program must not find our error there.
      return false;
    }
#define OMPMEM_FIND_HWLOC_FUNCTION(name) \
  if (!library.find("hwloc_" #name, name##_)) return false;
    OMPMEM_HWLOC_FUNCTIONS(OMPMEM_FIND_HWLOC_FUNCTION)
    if (hwloc_topology_t made = nullptr; topology_init_(&made) == 0) topology_ = made;
    if (!topology_) return false;
    // Without the second flag, which is new in 2.5, hwloc runs the thread on each CPU in turn.
    constexpr unsigned long kWholeMachine = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
    constexpr unsigned long kDontChangeBinding = 1UL << 6;
    if (topology_set_flags_(topology_, kWholeMachine | kDontChangeBinding) != 0)
      topology_set_flags_(topology_, kWholeMachine);
    return topology_load_(topology_) == 0;
  }

  hwloc_obj_t node_numbered(unsigned number) const {
    hwloc_obj_t node = get_obj_by_depth_(topology_, HWLOC_TYPE_DEPTH_NUMANODE, 0);
    while (node && node->os_index != number) node = node->next_cousin;
    return node;
  }

  // -1 at the end.
  int cpu_after(hwloc_obj_t node, int cpu) const {
    cpu = bitmap_next_(node->cpuset, cpu);
    return cpu < NodeSurvey::kMostCpus ? cpu : -1;
  }

  uint64_t best_value(hwloc_obj_t node, hwloc_memattr_id_t attribute) const {
    hwloc_location initiator{};
    hwloc_uint64_t value = 0;
    return memattr_get_best_initiator_(topology_, attribute, node, 0, &initiator, &value) == 0
               ? value
               : 0;
  }

 private:
#define OMPMEM_DECLARE_HWLOC_FUNCTION(name) decltype(&hwloc_##name) name##_ = nullptr;
  OMPMEM_HWLOC_FUNCTIONS(OMPMEM_DECLARE_HWLOC_FUNCTION)
  hwloc_topology_t topology_ = nullptr;
};

}  // namespace

// hwloc gives every node the CPUs near it. The kernel numbers the nodes that have CPUs first, so
// the lowest node of a CPU is its home.
bool survey_with_hwloc(NodeSurvey& survey) {
  const DriverScope scope;
  Hwloc hwloc;
  if (!hwloc.load()) return false;
  for (int16_t number = 0; number < kMostNodes; ++number) {
    hwloc_obj_t object = hwloc.node_numbered(number);
    const std::string_view subtype = object && object->subtype ? object->subtype : "";
    if (!object || subtype == "GPUMemory") continue;
    NodeSurvey::Node& node = survey.nodes[number];
    node.is_named_high_bandwidth = subtype == "HBM" || subtype == "MCDRAM";
    node.capacity = object->attr->numanode.local_memory;
    node.bandwidth = hwloc.best_value(object, HWLOC_MEMATTR_ID_BANDWIDTH);
    node.latency = hwloc.best_value(object, HWLOC_MEMATTR_ID_LATENCY);
    for (int cpu = hwloc.cpu_after(object, -1); cpu >= 0; cpu = hwloc.cpu_after(object, cpu)) {
      int16_t& home = survey.home_of_cpu[cpu];
      if (home == kNoHome) home = number;
      if (node.home != number) node.home = home;
    }
  }
  return true;
}

}  // namespace ompmem::numa

#else

bool ompmem::numa::survey_with_hwloc(NodeSurvey& /*survey*/) { return false; }

#endif
