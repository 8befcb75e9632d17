// A pin that fails for want of mappings says so, and sets no limit for later.
// test-backends: mlock
// test-links: linked
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

#include <ompmem.h>

int main(void) {
  size_t most = 0;
  FILE* file = open_proc_file("/proc/sys/vm/max_map_count");
  CHECK_EQ(fscanf(file, "%zu", &most), 1);
  fclose(file);
  if (most > 1 << 20) unsupported("vm.max_map_count is too high to reach");
  const size_t page = sysconf(_SC_PAGESIZE), size = can_lock(16 * MIB) ? 16 * MIB : 2 * MIB;
  char* buffer =
      mmap(NULL, size + 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(ompmem_pin(buffer, 1, NULL) == OMPMEM_SUCCESS && ompmem_unpin(buffer, 1) == OMPMEM_SUCCESS);

  char* stripes =
      mmap(NULL, 2 * most * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  for (size_t i = 1; mprotect(stripes + i * page, page, PROT_READ) == 0;) i += 2;
  CHECK_EQ(ompmem_pin(buffer + page, size, NULL), OMPMEM_ERROR_OUT_OF_MEMORY);
  CHECK(strstr(ompmem_last_error(), "vm.max_map_count") != NULL);
  CHECK_EQ(munmap(stripes, 2 * most * page), 0);
  CHECK(is_pinned(omp_alloc(size, ompx_pinned_mem_alloc), size));
  return 0;
}
