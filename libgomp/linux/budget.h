// What the process may pin and keep: OMPMEM_PINNED_LIMIT, OMPMEM_KEEP, and the memory there is.
#pragma once

#include <optional>

#include "libgomp/support/failure.h"
#include "libgomp/support/size_text.h"

namespace ompmem::linux {

struct Budget {
  size_t pinned_limit;
  std::optional<size_t> keep;
};

// A variable that is a size, or a share of `whole` or else of all memory. A bad one is reported,
// and counts as unset.
std::optional<size_t> read_size(const char* name, std::optional<size_t> whole = {});

// Read at first use.
const Budget& budget();
size_t total_memory();  // The machine's, or the cgroup's limit.

// Counts bytes as pinned, before they are. Those that are resident need no free memory.
Failure reserve_pinned(size_t size, size_t resident = 0);
void unreserve_pinned(size_t size);

// Whether in use or cached.
size_t pinned_bytes();
void forget_pinned_in_child();

}  // namespace ompmem::linux
