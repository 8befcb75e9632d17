// Stands between libgomp and its offload plugins. libgomp finds each of their hooks with dlsym, so
// its own pointer to dlsym is aimed at a function that wraps the hooks that we know.
//
// libgomp calls hooks with a device's lock held, so nothing in this folder may call libgomp.
#pragma once

#include "libgomp/support/shared_object.h"

namespace ompmem::offload {

// libgomp loads its plugins only once, so after that this does nothing. It may be repeated.
void wrap_hooks_of(const SharedObject& libgomp, bool has_loaded_plugins);

bool has_wrapped_hooks();

// Whether libgomp is yet to load its plugins, and their hooks will then be wrapped.
bool will_wrap_hooks();

}  // namespace ompmem::offload
