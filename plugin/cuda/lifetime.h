// Whether a context still exists. A destroyed context's handle must not reach the driver, not even
// in a question, and may come to mean another context. A reset leaves a primary context's handle as
// it is. So a context's `life` is a number that tells them apart; for a primary context before
// CUDA 12 it is 0.
#pragma once

#include "plugin/cuda/driver.h"

namespace ompmem::cuda {

// For a context that exists now: the driver has just named it for a live stream or allocation.
Result remember(Context context, uint64_t& life);

// The same for the calling thread's context, which is null if the thread has none.
Result remember_current(Context& context, uint64_t& life);

// Succeeds if a remembered or retained context still exists.
Result identify(Context context, uint64_t& life);

// The same for a device's primary context.
Result identify_primary(int ordinal, Context context, uint64_t& life);

}  // namespace ompmem::cuda
