// Allocates in its constructor, which runs before any of the executable's.
#include <stdlib.h>

#include "testsuite/ompmem.modes/inputs/expect.h"

static void* block;

__attribute__((constructor(101))) static void allocate(void) { block = malloc(PROBE_SIZE); }

void* block_from_library(void) { return block; }
