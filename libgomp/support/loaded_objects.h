#pragma once

#include <link.h>

#include "libgomp/support/process.h"

namespace ompmem {

// dl_iterate_phdr, but safe beside fork. `visit` must not call the loader.
int walk_loaded_objects(int (*visit)(dl_phdr_info*, size_t, void*), void* data);

// The object that holds the address, or one without segments. It is valid while that stays loaded.
dl_phdr_info object_at(const void* address);

void guard_object_walk(ForkPhase phase);

}  // namespace ompmem
