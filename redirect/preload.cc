// -foffload-memory without a link. Every process of a run inherits this object, shells and
// launchers too, and those must be able to fork and must not open a GPU. So a process that may be
// one of them waits until it loads code that uses a GPU.
#include "redirect/preload.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "libgomp/support/imports.h"
#include "libgomp/support/process.h"
#include "libgomp/support/text.h"
#include "redirect/redirect.h"

using namespace ompmem;
using namespace ompmem::redirect;
using openmp::Mode;
using openmp::Redirect;

namespace {

constexpr char kOwnExecutable[] = "/proc/self/exe";

enum class Stage {
  kUnborn,
  kWaiting,
  kHelper,   // Another executable has the mode.
  kRunning,  // Libraries are still looked at.
  kDone,
};

// After the start, these change only under the loader's lock.
constinit Stage stage = Stage::kUnborn;
constinit Mode mode = Mode::kNone;
constinit bool is_named = false;
constinit pid_t named_process = 0;

void report_no_effect(const char* cause, const char* remedy) {
  dprintf(STDERR_FILENO, "ompmem: --offload-memory cannot redirect allocations in %s: %s; %s\n",
          program_invocation_short_name, cause, remedy);
}

bool is_own_executable(const char* path) {
  struct stat own {};
  struct stat other {};
  return stat(kOwnExecutable, &own) == 0 && stat(path, &other) == 0 && own.st_dev == other.st_dev &&
         own.st_ino == other.st_ino;
}

template <class Test>
bool imports_such(const dl_phdr_info& module, Test test) {
  bool found = false;
  Imports(module).for_each([&](const Import& import) { found |= test(import.name.data()); });
  return found;
}

template <class... Prefixes>
bool imports_any(const dl_phdr_info& module, Prefixes... prefixes) {
  return imports_such(module,
                      [&](const char* name) { return (starts_with(name, prefixes) || ...); });
}

bool has_flag(const dl_phdr_info& module) {
  return !range_of(module).holds(&stage) && imports_any(module, "ompmem_mode_start");
}

bool offloads(const dl_phdr_info& module) {
  return imports_any(module, "GOMP_target", "GOACC_parallel", "GOACC_data", "GOACC_enter",
                     "__tgt_target");
}

bool is_driver(const dl_phdr_info& module) {
  return starts_with(file_name_of(module), "libcuda.so") ||
         starts_with(file_name_of(module), "libhsa-runtime64.so");
}

// LLVM's and Intel's runtimes have this routine too.
bool has_openmp_runtime() { return look_up(RTLD_DEFAULT, "omp_get_thread_num") != nullptr; }

bool every_free_is_ours() {
  void* winner = dlsym(RTLD_DEFAULT, "free");
  Imports(executable()).for_each([&](const Import& import) {
    // That is the executable's stub then, and a call through it shows where it leads.
    if (import.name != "free" || !import.is_shared || *import.slot == winner) return;
    reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, "free"))(nullptr);
    winner = *import.slot;
  });
  return winner == reinterpret_cast<void*>(__ompmem_free);
}

// A whole allocator's delete does not end in free(). To stand before it would mismatch new and
// delete in plugins that bring their own pair, in every process that inherits LD_PRELOAD.
bool delete_bypasses_free() {
  return in_same_module(look_up(RTLD_NEXT, "_ZdlPv"), look_up(RTLD_NEXT, "malloc"));
}

// False, after a message, if the mode cannot apply.
bool redirect_executable() {
  if (!every_free_is_ours()) {
    report_no_effect("the executable or a sanitizer defines free()",
                     "link its allocator as a shared library, or link a sanitized program with "
                     "-foffload-memory");
    return false;
  }
  if (executable_exports("malloc") || executable_exports("realloc")) {
    report_no_effect("the executable defines malloc() or realloc()",
                     "link its allocator as a shared library");
    return false;
  }
  const bool keeps_new = delete_bypasses_free() && imports_any(executable(), "_Zn");
  if (keeps_new)
    dprintf(STDERR_FILENO,
            "ompmem: --offload-memory cannot redirect new in %s: another allocator, such as "
            "jemalloc, has replaced delete; link it with -foffload-memory instead\n",
            program_invocation_short_name);
  redirect_calls(executable(), !keeps_new);
  if (mode == Mode::kUnified) redirect_named_libraries(!delete_bypasses_free());
  return true;
}

// Returns whether the mode now runs by our doing.
bool start() {
  stage = Stage::kDone;
  ompmem_mode_expect(mode);
  if (has_flag(executable()) || !redirect_executable()) return false;
  ompmem_mode_start(mode, executable_exports("_Znwm") ? Redirect::kWithOwnNew : Redirect::kReady);
  if (mode == Mode::kUnified && !offloads(executable())) stage = Stage::kRunning;
  return true;
}

void start_late(const dl_phdr_info& cause) {
  if (start() && mode == Mode::kUnified && !is_named_library(cause))
    dprintf(STDERR_FILENO,
            "ompmem: --offload-memory cannot redirect the earlier allocations of %s: it might have "
            "been a launcher until it loaded %s; to cover them, preload its OpenMP runtime, as "
            "with LD_PRELOAD=libgomp.so.1\n",
            program_invocation_short_name, file_name_of(cause));
}

// A launcher may load a driver to list the GPUs, so that counts only in the named program.
bool ends_waiting(const dl_phdr_info& module) {
  return offloads(module) || has_flag(module) || (is_named && is_driver(module));
}

// Says so, once, if the module's target constructs will not get the mode's memory.
void check(const dl_phdr_info& module) {
  if (stage != Stage::kHelper && stage != Stage::kRunning) return;
  if (!offloads(module) || has_flag(module)) return;
  if (stage == Stage::kHelper)
    dprintf(STDERR_FILENO,
            "ompmem: --offload-memory cannot redirect allocations in %s: it was started by %s, "
            "which has the mode; put ompmem run directly before it\n",
            program_invocation_short_name, secure_getenv(kOwnerVariable));
  else if (imports_such(module, is_allocation_function) && !is_named_library(module))
    dprintf(STDERR_FILENO,
            "ompmem: --offload-memory cannot redirect allocations in %s: it is a library; name it "
            "in OMPMEM_USM_LIBRARIES, or link it with -foffload-memory=unified\n",
            file_name_of(module));
  else
    return;
  stage = Stage::kDone;
}

void read_named_program() {
  const char* const text = secure_getenv(kProgramVariable);
  if (!text) return;
  char* rest = nullptr;
  named_process = static_cast<pid_t>(strtol(text, &rest, 10));
  is_named = *rest == ':' && is_own_executable(rest + 1);
}

void decide() {
  read_named_program();
  const char* const owner = secure_getenv(kOwnerVariable);
  if (owner && !is_own_executable(owner)) {
    stage = has_flag(executable()) ? Stage::kDone : Stage::kHelper;
  } else if (owner || has_openmp_runtime()) {
    if (static char path[PATH_MAX]; !owner && realpath(kOwnExecutable, path))
      setenv(kOwnerVariable, path, 1);
    start();
  } else if ((is_named && !imports_any(executable(), "execv", "execl")) ||
             find_module(ends_waiting).dlpi_phdr) {
    start();
  } else {
    stage = Stage::kWaiting;
  }
  find_module([](const dl_phdr_info& module) {
    check(module);
    return false;
  });
}

bool has_started_a_process() {
  siginfo_t child{};
  rusage ended{};
  return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 ||
         (getrusage(RUSAGE_CHILDREN, &ended) == 0 && ended.ru_minflt != 0);
}

bool is_shell() {
  while (const char* shell = getusershell())
    if (is_own_executable(shell)) return true;
  return false;
}

// A process that ends without having started another was no launcher.
[[gnu::destructor]] void report_if_still_waiting() {
  if (stage != Stage::kWaiting || getpid() != named_process || has_started_a_process() ||
      is_shell())
    return;
  if (is_named)
    report_no_effect("it can start programs, as a launcher does, and loaded no code for a GPU",
                     "link it with -foffload-memory");
  else
    report_no_effect("it is not the program that was named, and loaded no code that offloads",
                     "put ompmem run directly before it");
}

}  // namespace

void __ompmem_start_executable() {
  const char* const name = secure_getenv(kModeVariable);
  if (stage != Stage::kUnborn) return;
  const KeepErrno keep;
  stage = Stage::kDone;
  if (name) mode = same_word(name, "unified") ? Mode::kUnified : Mode::kPinned;
  if (name) decide();
  // A process that is waiting may allocate now what it maps later.
  if (stage != Stage::kHelper && !has_flag(executable()) && !executable_exports("realloc") &&
      every_free_is_ours())
    ompmem_mode_start_tracking(mode == Mode::kPinned ? mode : Mode::kNone);
}

// An executable that was linked with the flag may export the name above.
[[gnu::alias("__ompmem_start_executable")]] static void start_here();
[[gnu::used, gnu::section(".init_array")]] static void (*const constructor)() = start_here;

// glibc's start files call this hook for profilers from every module, before its constructors. To
// stand before dlopen instead would change the run path that a call of it searches.
extern "C" [[gnu::visibility("default")]] void __gmon_start__() {
  if (mode == Mode::kNone) return;
  const KeepErrno keep;
  const dl_phdr_info module = module_at(__builtin_return_address(0));
  if (stage == Stage::kWaiting && (ends_waiting(module) || is_named_library(module)))
    start_late(module);
  if (!redirect_if_named(module)) check(module);
}
