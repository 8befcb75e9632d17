#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "libgomp/linux/budget.h"
#include "libgomp/os/kernel_file.h"
#include "libgomp/os/lock_limit.h"
#include "libgomp/support/bits.h"
#include "tools/info/facts.h"

namespace ompmem::tools {
namespace {

using Facts = std::vector<Fact>;
using KernelFile = os::KernelFile<>;

void add_lock_limit(Facts& facts) {
  static_assert(RLIM_INFINITY == kUnlimited);
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  facts.push_back({"/lock_limit/bytes", os::proven_lock_limit()});
  facts.push_back({"/lock_limit/soft_bytes", size_t{limit.rlim_cur}});
  facts.push_back({"/lock_limit/hard_bytes", size_t{limit.rlim_max}});
}

void add_huge_pages(Facts& facts) {
  const KernelFile choices("/sys/kernel/mm/transparent_hugepage/enabled");
  const std::string_view chosen = split(split(choices.text(), '[').after, ']').before;
  const KernelFile memory("/proc/meminfo");
  facts.push_back({"/huge_pages/transparent", std::string(chosen.empty() ? "absent" : chosen)});
  facts.push_back({"/huge_pages/page_bytes", memory.number("Hugepagesize:").value_or(0) * kKiB});
  facts.push_back({"/huge_pages/reserved", memory.number("HugePages_Total:").value_or(0)});
}

void add_numa_nodes(Facts& facts) {
  constexpr size_t kMostNodes = 1024;
  for (size_t node = 0, index = 0; node < kMostNodes; ++node) {
    const KernelFile memory("/sys/devices/system/node/node%zu/meminfo", node);
    const auto total = memory.number("Node " + std::to_string(node) + " MemTotal:");
    if (!total) continue;
    const KernelFile cpus("/sys/devices/system/node/node%zu/cpulist", node);
    const std::string row = "/numa_nodes/" + std::to_string(index++);
    facts.push_back({row + "/number", node});
    facts.push_back({row + "/bytes", *total * kKiB});
    facts.push_back({row + "/cpus", std::string(trimmed(cpus.text()))});
  }
}

void add_environment(Facts& facts) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable; ++variable) variables.emplace_back(*variable);
  std::ranges::sort(variables);
  for (const std::string& variable : variables) {
    const std::string name = variable.substr(0, variable.find('='));
    const bool matters = name.starts_with("OMPMEM_") || name.starts_with("OMP_") ||
                         name.starts_with("GOMP_") || name.ends_with("_VISIBLE_DEVICES") ||
                         name == "HSA_XNACK";
    // Those two characters have a meaning in a JSON pointer.
    if (matters && name != variable && name.find_first_of("/~") == std::string::npos)
      facts.push_back({"/settings/environment/" + name, variable.substr(name.size() + 1)});
  }
}

}  // namespace

Facts machine_facts() {
  Facts facts{{"/memory_bytes", linux::total_memory()}};
  add_lock_limit(facts);
  add_huge_pages(facts);
  add_numa_nodes(facts);
  add_environment(facts);
  return facts;
}

}  // namespace ompmem::tools
