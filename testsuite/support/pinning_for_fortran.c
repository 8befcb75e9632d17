// The C side of checks.inc.
#include "testsuite/support/pinning.h"

bool fortran_is_pinned(void* block, size_t size) { return is_pinned(block, size); }

bool fortran_is_aligned(void* block, size_t alignment) { return is_aligned(block, alignment); }

size_t fortran_pinned_bytes(void) { return pinned_bytes(); }
