// Preloading costs a program that never allocates under 200 KiB of private memory, whether or not
// it has libgomp.
// test-backends: mlock
// test-links: unlinked preloaded
// test-flags: -Wl,--no-as-needed
#include "testsuite/ompmem.lean/footprint.h"

#include <sys/wait.h>

// Starts this program anew, which then reports its memory.
static size_t memory_of_a_copy(const char* preload) {
  int channel[2];
  CHECK_EQ(pipe(channel), 0);
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    CHECK_EQ(dup2(channel[1], STDOUT_FILENO), STDOUT_FILENO);
    CHECK_EQ(setenv("LD_PRELOAD", preload, 1), 0);
    execl("/proc/self/exe", "copy", "report", NULL);
    FAIL("cannot start a copy");
  }
  close(channel[1]);
  size_t bytes = 0;
  CHECK_EQ(read(channel[0], &bytes, sizeof bytes), sizeof bytes);
  close(channel[0]);
  int status = -1;
  CHECK_EQ(waitpid(child, &status, 0), child);
  CHECK_EQ(status, 0);
  return bytes;
}

static void report_memory(void) {
  const size_t bytes = exact_anonymous_bytes();
  CHECK_EQ(is_loaded("libompmem.so"), !equals(setting("LD_PRELOAD"), ""));
  CHECK_EQ(locked_bytes(), 0);
  CHECK_EQ(write(STDOUT_FILENO, &bytes, sizeof bytes), sizeof bytes);
}

int main(int argc, char** argv) {
  if (argc > 1 && equals(argv[1], "report")) {
    report_memory();
    return 0;
  }
  char library[4096];
  snprintf(library, sizeof library, "%s/libompmem.so", setting("TEST_LIBDIR"));
  const size_t without = memory_of_a_copy(""), with = memory_of_a_copy(library);
  printf("%zu KiB without ompmem, %zu KiB with it\n", without / KIB, with / KIB);
  fflush(stdout);
  CHECK_RELATION(with, <, without + 200 * KIB);
  return 0;
}
