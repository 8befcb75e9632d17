// Sizes are read as people type them. The argument is the limit that results, in KiB.
// test-links: linked
// test-backends: cuda-sim
// test-stderr: 0-1 ^ompmem: cannot pin .* OMPMEM_PINNED_LIMIT is
// test-run: OMPMEM_PINNED_LIMIT=2097152 2048
// test-run: OMPMEM_PINNED_LIMIT=512K 512
// test-run: OMPMEM_PINNED_LIMIT=' 2 MiB ' 2048
// test-run: OMPMEM_PINNED_LIMIT=1.5m 1536
// test-run: OMPMEM_PINNED_LIMIT=0 0
// test-run: OMPMEM_PINNED_LIMIT=0.01% share
// test-run: OMPMEM_PINNED_LIMIT=unlimited none
// test-run: OMPMEM_PINNED_LIMIT= none
// test-run: OMPMEM_PINNED_LIMIT=1,5M none
// test-stderr: 1 ^ompmem: OMPMEM_PINNED_LIMIT="1,5M" is ignored.*512M.*25%
// test-run: OMPMEM_QUIET=1 OMPMEM_PINNED_LIMIT=-1 none
// test-stderr: 1 ^ompmem: OMPMEM_PINNED_LIMIT="-1" is ignored.*512M.*25%
// test-run: OMPMEM_KEEP=lots none
// test-stderr: 1 ^ompmem: OMPMEM_KEEP="lots" is ignored.*512M.*25%
#include "testsuite/support/allocators.h"

int main(int argc, char** argv) {
  const char* limit = argument(argc, argv, 1);
  if (equals(limit, "none")) {
    CHECK(grants(ompx_pinned_mem_alloc, 16 * MIB));
  } else if (equals(limit, "share")) {
    const size_t machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    CHECK(grants(ompx_pinned_mem_alloc, 100));
    CHECK(!grants(ompx_pinned_mem_alloc, machine / 10000 + 1));
  } else {
    CHECK(has_left(ompx_pinned_mem_alloc, strtoul(limit, NULL, 10) * KIB));
  }
  return 0;
}
