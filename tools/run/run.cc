#include "tools/run/run.h"

#include <unistd.h>

#include <chrono>
#include <cstring>

#include "libgomp/linux/budget.h"
#include "libgomp/openmp/allocator_text.h"
#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/text.h"
#include "libgomp/tracing/identity.h"
#include "redirect/preload.h"
#include "tools/installation.h"
#include "tools/preload_list.h"
#include "tools/run/gpu_per_rank.h"
#include "tools/run/mpi_addon.h"
#include "tools/run/program.h"

namespace ompmem::tools {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const char* option, const std::string& value, const std::string& why) {
  throw std::runtime_error(std::string(option) + " \"" + value + "\": " + why);
}

void set_allocator(const std::string& text) {
  if (openmp::Problem problem; !openmp::parse_allocator(trimmed(text), problem))
    refuse("--allocator", text, problem.c_str());
  setenv("OMPMEM_ALLOCATOR", text.c_str(), 1);
}

void set_limit(const std::string& text) {
  if (!parse_size(text, linux::total_memory()))
    refuse("--limit", text, std::string("write ") + kSizeForms);
  setenv("OMPMEM_PINNED_LIMIT", text.c_str(), 1);
}

// Absolute, since the program may change its directory.
void set_trace(const std::string& file) {
  if (file.empty() || file == "-" || fs::is_directory(file)) refuse("--trace", file, "name a file");
  if (parse_switch_word(file))
    refuse("--trace", file, "that is no switch; name a file, as in --trace app.trace");
  const fs::path path = fs::absolute(file);
  if (access((path.parent_path() / ".").c_str(), W_OK) != 0)
    refuse("--trace", file,
           std::string(strerror(errno)) + "; name a file in a directory that you can write to");
  setenv("OMPMEM_TRACE", path.c_str(), 1);
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  setenv(tracing::identity::kRunStartVariable, std::to_string(now.count()).c_str(), 1);
}

// These have their libraries start programs, so the redirector cannot tell them by their imports.
bool is_job_launcher(const fs::path& program) {
  for (const char* name : {"mpirun", "mpiexec", "orterun", "prterun", "oshrun", "srun", "aprun"})
    if (program.filename().string().starts_with(name)) return true;
  return false;
}

void set_mode(const std::string& mode, const fs::path& program) {
  if (mode != "pinned" && mode != "unified" && mode != "none")
    refuse("--offload-memory", mode, "write pinned, unified or none");
  for (const char* name :
       {redirect::kModeVariable, redirect::kProgramVariable, redirect::kOwnerVariable})
    unsetenv(name);
  if (mode == "none") return;
  setenv(redirect::kModeVariable, mode.c_str(), 1);
  if (!program.empty() && !is_job_launcher(program))
    setenv(redirect::kProgramVariable,
           (std::to_string(getpid()) + ":" + fs::absolute(program).string()).c_str(), 1);
}

void prepare(const RunOptions& options) {
  if (options.command.empty())
    throw std::runtime_error("name a program: ompmem run [OPTIONS] -- PROGRAM [ARGUMENT...]");
  const fs::path path = find_program(options.command.front());
  if (options.gpu_per_rank && is_job_launcher(path))
    throw std::runtime_error("--gpu-per-rank must run once for each rank; put " +
                             path.filename().string() + " before ompmem run");
  if (options.gpu_per_rank) keep_own_gpu();
  if (options.allocator) set_allocator(*options.allocator);
  if (options.offload_memory) set_mode(*options.offload_memory, path);
  if (options.limit) set_limit(*options.limit);
  if (options.trace) set_trace(*options.trace);
  if (options.check) setenv("OMPMEM_CHECK", "1", 1);
  if (options.stats) setenv("OMPMEM_STATS", "1", 1);

  // Constructors run from the end of the list, and the redirector's needs the library's.
  std::vector<fs::path> libraries;
  const char* const mode = getenv(redirect::kModeVariable);
  const bool tracks = options.trace || options.stats || (mode && same_word(mode, "pinned"));
  if (tracks) libraries.push_back(installed_library(kTracker));
  if (tracks || mode) libraries.push_back(installed_library(kRedirector));
  libraries.push_back(installed_library(kLibrary));
  const Program program = inspect_program(path);
  preload(libraries, program.needed);
  const bool may_have_addon =
      !options.no_mpi_addon && program.obstacle.empty() && !program.binary.empty();
  if (fs::path addon = may_have_addon ? mpi_addon_for(program.binary) : ""; !addon.empty()) {
    // The add-on puts this list back.
    setenv("OMPMEM_RUN_CHILD_PRELOAD", std::string(environment("LD_PRELOAD")).c_str(), 1);
    libraries.push_back(std::move(addon));
    preload(libraries, program.needed);
  }
  if (!program.obstacle.empty()) report_error("%s", program.obstacle.c_str());
}

}  // namespace

int run(const RunOptions& options) {
  try {
    prepare(options);
  } catch (const std::exception& error) {
    report_error("%s", error.what());
    return kCannotStart;
  }
  std::vector<char*> arguments;
  arguments.reserve(options.command.size() + 1);
  for (const std::string& word : options.command)
    arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());

  const int error = errno;
  const char* remedy = "check its permissions and format";
  if (error == ENOENT)
    remedy = find_program(arguments[0]).empty() ? "check its name and PATH, or write ./NAME"
                                                : "the interpreter that it names is missing";
  report_error("cannot run %s: %s; %s", arguments[0], strerror(error), remedy);
  return error == ENOENT ? kNotFound : kNotExecutable;
}

}  // namespace ompmem::tools
