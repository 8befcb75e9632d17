/* Usage: start_up [LIBRARY]
   Prints the microseconds to start a program that does nothing, with that library preloaded. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

int main(int argc, char** argv) {
  enum { kStarts = 200 };
  char preload[4096];
  snprintf(preload, sizeof preload, "LD_PRELOAD=%s", argc > 1 ? argv[1] : "");
  char* const arguments[] = {"true", NULL};
  char* const environment[] = {preload, NULL};
  const double start = microseconds();
  for (int i = 0; i < kStarts; i++) {
    pid_t child = 0;
    int status = 1;
    if (posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environment) != 0 ||
        waitpid(child, &status, 0) != child || status != 0)
      return EXIT_FAILURE;
  }
  printf("%f\n", (microseconds() - start) / kStarts);
  return EXIT_SUCCESS;
}
