// solver.c from start to end, built without ompmem and with each mode.
#include "testsuite/support/check.h"

#include "bench/gpu/meter.h"
#include "bench/gpu/tables.h"

static const char* build;

static struct cost run_solver(size_t size) {
  char command[100];
  snprintf(command, sizeof command, "./solver-%s %zu %d", build, size_to_run(size) / sizeof(double),
           is_simulated ? 2 : 200);
  FILE* output = popen(command, "r");
  struct cost cost = {0, 0};
  CHECK(output != NULL && fscanf(output, "%lf", &cost.amount) == 1);
  CHECK_EQ(pclose(output), 0);
  return cost;
}

void print_application_table(void) {
  if (access("solver-stock", X_OK) != 0) return;
  static const size_t sizes[] = {8 * MIB, 128 * MIB};
  static const char* const builds[] = {"stock", "pinned", "unified"};
  print_table_head("An unchanged solver, by the size of a field", sizes, COUNT(sizes));
  for (size_t row = 0; row < COUNT(builds); row++) {
    printf("| %s |", build = builds[row]);
    for (size_t i = 0; i < COUNT(sizes); i++) print_cost(median_cost(run_solver, sizes[i]));
    putchar('\n');
  }
}
