/* A heat equation with nothing but malloc in it. One compiler flag locks all of its memory, and
   gives its large arrays to the GPU's driver where there is one.

     gcc -foffload-memory=pinned always_pinned.c $(pkg-config --cflags --libs ompmem) */
#include <ompmem.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCells = 1 << 17, kSteps = 50 };

static long locked_kib(void) {
  char line[256];
  long kib = 0;
  FILE* smaps = fopen("/proc/self/smaps_rollup", "r");
  while (smaps && fgets(line, sizeof line, smaps)) sscanf(line, "Locked: %ld", &kib);
  if (smaps) fclose(smaps);
  return kib;
}

int main(void) {
  double* now = calloc(kCells, sizeof *now);
  double* next = malloc(kCells * sizeof *next);
  if (!now || !next) exit(EXIT_FAILURE);
  now[kCells / 2] = 1;

  for (int step = 0; step < kSteps; step++) {
    // clang-format off
#pragma omp target teams distribute parallel for map(to: now[:kCells]) map(from: next[:kCells])
    // clang-format on
    for (int i = 0; i < kCells; i++)
      next[i] = (now[(i + kCells - 1) % kCells] + 2 * now[i] + now[(i + 1) % kCells]) / 4;
    double* const spent = now;
    now = next;
    next = spent;
  }

  double heat = 0;
  for (int i = 0; i < kCells; i++) heat += now[i];
  const int conserved = heat > 1 - 1e-9 && heat < 1 + 1e-9 && now[kCells / 2] < 0.1;
  printf("always pinned: heat %s after %d steps; %ld KiB locked; pinned by: %s\n",
         conserved ? "conserved" : "LOST", kSteps, locked_kib(), ompmem_pinned_backend());
  free(now);
  free(next);
  return conserved ? EXIT_SUCCESS : EXIT_FAILURE;
}
