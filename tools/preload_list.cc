#include "tools/preload_list.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "libgomp/support/shared_object.h"
#include "tools/installation.h"

namespace ompmem::tools {
namespace {

using List = std::vector<std::string>;

List read_list() {
  const char* value = getenv("LD_PRELOAD");
  std::string text = value ? value : "";
  std::ranges::replace(text, ' ', ':');
  std::istringstream stream(text);
  List list;
  for (std::string entry; std::getline(stream, entry, ':');)
    if (!entry.empty()) list.push_back(entry);
  return list;
}

void write_list(const List& list) {
  std::string text;
  for (const std::string& entry : list) text += (text.empty() ? "" : ":") + entry;
  setenv("LD_PRELOAD", text.c_str(), 1);
}

bool is_ompmem(const std::string& path) {
  return file_name(path).starts_with("libompmem.so") || file_name(path) == kRedirector ||
         file_name(path) == kTracker;
}

bool is_sanitizer(const std::string& path) {
  for (const char* prefix : {"libasan.", "libtsan.", "liblsan.", "libhwasan.", "libclang_rt."})
    if (file_name(path).starts_with(prefix)) return true;
  return false;
}

// The loader splits LD_PRELOAD at spaces too, but not its search path. Neither has an escape.
bool names_by_search_path(const std::string& directory) {
  const bool has_space = directory.find(' ') != std::string::npos;
  if (const size_t at = directory.find_first_of(has_space ? ":$;" : ":$"); at != std::string::npos)
    throw std::runtime_error("the loader cannot preload from " + directory + ", because of the '" +
                             directory[at] + "'; move ompmem to a path without one");
  if (!has_space) return false;
  const char* const value = getenv("LD_LIBRARY_PATH");
  const std::string rest = value ? value : "";
  if (!(rest + ":").starts_with(directory + ":"))
    setenv("LD_LIBRARY_PATH", (rest.empty() ? directory : directory + ":" + rest).c_str(), 1);
  return true;
}

}  // namespace

void preload(const std::vector<std::filesystem::path>& libraries, const List& needed) {
  List list = read_list();
  std::erase_if(list, is_ompmem);
  if (std::ranges::none_of(list, is_sanitizer))
    std::ranges::copy_if(needed, std::back_inserter(list), is_sanitizer);
  auto place = std::stable_partition(list.begin(), list.end(), is_sanitizer);
  std::filesystem::path directory;
  bool by_name = false;
  for (const std::filesystem::path& library : libraries) {
    if (library.parent_path() != directory)
      by_name = names_by_search_path(directory = library.parent_path());
    place = list.insert(place, by_name ? library.filename() : library) + 1;
  }
  write_list(list);
}

void restart_without_preloaded_ompmem(char** arguments) {
  List list = read_list();
  if (std::erase_if(list, is_ompmem) == 0) return;
  write_list(list);
  execv("/proc/self/exe", arguments);
  throw std::system_error(errno, std::generic_category(), "cannot restart; unset LD_PRELOAD");
}

}  // namespace ompmem::tools
