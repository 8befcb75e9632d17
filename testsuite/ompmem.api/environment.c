// The forms of OMP_ALLOCATOR and OMPMEM_ALLOCATOR. Each argument is a property that the default
// allocator must have; a number is its handle. libgomp may complain about OMP_ALLOCATOR only.
// test-stderr: 0+ ^OMP: Warning
// test-run: OMP_ALLOCATOR=omp_large_cap_mem_alloc 2
// test-run: OMP_ALLOCATOR=' OMP_Thread_Mem_Alloc ' 8
// test-run: OMPMEM_ALLOCATOR=omp_high_bw_mem_alloc 4
// test-run: OMPMEM_ALLOCATOR=omp_default_mem_alloc OMP_ALLOCATOR=omp_const_mem_alloc 1
// test-run: OMPMEM_ALLOCATOR=ompx_pinned_mem_alloc 200 pinned
// test-run: OMPMEM_ALLOCATOR=ompx_gnu_pinned_mem_alloc 200 pinned
// test-run: OMPMEM_ALLOCATOR=omp_low_lat_mem_space 5 usable
// test-run: OMPMEM_ALLOCATOR=omp_default_mem_space 1
// test-run: OMP_ALLOCATOR=omp_large_cap_mem_space 2
// test-stderr: 0-1 ^libgomp: .*OMP_ALLOCATOR
// test-run: OMPMEM_ALLOCATOR=omp_high_bw_mem_space:alignment=8192,pinned=true aligned pinned
// test-run: OMPMEM_ALLOCATOR=' OMP_Default_Mem_Space : Pinned = TRUE , ALIGNMENT=8192 ' pinned
// test-run: OMPMEM_ALLOCATOR=omp_const_mem_space:pool_size=5000,fallback=null_fb limited
// test-run: OMPMEM_ALLOCATOR=omp_default_mem_space:sync_hint=private,access=all,pinned=true pinned
// test-run: OMPMEM_ALLOCATOR=omp_default_mem_space:partition=nearest,alignment=8192 aligned
// test-run: OMPMEM_ALLOCATOR=omp_default_mem_space:pool_size=1,fallback=allocator_fb,fb_data=ompx_pinned_mem_alloc pinned
// test-run: OMP_ALLOCATOR=omp_default_mem_space:pool_size=5000,fallback=null_fb limited
// test-stderr: 0-1 ^libgomp: .*OMP_ALLOCATOR
// test-run: OMP_ALLOCATOR=' omp_DEFAULT_mem_space: alignment = 8192 ,pinned=True' aligned pinned
// test-stderr: 0-2 ^libgomp:
// test-run: OMP_ALLOCATOR=ompx_gnu_pinned_mem_alloc 200 pinned
// test-stderr: 0-1 ^libgomp: .*OMP_ALLOCATOR
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static bool default_allocator_is(const char* property) {
  if (equals(property, "usable")) return grants(omp_null_allocator, 64);
  if (equals(property, "pinned")) return is_pinned(omp_alloc(64, omp_null_allocator), 64);
  if (equals(property, "aligned")) return aligns_to(omp_null_allocator, 8192);
  if (equals(property, "limited")) return has_left(omp_null_allocator, 5000);
  return omp_get_default_allocator() == strtoul(property, NULL, 10);
}

static void check_properties(int argc, char** argv) {
#pragma omp parallel num_threads(2)
#pragma omp critical
  for (int i = 1; i < argc; i++) {
    if (!default_allocator_is(argv[i])) FAIL("the default allocator is not %s", argv[i]);
  }
}

int main(int argc, char** argv) {
  CHECK(argc > 1);
  check_properties(argc, argv);
  // A library may put its own default in place for a while.
  const omp_allocator_handle_t initial = omp_get_default_allocator();
  omp_set_default_allocator(ALLOCATOR(ALIGNED(64 * KIB)));
  CHECK(aligns_to(omp_null_allocator, 64 * KIB));
  omp_set_default_allocator(initial);
  check_properties(argc, argv);
  return 0;
}
