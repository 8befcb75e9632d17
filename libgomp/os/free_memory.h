// How much memory the machine and the process's cgroups have, and have left.
#pragma once

#include "libgomp/support/size_text.h"

namespace ompmem::os {

struct FreeMemory {
  size_t total = kUnlimited;  // The machine's, or the lowest cgroup limit.
  size_t left = kUnlimited;   // Counting caches that can be dropped, and swap.
  bool bound_by_cgroup = false;
};

// What cannot be read sets no bound. `root` is put before /proc and /sys.
FreeMemory read_free_memory(const char* root = "");

}  // namespace ompmem::os
