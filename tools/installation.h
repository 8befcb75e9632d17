// The rest of ompmem, found from the command's own file so that the prefix may move.
#pragma once

#include <filesystem>

namespace ompmem::tools {

inline constexpr char kLibrary[] = "libompmem.so.1";
inline constexpr char kRedirector[] = "libompmem-redirect.so";
inline constexpr char kTracker[] = "libompmem-track.so";
inline constexpr char kMpiAddon[] = "libompmem-mpi.so.1";

// The absolute path of one of those. Throws if it is missing.
std::filesystem::path installed_library(const char* name);

}  // namespace ompmem::tools
