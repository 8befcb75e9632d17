// The tests' own proof of locking counts a page once, even if the kernel lists it twice.
// test-links: unlinked
// test-backends: mlock
#include "testsuite/support/kernel.h"

int main(void) {
  char listing[] =
      "1000-2000 rw-p 00000000 00:00 0\nVmFlags: rd wr lo ac \n"
      "1000-3000 rw-p 00000000 00:00 0\nVmFlags: rd wr lo ac \n"
      "3000-4000 rw-p 00000000 00:00 0\nVmFlags: rd wr ac \n";
  FILE* smaps = fmemopen(listing, strlen(listing), "r");
  CHECK(smaps != NULL);
  CHECK_EQ(bytes_listed_with_flag(smaps, 0x1800, 0x4000, " lo "), 0x1800);
  fclose(smaps);
  return 0;
}
