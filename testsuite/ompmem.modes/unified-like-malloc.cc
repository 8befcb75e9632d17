// The unified mode works on a small stack, cannot be cancelled, and keeps errno and dlerror().
// test-flags: -foffload-memory=unified -std=c++17
// test-needs: nvptx
// test-links: linked
// test-backends: mlock cuda-*
// test-stderr: 0+ ^ompmem:
// test-run: OMPMEM_CHECK=0
// test-run: OMPMEM_CHECK=1 OMPMEM_STATS=1 OMPMEM_TRACE=$PWD/trace
#include "testsuite/ompmem.modes/support/like_malloc.h"

int main() { check_all_manners(); }
