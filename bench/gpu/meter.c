#include "testsuite/support/check.h"

#include "bench/gpu/meter.h"

#include <time.h>

#include "bench/gpu/driver.h"

enum { RUNS = 5 };

// Long enough for the clock's own cost to vanish.
static const double SHORTEST_BATCH_SECONDS = 0.02;

static operation* batch_operation;
static size_t batch_length;

bool is_simulated;

size_t size_to_run(size_t size) { return is_simulated && size > MIB ? MIB : size; }

double read_meter(void) {
  struct timespec now;
  CHECK_EQ(clock_gettime(CLOCK_MONOTONIC, &now), 0);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int ascending(const void* left, const void* right) {
  const double first = *(const double*)left, second = *(const double*)right;
  return (first > second) - (first < second);
}

struct cost median_cost(struct cost (*run)(size_t size), size_t size) {
  if (is_simulated) return run(size);
  double amounts[RUNS];
  for (int i = 0; i < RUNS; i++) {
    const struct cost cost = run(size);
    if (cost.error != 0) return cost;
    amounts[i] = cost.amount;
  }
  qsort(amounts, RUNS, sizeof *amounts, ascending);
  return (struct cost){0, amounts[RUNS / 2]};
}

static struct cost run_batch(size_t size) {
  const double start = read_meter();
  const int error = batch_operation(size, batch_length);
  return (struct cost){error, read_meter() - start};
}

struct cost steady_cost(operation* operate, size_t size) {
  batch_operation = operate;
  batch_length = 2;
  struct cost cost = run_batch(size);
  while (cost.error == 0 && !is_simulated) {
    cost = run_batch(size);
    if (cost.amount >= SHORTEST_BATCH_SECONDS) break;
    batch_length *= 2;
  }
  if (cost.error == 0) cost = median_cost(run_batch, size);
  cost.amount /= (double)batch_length;
  return cost;
}

void print_table_head(const char* title, const size_t* sizes, size_t count) {
  static const char* const units[] = {"B", "KiB", "MiB", "GiB"};
  printf("\n| %s |", title);
  for (size_t i = 0; i < count; i++) {
    size_t size = sizes[i], unit = 0;
    for (; size >= KIB && unit + 1 < COUNT(units); unit++) size /= KIB;
    printf(" %zu %s |", size, units[unit]);
  }
  printf("\n|---|");
  for (size_t i = 0; i < count; i++) printf("---:|");
  putchar('\n');
}

void print_cell(const char* text) { printf(" %s |", text); }

void print_cost(struct cost cost) {
  if (cost.error == NOT_SUPPORTED) {
    print_cell("missing");
  } else if (cost.error == OUT_OF_MEMORY) {
    print_cell("no room");
  } else if (cost.error != 0) {
    printf(" error %d |", cost.error);
  } else if (is_simulated) {
    print_cell("ran");
  } else if (cost.amount < 1e-6) {
    printf(" %.1f ns |", cost.amount * 1e9);
  } else if (cost.amount < 1e-3) {
    printf(" %.1f us |", cost.amount * 1e6);
  } else {
    printf(" %.1f ms |", cost.amount * 1e3);
  }
}

void print_bandwidth(struct cost cost, size_t size) {
  if (cost.error != 0 || is_simulated) {
    print_cost(cost);
  } else {
    printf(" %.1f GB/s |", (double)size / cost.amount / 1e9);
  }
}
