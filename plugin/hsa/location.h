// Which file is the HSA runtime, for a process that has none yet.
#pragma once

#include <climits>

namespace ompmem::hsa {

inline constexpr char kSoname[] = "libhsa-runtime64.so.1";

// What to give dlopen, which may lie in `room`. Null if there is no GPU to load it for, and the
// user has not put a runtime on the library path.
const char* locate_runtime(char (&room)[PATH_MAX]);

}  // namespace ompmem::hsa
