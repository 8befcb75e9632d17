/* A program that knows nothing of ompmem. It says whether it gets pinned memory, and how much
   of its memory the kernel has locked.

     gcc -fopenmp unchanged.c -o unchanged
     ./unchanged
     ompmem run --offload-memory=pinned -- ./unchanged */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { kBytes = 1 << 18, kArrayBytes = 1 << 25 };

static long locked_kib(void) {
  char line[256];
  long kib = 0;
  FILE* smaps = fopen("/proc/self/smaps_rollup", "r");
  while (smaps && fgets(line, sizeof line, smaps)) sscanf(line, "Locked: %ld", &kib);
  if (smaps) fclose(smaps);
  return kib;
}

int main(void) {
  const omp_alloctrait_t traits[] = {{omp_atk_pinned, omp_atv_true},
                                     {omp_atk_fallback, omp_atv_null_fb}};
  const omp_allocator_handle_t pinned = omp_init_allocator(omp_default_mem_space, 2, traits);
  void* buffer = pinned != omp_null_allocator ? omp_alloc(kBytes, pinned) : NULL;
  printf("  omp_alloc with the pinned trait: %s\n", buffer ? "granted" : "refused");

  volatile char* array = malloc(kArrayBytes);
  if (!array) return EXIT_FAILURE;
  for (int at = 0; at < kArrayBytes; at += 4096) array[at] = 1;
  printf("  locked, with %d KiB from malloc: %ld KiB\n", kArrayBytes >> 10, locked_kib());
  free((void*)array);
  omp_free(buffer, pinned);
  return EXIT_SUCCESS;
}
