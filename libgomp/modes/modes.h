// What -foffload-memory does between libgomp and its plugins.
#pragma once

#include <cstddef>

#include "libgomp/support/process.h"

namespace ompmem::modes {

// From the library's constructor, and so for a program without a mode too.
void start();

// From now on device memory is pooled, unless the user has said otherwise.
void enter();

// Locks all memory. If the lock limit forbids that, it is reported only once no driver will pin.
void lock_all_memory();
void explain_lock_limit();

// Before all heaps are trimmed: gives back what the modes keep beside them.
void trim();

// At exit, in a program that has used libgomp's devices: what was asked for and had no effect.
void report_idle_settings();

// For the unified mode, which must know whether a device holds any of the program's data.
void count_block(int device, int change);

// From now on, what libgomp copies is pinned.
void pin_copies();
bool pins_copies();

// OMPMEM_PIN_THRESHOLD: the smallest block and copy that are worth pinning.
size_t pin_threshold();

}  // namespace ompmem::modes
