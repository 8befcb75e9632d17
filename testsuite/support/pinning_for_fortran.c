// The C side of checks.inc.
#include "testsuite/support/usm.h"

bool fortran_is_pinned(void* block, size_t size) { return is_pinned(block, size); }

bool fortran_is_usm(void* block, size_t size) { return is_usm(block, size); }

void fortran_require_device(void) { require_device(); }

bool fortran_has_gpu(void) { return !on_mlock(); }

bool fortran_is_aligned(void* block, size_t alignment) { return is_aligned(block, alignment); }

size_t fortran_pinned_bytes(void) { return pinned_bytes(); }
