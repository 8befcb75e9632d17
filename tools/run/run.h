// ompmem run
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ompmem::tools {

// The exit statuses of env(1).
inline constexpr int kCannotStart = 125;
inline constexpr int kNotExecutable = 126;
inline constexpr int kNotFound = 127;

struct RunOptions {
  std::optional<std::string> allocator;
  std::optional<std::string> offload_memory;
  std::optional<std::string> limit;
  std::optional<std::string> trace;
  bool check = false;
  bool stats = false;
  bool gpu_per_rank = false;
  bool no_mpi_addon = false;
  std::vector<std::string> command;
};

// Becomes the program, or returns one of the statuses above.
int run(const RunOptions& options);

}  // namespace ompmem::tools
