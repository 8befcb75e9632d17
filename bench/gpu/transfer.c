// The bandwidth of `map`, by the kind of host memory.
#include "testsuite/support/allocators.h"

#include <sys/mman.h>

#include "bench/gpu/driver.h"
#include "bench/gpu/meter.h"
#include "bench/gpu/tables.h"
#include "testsuite/support/cuda_driver.h"

enum memory { PAGEABLE, LOCKED, DRIVER_PINNED };

// The first fits the usual `ulimit -l`.
static const size_t sizes[] = {4 * MIB, 128 * MIB};

static char* buffer;

// NOLINTBEGIN(misc-unused-parameters): the linter does not read the directives.

// The buffer stays present, so `always` copies it without allocating on the device.
static int map_to_device(size_t size, size_t times) {
  for (size_t i = 0; i < times; i++) {
#pragma omp target data map(always, to : buffer [0:size])
    {}
  }
  return 0;
}

static int map_from_device(size_t size, size_t times) {
  for (size_t i = 0; i < times; i++) {
#pragma omp target data map(always, from : buffer [0:size])
    {}
  }
  return 0;
}

// NOLINTEND(misc-unused-parameters)

static struct cost cost_of(operation* map, size_t size) {
  struct cost cost;
  filled(buffer, size, 1);
#pragma omp target data map(to : buffer [0:size])
  {
    cost = steady_cost(map, size);
    // Were the host standing in for the device, nothing would have been copied.
    filled(buffer, size, 2);
    map_from_device(size, 1);
    CHECK(holds(buffer, size, 1));
  }
  return cost;
}

static void print_figure(enum memory memory, operation* map, size_t size) {
  if (memory == DRIVER_PINNED) {
    buffer = omp_alloc(size, ompx_pinned_mem_alloc);
    CHECK(cuda_has_pinned(buffer, size));
    print_bandwidth(cost_of(map, size), size);
    omp_free(buffer, ompx_pinned_mem_alloc);
    return;
  }
  buffer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(buffer != MAP_FAILED);
  if (memory == LOCKED && mlock(buffer, size) != 0) {
    print_cell("over `ulimit -l`");
  } else {
    print_bandwidth(cost_of(map, size), size);
  }
  CHECK_EQ(munmap(buffer, size), 0);
}

static void print_row(const char* title, enum memory memory, operation* map) {
  printf("| %s, %s the device |", title, map == map_to_device ? "to" : "from");
  for (size_t i = 0; i < COUNT(sizes); i++) {
    if (omp_get_num_devices() == 0) {
      print_cell("missing");
    } else {
      print_figure(memory, map, size_to_run(sizes[i]));
    }
  }
  putchar('\n');
}

void print_transfer_table(void) {
  print_table_head("`map`", sizes, COUNT(sizes));
  operation* const directions[] = {map_to_device, map_from_device};
  for (size_t i = 0; i < COUNT(directions); i++) {
    print_row("Pageable", PAGEABLE, directions[i]);
    print_row("Locked by `mlock`", LOCKED, directions[i]);
    print_row("Pinned by ompmem through the driver", DRIVER_PINNED, directions[i]);
  }
}
