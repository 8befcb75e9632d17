// LD_PRELOAD
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ompmem::tools {

// Puts libraries before those that are listed, and in place of any other ompmem.
// Sanitizers' runtimes stay first, or get there if the program has them among the `needed`.
void preload(const std::vector<std::filesystem::path>& libraries,
             const std::vector<std::string>& needed);

// Returns only if no ompmem is preloaded.
void restart_without_preloaded_ompmem(char** arguments);

}  // namespace ompmem::tools
