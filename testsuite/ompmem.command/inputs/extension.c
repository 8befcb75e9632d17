// OpenMP code that allocates, with a target construct or only with threads.
#include <stdlib.h>

int* make_one(void) {
  int* number = malloc(sizeof *number);
#ifdef OFFLOADS
#pragma omp target map(from : number[:1])
#else
#pragma omp parallel num_threads(1)
#endif
  *number = 1;
  return number;
}
