#include "tools/run/gpu_per_rank.h"

#include <cstdlib>
#include <map>
#include <sstream>

#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/text.h"
#include "tools/info/facts.h"
#include "tools/installation.h"

namespace ompmem::tools {
namespace {

using List = std::vector<std::string>;

// Slurm's comes last: under mpirun it numbers the nodes' daemons. In a batch script it is always 0.
std::optional<size_t> local_rank() {
  const bool is_batch_script = getenv("SLURM_JOB_ID") && !getenv("SLURM_STEP_ID");
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                           "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    const std::string_view text = environment(name);
    if (text.empty() || (is_batch_script && name == std::string_view("SLURM_LOCALID"))) continue;
    if (const auto number = parse_integer<size_t>(text)) return number;
    throw std::runtime_error(std::string("--gpu-per-rank: ") + name + " is \"" + std::string(text) +
                             "\", which is no rank; leave that variable to the launcher");
  }
  return std::nullopt;
}

// Of each plugin, by its name. Only a driver knows which entries of its variable are GPUs.
std::map<std::string, size_t> count_gpus() {
  constexpr int kTimeoutSeconds = 120;
  const Probe found = probe(installed_library(kLibrary), kTimeoutSeconds, Depth::kPlugins);
  if (!found.accident.empty())
    throw std::runtime_error(
        "--gpu-per-rank: the search for GPUs crashed or hung; run 'ompmem info' on this node");
  std::map<std::string, size_t> counts;
  std::string plugin;
  for (const Fact& fact : found.facts) {
    if (!fact.path.starts_with("/plugins/")) continue;
    if (fact.path.ends_with("/name")) plugin = std::get<std::string>(fact.value);
    if (fact.path.ends_with("/devices")) counts[plugin] += std::get<size_t>(fact.value);
  }
  return counts;
}

List entries_of(const char* variable) {
  std::istringstream text{std::string(environment(variable))};
  List entries;
  for (std::string entry; std::getline(text, entry, ',');) entries.emplace_back(trimmed(entry));
  return entries;
}

// What the variable calls each of so many visible GPUs.
List visible_gpus(const char* variable, size_t count) {
  List names = entries_of(variable);
  // CUDA counts only the first MIG instance.
  if (!names.empty() && names.front().starts_with("MIG-")) return names;
  while (names.size() < count) names.push_back(std::to_string(names.size()));
  names.resize(count);
  return names;
}

// These choose among the GPUs that ROCr's variable leaves. The first that is set counts.
constexpr const char* kHipVariables[] = {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                                         "GPU_DEVICE_ORDINAL"};

List visible_to_hip(const List& gpus) {
  for (const char* variable : kHipVariables) {
    const List entries = entries_of(variable);
    // Slurm writes one list into several of them.
    if (entries.empty() || entries == entries_of("ROCR_VISIBLE_DEVICES")) continue;
    List chosen;
    for (const std::string& entry : entries) {
      const auto index = parse_integer<size_t>(entry);
      if (!index || *index >= gpus.size())
        throw std::runtime_error("--gpu-per-rank: \"" + entry + "\" in " + variable +
                                 " is not the number of a visible GPU; choose them with "
                                 "ROCR_VISIBLE_DEVICES alone");
      chosen.push_back(gpus[*index]);
    }
    return chosen;
  }
  return gpus;
}

void keep_one(const char* variable, const List& gpus, size_t count, size_t rank) {
  // A scheduler may have given each rank one already.
  if (rank == gpus.size() && (gpus.size() > 1 || (count == 1 && !getenv(variable))))
    report_notice("--gpu-per-rank: ranks share GPUs, since this node shows them only %zu",
                  gpus.size());
  setenv(variable, gpus[rank % gpus.size()].c_str(), 1);
}

void renumber(const char* variable) {
  if (!environment(variable).empty()) setenv(variable, "0", 1);
}

}  // namespace

void keep_own_gpu() {
  const std::optional<size_t> rank = local_rank();
  if (!rank)
    return report_error(
        "--gpu-per-rank does nothing, since no launcher has named a local rank; start ompmem run "
        "with mpirun, mpiexec or srun");
  std::map<std::string, size_t> counts = count_gpus();
  const size_t nvidia = counts["cuda"], amd = counts["hsa"];
  if (nvidia + amd == 0)
    return report_error("--gpu-per-rank does nothing, since no GPU is visible; see 'ompmem info'");
  if (nvidia != 0) {
    keep_one("CUDA_VISIBLE_DEVICES", visible_gpus("CUDA_VISIBLE_DEVICES", nvidia), nvidia, *rank);
  } else {
    const List gpus = visible_to_hip(visible_gpus("ROCR_VISIBLE_DEVICES", amd));
    keep_one("ROCR_VISIBLE_DEVICES", gpus, amd, *rank);
    for (const char* variable : kHipVariables) renumber(variable);
  }
  renumber("OMP_DEFAULT_DEVICE");
}

}  // namespace ompmem::tools
