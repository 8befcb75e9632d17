// Has the kernel supply a mapping's pages on several processors at once.
#pragma once

#include <sched.h>

#include <cstddef>

namespace ompmem::os {

// Whether this process may have helpers. They are threads that the C library never learns of, so
// the program keeps its single-threaded shortcuts and gets no thread-local storage.
bool may_start_helpers();

// The calling thread and so many helpers, on those processors, share the work. All are gone when
// it returns. Pages may be left missing, so the caller still does what needs them.
void populate(char* base, size_t size, const cpu_set_t& processors, unsigned helpers);

}  // namespace ompmem::os
