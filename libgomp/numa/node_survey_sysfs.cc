#include "libgomp/numa/node_survey.h"
#include "libgomp/os/kernel_file.h"
#include "libgomp/support/shelter.h"

#define OMPMEM_NODE_FILE(name) "/sys/devices/system/node/node%d/" name

OMPMEM_SHELTERED_FRAMES

namespace ompmem::numa {
namespace {

// From the firmware's HMAT. Access class 1 counts only CPUs as initiators, and is the newer.
uint64_t performance_of(int node, const char* name) {
  for (const int access : {1, 0}) {
    const os::KernelFile<128> file(OMPMEM_NODE_FILE("access%d/initiators/%s"), node, access, name);
    if (const std::optional<size_t> value = file.number()) return *value;
  }
  return 0;
}

uint64_t capacity_of(int node) {
  const os::KernelFile<128> file(OMPMEM_NODE_FILE("meminfo"), node);
  const std::string_view total = split(split(file.text(), ':').after, ' ').before;
  return parse_integer<uint64_t>(total).value_or(0) * 1024;
}

// A node's distances are in the order of the online nodes.
int16_t closest_home(const NodeSurvey& survey, int node, std::string_view online) {
  const os::KernelFile distances(OMPMEM_NODE_FILE("distance"), node);
  Split field{.before = {}, .after = trimmed(distances.text()), .found = true};
  int16_t closest = kNoHome;
  int least = INT_MAX;
  for_each_listed(online, kMostNodes, [&](int other) {
    field = split(field.after, ' ');
    const int distance = parse_integer<int>(field.before).value_or(INT_MAX);
    if (survey.nodes[other].home != other || distance >= least) return;
    least = distance;
    closest = static_cast<int16_t>(other);
  });
  return closest;
}

}  // namespace

void survey_with_sysfs(NodeSurvey& survey) {
  const os::KernelFile<512> online("/sys/devices/system/node/online");
  for_each_listed(online.text(), kMostNodes, [&](int number) {
    NodeSurvey::Node& node = survey.nodes[number];
    node.capacity = capacity_of(number);
    node.bandwidth = performance_of(number, "read_bandwidth");
    node.latency = performance_of(number, "read_latency");
    for_each_cpu_of(number, NodeSurvey::kMostCpus, [&](int cpu) {
      survey.home_of_cpu[cpu] = node.home = static_cast<int16_t>(number);
    });
  });
  // That processor is older than the HMAT, and its nodes without CPUs are MCDRAM.
  const bool is_xeon_phi =
      os::KernelFile<512>("/proc/cpuinfo").text().find("Xeon Phi") != std::string_view::npos;
  for_each_listed(online.text(), kMostNodes, [&](int number) {
    NodeSurvey::Node& node = survey.nodes[number];
    if (node.home == number) return;
    node.home = closest_home(survey, number, online.text());
    node.is_named_high_bandwidth = is_xeon_phi;
  });
}

}  // namespace ompmem::numa
