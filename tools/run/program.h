// What a program's file says about preloading it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ompmem::tools {

// The file that execvp would start; empty if there is none.
std::filesystem::path find_program(const std::string& name);

struct Program {
  std::string obstacle;             // Why it cannot be preloaded, and the remedy; else empty.
  std::vector<std::string> needed;  // The libraries that it names.
  std::filesystem::path binary;     // Itself, or its interpreter.
};

// Of a script, its interpreter's. A file that cannot be read has no obstacle.
Program inspect_program(const std::filesystem::path& path);

// The file of each library that the loader would give a program or a library, by name. Empty if the
// loader refuses. It runs none of their code.
using Libraries = std::map<std::string, std::filesystem::path>;
Libraries libraries_of(const std::filesystem::path& binary);

}  // namespace ompmem::tools
