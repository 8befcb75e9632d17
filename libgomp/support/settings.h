// The environment, read with secure_getenv.
#pragma once

#include <string_view>

namespace ompmem {

struct Settings {
  bool quiet = false;         // OMPMEM_QUIET
  bool check = false;         // OMPMEM_CHECK
  bool stats = false;         // OMPMEM_STATS
  bool debug = false;         // OMPMEM_DEBUG or GOMP_DEBUG
  bool requires_usm = false;  // OMPMEM_REQUIRES_USM
  bool offload_hooks = true;  // OMPMEM_OFFLOAD_HOOKS
};

// Read at first use.
const Settings& settings();

// A variable's trimmed value; empty when it is unset.
std::string_view environment(const char* name);

}  // namespace ompmem
