// OMP_ALLOCATOR and OMPMEM_ALLOCATOR know the new names. The arguments are the expected memory and
// any expected handle.
// test-needs: gcn
// test-stderr: 0+ ^OMP: Warning
// test-run: OMPMEM_ALLOCATOR=ompx_unified_shared_mem_alloc shared 10
// test-run: OMPMEM_ALLOCATOR=ompx_gnu_managed_mem_alloc shared
// test-run: OMPMEM_ALLOCATOR=ompx_host_mem_alloc plain 11
// test-run: OMPMEM_ALLOCATOR=ompx_unified_shared_mem_space shared
// test-run: OMPMEM_ALLOCATOR=OMPX_GNU_Managed_Mem_Space:alignment=64,fallback=null_fb shared
// test-run: OMPMEM_ALLOCATOR=ompx_host_mem_space plain
// test-run: OMPMEM_ALLOCATOR=ompx_host_mem_space:pool_size=1,fallback=allocator_fb,fb_data=ompx_unified_shared_mem_alloc shared
// test-run: OMP_ALLOCATOR=ompx_unified_shared_mem_alloc shared 10
// test-stderr: 0-1 ^libgomp: .*OMP_ALLOCATOR
// test-run: OMP_ALLOCATOR=ompx_gnu_managed_mem_space shared
// test-stderr: 0-1 ^libgomp: .*OMP_ALLOCATOR
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

int main(int argc, char** argv) {
  require_device();
  const bool shared = equals(argument(argc, argv, 1), "shared");
#pragma omp parallel num_threads(2)
  {
    void* block = omp_alloc(100, omp_null_allocator);
    CHECK(shared ? is_shared(block, 100) : is_plain(block, 100));
    if (argc > 2) CHECK_EQ(omp_get_default_allocator(), atoi(argv[2]));
  }
  return 0;
}
