/* A program that does little but malloc and free, built with and without -foffload-memory=unified.
   Prints nanoseconds for each pair. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { kLive = 4096, kSteps = 10 * 1000 * 1000 };

int main(void) {
  static char* blocks[kLive];
  unsigned long long random = 1;
  const double start = omp_get_wtime();
  for (int step = 0; step < kSteps; step++) {
    random = random * 6364136223846793005ULL + 1442695040888963407ULL;
    char** block = &blocks[(random >> 40) % kLive];
    free(*block);
    if (!(*block = malloc(16 + (random >> 52) % 512))) return EXIT_FAILURE;
    *(volatile char*)*block = 1;
  }
  printf("%f\n", (omp_get_wtime() - start) * 1e9 / kSteps);
  return EXIT_SUCCESS;
}
