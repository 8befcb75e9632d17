// -foffload-memory without a link. Before the executable's constructors, its own pointers to the
// allocation functions are aimed at wrap_*.cc, which is what --wrap would have done.
#include "redirect/preload.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "libgomp/support/imports.h"
#include "libgomp/support/process.h"
#include "libgomp/support/shared_object.h"
#include "libgomp/support/text.h"
#include "redirect/redirect.h"

using namespace ompmem;
using namespace ompmem::redirect;
using openmp::Mode;
using openmp::Redirect;

#define WRAPPED_FUNCTIONS(EACH)            \
  EACH(malloc)                             \
  EACH(calloc)                             \
  EACH(realloc)                            \
  EACH(reallocarray)                       \
  EACH(aligned_alloc)                      \
  EACH(memalign)                           \
  EACH(posix_memalign)                     \
  EACH(_Znwm)                              \
  EACH(_Znam)                              \
  EACH(_ZnwmRKSt9nothrow_t)                \
  EACH(_ZnamRKSt9nothrow_t)                \
  EACH(_ZnwmSt11align_val_t)               \
  EACH(_ZnamSt11align_val_t)               \
  EACH(_ZnwmSt11align_val_tRKSt9nothrow_t) \
  EACH(_ZnamSt11align_val_tRKSt9nothrow_t)

// Only their addresses are used.
#define DECLARE_WRAPPER(name) extern "C" [[gnu::visibility("hidden")]] void __wrap_##name();
WRAPPED_FUNCTIONS(DECLARE_WRAPPER)

namespace {

constexpr char kOwnExecutable[] = "/proc/self/exe";

void* wrapper_of(std::string_view function) {
#define MATCH_WRAPPER(name) \
  if (function == #name) return reinterpret_cast<void*>(__wrap_##name);
  WRAPPED_FUNCTIONS(MATCH_WRAPPER)
  return nullptr;
}

void report_left_alone(std::string_view what, const char* why) {
  dprintf(STDERR_FILENO,
          "ompmem: --offload-memory cannot redirect %.*s in %s: %s; link it with -foffload-memory "
          "instead\n",
          OMPMEM_TEXT(what), program_invocation_short_name, why);
}

bool is_own_executable(const char* path) {
  struct stat own {};
  struct stat other {};
  return path && stat(kOwnExecutable, &own) == 0 && stat(path, &other) == 0 &&
         own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

bool imports_any(const Imports& imports, std::string_view prefix) {
  bool found = false;
  imports.for_each([&](const Import& import) { found |= import.name.starts_with(prefix); });
  return found;
}

// LLVM's and Intel's runtimes have this routine too.
bool has_openmp_runtime() { return dlsym(RTLD_DEFAULT, "omp_get_thread_num") != nullptr; }

// Shells and launchers inherit the environment as well, and must be able to fork.
bool is_meant(const Imports& imports) {
  if (const char* owner = secure_getenv(kOwnerVariable)) return is_own_executable(owner);
  if (!has_openmp_runtime())
    return is_own_executable(secure_getenv(kProgramVariable)) && !imports_any(imports, "execv") &&
           !imports_any(imports, "execl");
  if (char path[PATH_MAX]; realpath(kOwnExecutable, path)) setenv(kOwnerVariable, path, 1);
  return true;
}

bool every_free_is_ours(const Imports& imports) {
  void* winner = dlsym(RTLD_DEFAULT, "free");
  imports.for_each([&](const Import& import) {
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
  void* const next_delete = dlsym(RTLD_NEXT, "_ZdlPv");
  return next_delete &&
         module_of(next_delete).dli_fbase == module_of(dlsym(RTLD_NEXT, "malloc")).dli_fbase;
}

void redirect_imports(const Imports& imports) {
  const bool keeps_new = delete_bypasses_free();
  if (keeps_new && imports_any(imports, "_Zn"))
    report_left_alone("new", "another allocator, such as jemalloc, has replaced delete");
  imports.for_each([&](const Import& import) {
    void* const wrapper = wrapper_of(import.name);
    if (!wrapper || (keeps_new && import.name.starts_with("_Zn"))) return;
    if (import.is_shared)
      report_left_alone(import.name, "it takes that function's address and is not a PIE");
    else if (!imports.replace(import, wrapper))
      report_left_alone(import.name, "its pointer to that function cannot be written");
  });
}

dl_phdr_info executable() {
  dl_phdr_info first{};
  const auto take = [](dl_phdr_info* object, size_t, void* data) {
    *static_cast<dl_phdr_info*>(data) = *object;
    return 1;
  };
  dl_iterate_phdr(take, &first);
  return first;
}

void start(Mode mode) {
  const Imports imports(executable());
  if (!is_meant(imports)) return;
  ompmem_mode_expect(mode);
  if (imports_any(imports, "ompmem_mode_start")) return;  // It was linked with the flag.
  if (!every_free_is_ours(imports))
    return report_left_alone("allocations", "the executable or a sanitizer defines free()");
  redirect_imports(imports);
  const bool has_own_new = dlsym(RTLD_DEFAULT, "_Znwm") != dlsym(RTLD_NEXT, "_Znwm");
  ompmem_mode_start(mode, has_own_new ? Redirect::kWithOwnNew : Redirect::kReady);
}

}  // namespace

void __ompmem_start_executable() {
  static constinit bool started = false;
  const char* const mode = secure_getenv(kModeVariable);
  if (started || !mode) return;
  started = true;
  const KeepErrno keep;
  start(same_word(mode, "unified") ? Mode::kUnified : Mode::kPinned);
  dlerror();  // The program must not find our errors there.
}

// An executable that was linked with the flag may export the name above.
[[gnu::alias("__ompmem_start_executable")]] static void start_here();
[[gnu::used, gnu::section(".init_array")]] static void (*const constructor)() = start_here;
