// Usage: solver CELLS STEPS
// A plain OpenMP program in the shape of many: it allocates before it meets a device, keeps its
// fields there, and has the host exchange a halo and read the result. It prints the seconds taken.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static void diffuse(double* to, const double* from, size_t cells) {
#pragma omp target teams distribute parallel for simd map(to : from[:cells]) map(from : to[:cells])
  for (size_t i = 0; i < cells; i++)
    to[i] = 0.5 * from[i] +
            0.25 * (from[i != 0 ? i - 1 : cells - 1] + from[i + 1 != cells ? i + 1 : 0]);
}

int main(int argc, char** argv) {
  const size_t cells = argc == 3 ? strtoul(argv[1], NULL, 10) : 0, halo = cells / 64;
  if (halo == 0) return fputs("usage: solver CELLS STEPS\n", stderr), 2;
  const double start = omp_get_wtime();
  double* heat = calloc(cells, sizeof *heat);
  double* next = calloc(cells, sizeof *next);
  if (!heat || !next) abort();
  for (size_t i = 0; i < cells; i++) heat[i] = (double)(i % 2);

  double total = 0;
#pragma omp target data map(to : heat[:cells]) map(alloc : next[:cells])
  for (long step = strtol(argv[2], NULL, 10); step-- > 0;) {
    diffuse(next, heat, cells);
    diffuse(heat, next, cells);
#pragma omp target update from(heat[:halo])
    heat[0] += 1;
    heat[1] -= 1;
#pragma omp target update to(heat[:halo])
    if (step % 20 != 0) continue;
#pragma omp target update from(heat[:cells])
    total = 0;
    for (size_t i = 0; i < cells; i++) total += heat[i];
  }
  free(heat);
  free(next);
  printf("%f\n", omp_get_wtime() - start);
  const double error = total / (double)cells - 0.5;
  return error * error > 1e-12;
}
