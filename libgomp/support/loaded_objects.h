#pragma once

#include <link.h>

#include "libgomp/support/process.h"

namespace ompmem {

// dl_iterate_phdr, but safe beside fork. `visit` must not call the loader.
int walk_loaded_objects(int (*visit)(dl_phdr_info*, size_t, void*), void* data);

void guard_object_walk(ForkPhase phase);

}  // namespace ompmem
