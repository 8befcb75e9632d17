// Writes the loaded modules into the trace, so that a reader can resolve call sites.
#pragma once

#include "libgomp/support/process.h"

namespace ompmem::tracing::modules {

// Whether refresh() has been run for code near there.
bool has_seen(const void* site);

// Writes what has been loaded since the last time. `site` may be null.
void refresh(const void* site);

void on_fork(ForkPhase phase);

}  // namespace ompmem::tracing::modules
