// What hwloc or the kernel says about the machine's NUMA nodes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "libgomp/numa/node_policy.h"
#include "libgomp/os/kernel_file.h"
#include "libgomp/support/text.h"

namespace ompmem::numa {

// A CPU's or a node's *home* is the node with the ordinary memory beside it.
inline constexpr int16_t kNoHome = -1;

struct NodeSurvey {
  static constexpr int kMostCpus = 8192;

  struct Node {
    int16_t home = kNoHome;
    bool is_named_high_bandwidth = false;
    uint64_t capacity = 0;  // Each of the three is 0 if unknown.
    uint64_t bandwidth = 0;
    uint64_t latency = 0;
  };

  NodeSurvey() { std::ranges::fill(home_of_cpu, kNoHome); }

  Node nodes[kMostNodes];
  int16_t home_of_cpu[kMostCpus];
};

// False, with nothing changed, if hwloc is missing or fails. It loads libraries.
bool survey_with_hwloc(NodeSurvey& survey);
void survey_with_sysfs(NodeSurvey& survey);

// Visits the numbers below `limit` in a list such as "0-3,8".
template <class Visit>
void for_each_listed(std::string_view list, int limit, Visit visit) {
  for (Split item = split(list, ','); !item.before.empty(); item = split(item.after, ',')) {
    const Split range = split(item.before, '-');
    const std::optional<int> first = parse_integer<int>(range.before);
    const std::optional<int> last = range.found ? parse_integer<int>(range.after) : first;
    if (!first || !last) continue;
    for (int number = *first; number <= *last && number < limit; ++number) visit(number);
  }
}

// Visits the node's CPUs below `limit`. False if the kernel lists none.
template <size_t kMostBytes = PATH_MAX, class Visit>
bool for_each_cpu_of(int node, int limit, Visit visit) {
  const os::KernelFile<kMostBytes> list("/sys/devices/system/node/node%d/cpulist", node);
  for_each_listed(list.text(), limit, visit);
  return !list.text().empty();
}

}  // namespace ompmem::numa
