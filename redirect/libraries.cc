// OMPMEM_USM_LIBRARIES: libraries whose allocations become USM like the program's own.
// Its functions are weak, since the specs may name the executable's object twice.
#include <unistd.h>

#include <cstdio>
#include <initializer_list>

#include "redirect/redirect.h"

namespace ompmem::redirect {
namespace {

constexpr char kSeparators[] = ", :";

// After the start, these change only under the loader's lock.
constinit bool takes_new = false;
constinit uint64_t matched = 0;  // A bit for each of the first names.
constinit pid_t process = 0;     // Until the mode runs.

// Calls `visit(name, length, bit)`.
template <class Visit>
void for_each_name(Visit visit) {
  uint64_t bit = 1;
  for (const char* name = secure_getenv(kLibrariesVariable);
       name && *(name += strspn(name, kSeparators)); bit <<= 1) {
    const int length = static_cast<int>(strcspn(name, kSeparators));
    visit(name, length, bit);
    name += length;
  }
}

// A name stands for the files that have it before a dot or a dash, with or without "lib". One that
// ends in a star stands for all that start so.
bool is_match(const char* name, int length, const char* file) {
  if (const void* slash = memrchr(name, '/', length)) {
    const char* const last = static_cast<const char*>(slash) + 1;
    return is_match(last, length - static_cast<int>(last - name), file);
  }
  const bool is_open = length != 0 && name[length - 1] == '*';
  if (strncmp(name, file, length - is_open) == 0 && (is_open || strchr(".-", file[length])))
    return true;
  return starts_with(file, "lib") && is_match(name, length, file + 3);
}

// These allocate for a driver, or while they hold a lock that a driver needs.
bool must_stay(const char* file) {
  for (const char* prefix : {"ld-", "libc.", "libc++", "libcuda.", "libdrm", "libgcc_s", "libgomp",
                             "libhsa", "libnvidia-", "libomp", "libpthread", "libstdc++"})
    if (starts_with(file, prefix)) return true;
  return false;
}

[[gnu::destructor]] void report_unmatched() {
  if (getpid() != process) return;
  for_each_name([](const char* name, int length, uint64_t bit) {
    if ((bit & ~matched) != 0)
      dprintf(STDERR_FILENO,
              "ompmem: %s names \"%.*s\", but no such library was loaded; give the start of a "
              "file name that ldd shows, such as libkokkoscore\n",
              kLibrariesVariable, length, name);
  });
}

}  // namespace

[[gnu::weak]] bool is_named_library(const dl_phdr_info& library) {
  const char* const file = file_name_of(library);
  bool is_named = false;
  for_each_name([&](const char* name, int length, uint64_t bit) {
    if (!*file || !is_match(name, length, file)) return;
    is_named = true;
    matched |= bit;
  });
  return is_named;
}

[[gnu::weak]] bool redirect_if_named(const dl_phdr_info& library) {
  if (process == 0 || !is_named_library(library)) return false;
  const char* const file = file_name_of(library);
  const char* const obstacle = must_stay(file) ? "the GPU's driver depends on it"
                               : !redirect_library_calls(library, takes_new) ? "there are too many"
                                                                             : nullptr;
  if (obstacle)
    dprintf(STDERR_FILENO, "ompmem: %s leaves %s as it is, since %s; take it off the list\n",
            kLibrariesVariable, file, obstacle);
  return !obstacle;
}

[[gnu::weak]] void redirect_named_libraries(bool with_new) {
  if (process != 0 || !secure_getenv(kLibrariesVariable)) return;
  takes_new = with_new;
  process = getpid();
  // One at a time, since the loader must not be called during its walk.
  for (size_t number = 0;; ++number) {
    size_t before = number;
    const dl_phdr_info module = find_module([&](const dl_phdr_info&) { return before-- == 0; });
    if (!module.dlpi_phdr) return;
    redirect_if_named(module);
  }
}

}  // namespace ompmem::redirect
