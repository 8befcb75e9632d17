// The calling thread's stack, and a larger one for the time when that will not do.
#pragma once

#include <span>

#include "libgomp/support/callback.h"

namespace ompmem {

// All of it, thread-local storage included. Empty for the main thread.
std::span<char> own_stack();

// Runs the action with room for a driver or the loader. If the thread has little left, or is on a
// stack of unknown size as a user-level thread is, it borrows a spare one. Without memory for that,
// the action runs where it is.
void run_with_room(Callback<> action);

}  // namespace ompmem
