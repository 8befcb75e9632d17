#include "tools/info/findings.h"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "libgomp/support/size_text.h"
#include "tools/info/facts.h"
#include "tools/installation.h"

namespace ompmem::tools {
namespace {

// Whatever a probe that dies early has not told stays like this.
constexpr char kOutline[] = R"({
  "format": 1, "version": null, "library": null, "ok": true,
  "openmp": {"library": null, "devices": null}, "plugins": [], "devices": [], "backend": null,
  "memory_bytes": null, "lock_limit": {}, "huge_pages": {}, "numa_nodes": [],
  "settings": {"environment": {}}, "trials": [], "problems": [], "messages": []})";

constexpr char kLockLimitRemedies[] = R"({
  "shell": "ulimit -l unlimited, if the hard limit allows it",
  "limits.conf": "add '* - memlock unlimited' to /etc/security/limits.conf, and log in again",
  "systemd": "LimitMEMLOCK=infinity in the unit",
  "Docker": "--ulimit memlock=-1, or --cap-add IPC_LOCK",
  "Slurm": "LimitMEMLOCK=infinity for slurmd, and PropagateResourceLimitsExcept=MEMLOCK in slurm.conf"})";

constexpr char kHiddenGpuRemedies[] = R"({
  "shell": "unset CUDA_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES; check nvidia-smi or rocminfo",
  "systemd": "PrivateDevices=no in the unit, and no DevicePolicy",
  "Docker": "--gpus all, or --device /dev/kfd --device /dev/dri",
  "Slurm": "ask for one, as with --gpus=1"})";

void add_facts(Json& findings, const std::vector<Fact>& facts) {
  for (const Fact& fact : facts) {
    Json& place = findings[Json::json_pointer(fact.path)];
    std::visit([&](const auto& value) { place = value; }, fact.value);
    if (const size_t* number = std::get_if<size_t>(&fact.value); number && *number == kUnlimited)
      place = nullptr;
  }
}

void add_problem(Json& findings, const std::string& problem, const Json& remedies) {
  findings["problems"].push_back({{"problem", problem}, {"remedies", remedies}});
}

void add_problem_and_fix(Json& findings, std::string_view problem, std::string_view fix) {
  add_problem(findings, std::string(problem), Json::object({{"fix", fix}}));
}

// Every error of the library has the form "cause; remedy". Both are shown as they are.
void add_complaint(Json& findings, const std::string& text) {
  const size_t at = text.find("; ");
  add_problem_and_fix(findings, text.substr(0, at),
                      at != std::string::npos
                          ? text.substr(at + 2)
                          : "run 'OMPMEM_DEBUG=1 ompmem info' to see each step");
}

void add_message(Json& findings, std::string_view line) {
  constexpr std::string_view kOurs = "ompmem: ";
  if (!line.starts_with(kOurs) || line.starts_with("ompmem: debug: "))
    return findings["messages"].push_back(line);
  add_complaint(findings, std::string(line.substr(kOurs.size())));
}

void add_failed_trials(Json& findings) {
  for (const Json& trial : Json(findings["trials"])) {
    if (trial.value("result", "") != "failed") continue;
    findings["ok"] = false;
    add_complaint(findings, "the trial of " + trial.value("kind", "") +
                                " memory failed: " + trial.value("detail", ""));
  }
}

void add_machine_problems(Json& findings) {
  const bool uses_mlock = findings["backend"] == "mlock";
  if (const Json limit = findings["lock_limit"]["bytes"]; !limit.is_null())
    add_problem(findings,
                std::string("the lock limit is ") + SizeText(limit.get<size_t>()).c_str() +
                    (uses_mlock ? ", so no more can be pinned"
                                : ": a driver's pinned memory is not bound by it, but "
                                  "-foffload-memory=pinned cannot lock the rest"),
                Json::parse(kLockLimitRemedies));
  const bool has_device_node =
      access("/dev/nvidiactl", F_OK) == 0 || access("/dev/kfd", F_OK) == 0 ||
      access("/sys/module/nvidia", F_OK) == 0 || access("/sys/class/kfd", F_OK) == 0;
  if (uses_mlock && has_device_node && !findings["plugins"].empty())
    add_problem(findings, "this machine has a GPU driver, but no plugin sees a GPU",
                Json::parse(kHiddenGpuRemedies));
  if (uses_mlock && findings["huge_pages"]["transparent"] == "never")
    add_problem_and_fix(findings, "transparent huge pages are off, so large blocks are slow to pin",
                        "as root: echo madvise >/sys/kernel/mm/transparent_hugepage/enabled");
  if (findings["openmp"].contains("reason"))
    add_problem_and_fix(findings, "there is no OpenMP runtime",
                        "install libgomp (Debian: libgomp1) or LLVM's libomp, or add it to "
                        "LD_LIBRARY_PATH");
}

}  // namespace

Json gather_findings(int timeout_seconds) {
  const std::string library = installed_library(kLibrary);
  const Probe outcome = probe(library, timeout_seconds);
  Json findings = Json::parse(kOutline);
  findings["version"] = PACKAGE_VERSION;
  findings["library"] = library;
  add_facts(findings, outcome.facts);
  add_facts(findings, machine_facts());
  if (!outcome.accident.empty()) {
    findings["ok"] = false;
    add_problem_and_fix(findings, "the probe " + outcome.accident,
                        "check the driver with nvidia-smi or rocminfo, and dmesg; "
                        "OMPMEM_PLUGIN=none OMP_TARGET_OFFLOAD=disabled does without it");
  }
  for (const std::string& line : outcome.messages) add_message(findings, line);
  add_failed_trials(findings);
  add_machine_problems(findings);
  return findings;
}

}  // namespace ompmem::tools
