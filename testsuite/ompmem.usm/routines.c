// Every routine, and the allocate clause, works with USM.
// test-needs: gcn
// test-run:
// test-run: OMPMEM_SIM_MISALIGN=1 OMPMEM_SIM_HSA_SVM=none
// test-backends: *-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

static const omp_allocator_handle_t usm = ompx_unified_shared_mem_alloc;

// The first round meets the driver's dirt, and the second its own.
static void calloc_clears(size_t size) {
  for (int round = 0; round < 2; round++) {
    void* block = omp_calloc(size, 1, usm);
    void* aligned = omp_aligned_calloc(8192, 1, size, usm);
    CHECK(is_shared(block, size) && holds(block, size, 0));
    CHECK(is_shared(aligned, size) && holds(aligned, size, 0) && is_aligned(aligned, 8192));
    omp_free(filled(block, size, 0xff), usm);
    omp_free(filled(aligned, size, 0xff), omp_null_allocator);
  }
}

static void realloc_keeps_the_kind(size_t size) {
  void* block = filled(omp_aligned_alloc(512, size, usm), size, 1);
  block = omp_realloc(block, 3 * size, omp_null_allocator, omp_null_allocator);
  CHECK(is_shared(block, 3 * size) && is_aligned(block, 512) && holds(block, size, 1));
  block = omp_realloc(block, size, usm, usm);
  CHECK(is_shared(block, size) && holds(block, size, 1));
  CHECK(omp_realloc(block, opaque(0), usm, usm) == NULL);
}

static void realloc_changes_the_kind(size_t size) {
  void* block = filled(omp_alloc(size, ompx_host_mem_alloc), size, 2);
  block = omp_realloc(block, size, usm, omp_null_allocator);
  CHECK(is_shared(block, size));
  block = omp_realloc(block, size, ompx_pinned_mem_alloc, usm);
  CHECK(is_pinned(block, size));
  block = omp_realloc(block, size, ompx_gnu_managed_mem_alloc, omp_null_allocator);
  CHECK(is_shared(block, size));
  block = omp_realloc(block, size, ompx_host_mem_alloc, omp_null_allocator);
  CHECK(is_plain(block, size) && holds(block, size, 2));
  omp_free(block, omp_null_allocator);
}

static void the_clause_gives_usm(void) {
  int variable = 7;
#pragma omp parallel num_threads(2) firstprivate(variable) allocate(ompx_unified_shared_mem_alloc \
                                                                    : variable)
  CHECK(variable == 7 && is_shared(&variable, sizeof variable));
}

int main(void) {
  require_device();
  for (size_t i = 0; i < COUNT(assorted_sizes); i++) {
    calloc_clears(assorted_sizes[i]);
    realloc_keeps_the_kind(assorted_sizes[i]);
    realloc_changes_the_kind(assorted_sizes[i]);
  }
  the_clause_gives_usm();
  CHECK(omp_alloc(opaque(0), usm) == NULL);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  if (on_simulator()) CHECK_EQ(usm_bytes(), 0);
  return 0;
}
