// The thread that gives idle memory back while the program is busy elsewhere. It exists only while
// some heap has memory that may expire.
#pragma once

#include "libgomp/support/process.h"

namespace ompmem::pool::expiry {

// Sees to it that the heaps will be looked at. The caller holds no lock.
void watch();
bool is_watching();

void on_fork(ForkPhase phase);

}  // namespace ompmem::pool::expiry
