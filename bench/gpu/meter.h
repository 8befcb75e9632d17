// Measures and prints table cells. A simulated driver's time is never printed.
#ifndef OMPMEM_BENCH_GPU_METER_H
#define OMPMEM_BENCH_GPU_METER_H

#include <stdbool.h>
#include <stddef.h>

// Does something that many times with a block of that size. Returns 0 or the driver's error.
typedef int operation(size_t size, size_t times);

struct cost {
  int error;
  double amount;  // Seconds.
};

extern bool is_simulated;

// Where nothing is timed, a small buffer exercises the same code.
size_t size_to_run(size_t size);

// The difference between two readings is the amount of a cost.
double read_meter(void);

// Of several runs, or the first error. A simulated driver gets one run.
struct cost median_cost(struct cost (*run)(size_t size), size_t size);

// Of doing it once, when warm.
struct cost steady_cost(operation* operate, size_t size);

void print_table_head(const char* title, const size_t* sizes, size_t count);
void print_cell(const char* text);
void print_cost(struct cost cost);
void print_bandwidth(struct cost cost, size_t size);

#endif
