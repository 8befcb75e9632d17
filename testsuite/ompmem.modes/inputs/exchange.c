// Allocates in every way that a linker binds differently, and exchanges blocks with libc.
#include "testsuite/ompmem.modes/support/modes.h"

#include "testsuite/ompmem.modes/inputs/expect.h"

static void* (*volatile from_data)(size_t) = malloc;

int main(void) {
  void* (*volatile from_code)(size_t) = malloc;
  CHECK(from_code == from_data);
  expect_mode(from_data(PROBE_SIZE), PROBE_SIZE);
  expect_mode(from_code(PROBE_SIZE), PROBE_SIZE);
  expect_mode(malloc(PROBE_SIZE), PROBE_SIZE);

  char* from_libc = realpath("/", NULL);
  CHECK(is_hosts(from_libc, 1));
  expect_mode(realloc(from_libc, PROBE_SIZE), PROBE_SIZE);

  size_t room = 2;
  char* line = calloc(room, 1);
  FILE* file = fopen("/proc/self/maps", "r");
  CHECK(file != NULL && getline(&line, &room, file) > 2);
  free(line);
  return 0;
}
