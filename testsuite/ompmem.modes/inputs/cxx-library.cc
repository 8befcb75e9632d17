// A library that needs the C++ library. It allocates before the program's constructors.
#include <string>

#include "testsuite/ompmem.modes/inputs/expect.h"

std::string text(100, 'x');

void* block_from_library() { return new char[PROBE_SIZE]; }
