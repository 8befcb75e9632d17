// Traced on the simulated CUDA driver. It prints that driver's counts, as `TABLE KIND COLUMN N`.
// A line that ends in a comment with a name is one that the report must point to.
// test-needs: nvptx
// test-flags: -g
// test-links: linked
#include <ompmem.h>

#include "testsuite/support/offload.h"

enum { SIZE = 1 << 20, STEPS = 3 };

static void print_counts(const char* name, enum sim_kind kind) {
  printf("copy-totals %s {To device} %ju\n", name,
         watcher()->bytes_copied(SIM_HOST_TO_DEVICE, kind));
  printf("copy-totals %s {From device} %ju\n", name,
         watcher()->bytes_copied(SIM_DEVICE_TO_HOST, kind));
}

int main(void) {
  char* field = omp_alloc(SIZE, omp_default_mem_alloc);         // field
  char* halo = omp_alloc(SIZE, ompx_pinned_mem_alloc);          // halo
  char* mesh = omp_alloc(SIZE, ompx_unified_shared_mem_alloc);  // mesh
  CHECK(field != NULL && halo != NULL && mesh != NULL);
  memset(field, 1, SIZE);
  memset(halo, 2, SIZE);

#pragma omp target map(tofrom : halo[:SIZE], mesh[:SIZE])  // region
  mesh[0] = ++halo[0];
  CHECK(mesh[0] == 3);

#pragma omp target enter data map(to : field[:SIZE])  // enter
  for (int step = 0; step < STEPS; step++) {
#pragma omp target update from(field[:SIZE])                                      // update
    omp_free(omp_alloc(64 * MIB, ompx_pinned_mem_alloc), ompx_pinned_mem_alloc);  // scratch
  }
#pragma omp target exit data map(from : field[:SIZE / 2])
  CHECK(ompmem_pin(field, SIZE, NULL) == 0 && ompmem_unpin(field, SIZE) == 0);
  const omp_allocator_handle_t small = ALLOCATOR({omp_atk_pinned, true}, {omp_atk_pool_size, 4096});
  omp_free(omp_alloc(8192, small), small);  // refused
  omp_free(field, omp_default_mem_alloc);
  omp_free(mesh, ompx_unified_shared_mem_alloc);

  print_counts("pageable", SIM_PAGEABLE);
  print_counts("pinned", SIM_PINNED);
  printf("traffic pinned Acquired %ju\n", watcher()->call_count("cuMemHostAlloc"));
  printf("traffic pinned Released %ju\n", watcher()->call_count("cuMemFreeHost"));
  printf("traffic pinned Held %zu\n", watcher()->live(SIM_PINNED).bytes);
  printf("traffic USM Acquired %ju\n", watcher()->call_count("cuMemAllocManaged"));
  printf("traffic USM Held %zu\n", watcher()->live(SIM_MANAGED).bytes);
}
