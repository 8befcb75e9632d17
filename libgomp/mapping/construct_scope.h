#pragma once

#include "libgomp/support/no_cancellation.h"
#include "libgomp/support/process.h"

namespace ompmem::mapping {

// Opens each entry point that forwards to libgomp. It is no EntryScope and no shelter, since
// libgomp may run the program's regions and tasks, which belong on the thread's own stack.
class [[nodiscard]] ConstructScope {
  KeepErrno keep_;
  NoCancellation steady_;
};

}  // namespace ompmem::mapping
