// OMPMEM_CHECK=1 covers the malloc of -foffload-memory=unified.
// test-flags: -foffload-memory=unified
// test-links: linked
// test-backends: cuda-sim
// test-run: OMPMEM_CHECK=1 correct
// test-run: OMPMEM_CHECK=1 overflow
// test-status: 134
// test-stderr: 0-1 Aborted
// test-stderr: 1 ^ompmem: write past the end.* USM block of 100 bytes .* allocated at ./linked\+0x
// test-run: OMPMEM_CHECK=1 leak
// test-stderr: 1 ^ompmem: leak: 100 bytes in 1 USM
#include "testsuite/ompmem.bugs/support/subject.h"

#include <malloc.h>

static char* volatile block;

static void use_the_c_library(void) {
  free(realloc(strdup("made by the C library"), LARGE));
  for (size_t i = 0; i < COUNT(assorted_sizes); i++) {
    char* grown = realloc(calloc(1, 1), assorted_sizes[i]);
    CHECK(is_usm(grown, assorted_sizes[i]) && grown[0] == 0);
    free(filled(grown, malloc_usable_size(grown), 1));
  }
  size_t capacity = 2;
  char* line = malloc(capacity);
  char text[] = "a line that outgrows its buffer\n";
  FILE* stream = fmemopen(text, strlen(text), "r");
  CHECK(getline(&line, &capacity, stream) > 0 && equals(line, text));
  fclose(stream);
  free(line);
}

int main(int argc, char** argv) {
  const char* scenario = argument(argc, argv, 1);
  require_device();
  use_the_c_library();
  block = malloc(SMALL);
  if (equals(scenario, "overflow")) poke(block, SMALL);
  if (!equals(scenario, "leak")) free(block);
  return 0;
}
