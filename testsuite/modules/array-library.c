// A library that knows nothing of ompmem, and hands out arrays.
#include <stdlib.h>

int library_table[1 << 18];

void* library_allocate(size_t size) {
  void* block = NULL;
  return posix_memalign(&block, 64, size) == 0 ? block : NULL;
}

void* library_zeroes(size_t size) { return calloc(size, 1); }

void* library_resize(void* block, size_t size) {
  void* volatile resized = realloc(block, size);
  return resized;
}

void library_free(void* block) { free(block); }

int* library_static(void) { return library_table; }

#ifdef _OPENMP
void library_increment(char* bytes, size_t size) {
#pragma omp target map(bytes[:size])
  for (size_t i = 0; i < size; i++) bytes[i]++;
}

void library_count(void) {
#pragma omp target map(library_table)
  for (size_t i = 0; i < sizeof library_table / sizeof(int); i++) library_table[i]++;
}
#endif
