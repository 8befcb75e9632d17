// The always-pinned mode: the whole process is locked, now and in future.
#pragma once

#include <cstddef>

namespace ompmem::os {

// Returns the lock limit that forbids it, or kUnlimited. It reports any other failure itself.
size_t lock_all_memory();

// Whether the mode has locked a mapping that was just made. The program may have ended it with
// munlockall, and fork ends it too.
bool is_locked_by_mode(char* fresh_mapping);

// Whether an mlockall that covers future mappings is in force, be it the mode's or the program's.
bool all_memory_is_locked();

}  // namespace ompmem::os
