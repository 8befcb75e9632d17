#include "tools/run/mpi_addon.h"

#include <algorithm>

#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"
#include "tools/installation.h"
#include "tools/run/program.h"

namespace ompmem::tools {
namespace {

namespace fs = std::filesystem;

// The one of `make install`, and those of the packages.
std::vector<fs::path> installed_addons() {
  const fs::path directory = installed_library(kLibrary).parent_path();
  std::vector<fs::path> addons{directory / kMpiAddon};
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory / "ompmem", ignored))
    addons.push_back(entry.path() / kMpiAddon);
  std::erase_if(addons, [&](const fs::path& it) { return !fs::exists(it, ignored); });
  return addons;
}

Libraries only_mpi(Libraries libraries) {
  std::erase_if(libraries, [](const auto& it) {
    const std::string& name = it.first;
    return !name.starts_with("libmpi.") && !name.starts_with("libmpi_") &&
           !name.starts_with("libmpich");
  });
  return libraries;
}

}  // namespace

fs::path mpi_addon_for(const fs::path& binary) {
  const std::vector<fs::path> addons = installed_addons();
  if (addons.empty()) return {};
  const Libraries loaded = libraries_of(binary);
  const Libraries used = only_mpi(loaded);
  if (used.empty() || loaded.contains(kMpiAddon) ||
      environment("LD_PRELOAD").find("libompmem-mpi.so") != std::string_view::npos)
    return {};
  const auto is_used = [&](const auto& library) {
    std::error_code ignored;
    const auto namesake = used.find(library.first);
    return namesake != used.end() && fs::equivalent(namesake->second, library.second, ignored);
  };
  for (const fs::path& addon : addons)
    if (const Libraries own = only_mpi(libraries_of(addon));
        !own.empty() && std::ranges::all_of(own, is_used))
      return addon;
  report_notice(
      "%s uses %s, and ompmem's MPI add-on was built for another MPI, so MPI_Alloc_mem stays as it "
      "is; install the add-on's package for that MPI, or build ompmem with its MPICC",
      binary.c_str(), used.begin()->second.c_str());
  return {};
}

}  // namespace ompmem::tools
