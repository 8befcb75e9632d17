// A program that holds USM can start other programs.
// test-flags: -foffload-memory=unified
// test-links: linked without-libgomp
// test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
#include "testsuite/ompmem.modes/support/modes.h"
#include "testsuite/support/process.h"

#include <spawn.h>

static const char command[] = "exit 0";

static void exec_shell(void) {
  execlp("sh", "sh", "-c", command, (char*)NULL);
  FAIL("exec: %m");
}

static void spawn_shell(char* script) {
  char* const arguments[] = {"sh", "-c", script, NULL};
  pid_t child = 0;
  CHECK_EQ(posix_spawnp(&child, "sh", NULL, NULL, arguments, environ), 0);
  int wait_status = -1;
  CHECK_EQ(waitpid(child, &wait_status, 0), child);
  CHECK_EQ(wait_status, 0);
}

int main(void) {
  char* script = malloc(sizeof command);
  CHECK(is_unified(script, sizeof command));
  memcpy(script, command, sizeof command);

  run_in_child(exec_shell);
  spawn_shell(script);
  CHECK_EQ(system(script), 0);

  CHECK(equals(script, command));
  script = realloc(script, 2 * MIB);
  CHECK(is_unified(script, 2 * MIB) && equals(script, command));
  free(script);
  return 0;
}
