// What the system lets this process pin.
#pragma once

#include "libgomp/support/failure.h"
#include "libgomp/support/size_text.h"

namespace ompmem::os {

// The soft RLIMIT_MEMLOCK, or kUnlimited if there is none or it does not bind this process.
size_t lock_limit();

// The same, but a capability is put to the test instead of being believed.
size_t proven_lock_limit();

// For an mlock that would have made ours `wanted` bytes in all. lock_limit() learns from
// it: root in a user namespace appears to have CAP_IPC_LOCK and is bound nevertheless.
Cause why_lock_failed(size_t wanted, int error_number);

// Whether mlock is known to refuse this total, which spares a mapping that would be thrown away.
bool lock_is_hopeless(size_t wanted);

// What the kernel counts as locked, by any library; 0 if unknown.
size_t locked_by_process();

}  // namespace ompmem::os
