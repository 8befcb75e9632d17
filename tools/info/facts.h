// The raw material of ompmem info.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "libgomp/api/survey.h"

namespace ompmem::tools {

struct Fact {
  std::string path;  // A JSON pointer.
  std::variant<std::string, size_t, bool> value;
};

// The lock limit, huge pages, NUMA nodes and the environment.
std::vector<Fact> machine_facts();

struct Probe {
  std::vector<Fact> facts;            // As far as it got.
  std::vector<std::string> messages;  // The lines that it printed.
  std::string accident;               // Such as "crashed (Aborted)"; empty if it finished.
};

using api::Depth;

// Has the library survey itself in a child process, which a driver may kill or hang.
Probe probe(const std::string& library, int timeout_seconds, Depth depth = Depth::kAll);

}  // namespace ompmem::tools
