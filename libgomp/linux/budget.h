// What the process may pin and keep: OMPMEM_PINNED_LIMIT, OMPMEM_KEEP, and the memory there is.
#pragma once

#include <optional>

#include "libgomp/support/size_text.h"

namespace ompmem::linux {

struct Budget {
  size_t pinned_limit;
  std::optional<size_t> keep;
};

// Read at first use.
const Budget& budget();
size_t total_memory();  // The machine's, or the cgroup's limit.

// Why the calling thread's last request for more pinned memory was refused.
enum class Refusal : uint8_t { kOther, kLockLimit, kPinnedLimit, kCgroup, kMachine };
Refusal last_refusal();
void note_refusal(Refusal cause);

// Counts bytes as pinned, before they are. False if the limit or the free memory forbids it. Those
// that are resident need no free memory.
bool reserve_pinned(size_t size, size_t resident = 0);
void unreserve_pinned(size_t size);

// Whether in use or cached.
size_t pinned_bytes();
void forget_pinned_in_child();

}  // namespace ompmem::linux
