// The C side of modes.inc.
#include "testsuite/ompmem.modes/support/modes.h"

bool fortran_is_unified(void* block, size_t size) { return is_unified(block, size); }

bool fortran_is_drivers_if_large(void* block, size_t size) {
  return is_drivers_if_large(block, size);
}
