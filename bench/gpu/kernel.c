// The time of a kernel that adds one to each word of a buffer, by the kind of memory.
#include "testsuite/support/allocators.h"

#include <ompmem.h>

#include "bench/gpu/driver.h"
#include "bench/gpu/meter.h"
#include "bench/gpu/tables.h"
#include "testsuite/support/cuda_driver.h"

// Whether the regions are compiled for the GPU. If not, libgomp would run them on the host.
#ifndef HAS_KERNELS
#define HAS_KERNELS 0
#endif

enum memory { ON_DEVICE_ONLY, PINNED_ON_HOST, MANAGED };

static const size_t sizes[] = {4 * MIB, 128 * MIB};

static uint32_t* words;
static uint32_t passes;

static void add_one(size_t size) {
  uint32_t* on_device = words;
  const size_t count = size / sizeof *words;
#pragma omp target teams distribute parallel for simd is_device_ptr(on_device)
  for (size_t i = 0; i < count; i++) on_device[i]++;
  passes++;
}

static int run_kernels(size_t size, size_t times) {
  for (size_t i = 0; i < times; i++) add_one(size);
  return 0;
}

static struct cost warm(size_t size) { return steady_cost(run_kernels, size); }

// The host's writes bring the pages home, and are not timed.
static struct cost from_the_host(size_t size, bool prefetch) {
  filled(words, size, 0);
  passes = 0;
  const double start = read_meter();
  if (prefetch) CHECK_EQ(ompmem_prefetch(words, size, 0), OMPMEM_SUCCESS);
  add_one(size);
  return (struct cost){0, read_meter() - start};
}

static struct cost fault_once(size_t size) { return from_the_host(size, false); }
static struct cost prefetch_once(size_t size) { return from_the_host(size, true); }
static struct cost faulting(size_t size) { return median_cost(fault_once, size); }
static struct cost prefetched(size_t size) { return median_cost(prefetch_once, size); }

static struct cost cost_of(enum memory memory, struct cost (*measure)(size_t), size_t size) {
  if (!HAS_KERNELS || omp_get_num_devices() == 0) return (struct cost){NOT_SUPPORTED, 0};
  if (!device_has_room(size)) return (struct cost){OUT_OF_MEMORY, 0};
  words = memory == ON_DEVICE_ONLY   ? omp_target_alloc(size, 0)
          : memory == PINNED_ON_HOST ? omp_alloc(size, ompx_pinned_mem_alloc)
                                     : omp_alloc(size, ompx_unified_shared_mem_alloc);
  CHECK(words != NULL);
  struct cost cost = {NOT_SUPPORTED, 0};
  if (memory != MANAGED || cuda_has_managed(words, size)) {
    uint32_t *last = words + size / sizeof *words - 1, value = passes = 0;
    CHECK_EQ(ompmem_copy(last, &value, sizeof value), OMPMEM_SUCCESS);
    cost = measure(size);
    CHECK_EQ(ompmem_copy(&value, last, sizeof value), OMPMEM_SUCCESS);
    CHECK_EQ(value, passes);
  }
  if (memory == ON_DEVICE_ONLY) {
    omp_target_free(words, 0);
  } else {
    omp_free(words, omp_null_allocator);
  }
  return cost;
}

static void print_row(const char* title, enum memory memory, struct cost (*measure)(size_t)) {
  printf("| %s |", title);
  for (size_t i = 0; i < COUNT(sizes); i++) {
    const size_t size = size_to_run(sizes[i]);
    print_bandwidth(cost_of(memory, measure, size), size);
  }
  putchar('\n');
}

void print_kernel_table(void) {
  print_table_head("A `target` region that updates a buffer", sizes, COUNT(sizes));
  print_row("Device memory", ON_DEVICE_ONLY, warm);
  print_row("Pinned memory, in place", PINNED_ON_HOST, warm);
  print_row("Managed memory, already on the device", MANAGED, warm);
  print_row("Managed memory from the host, by page faults", MANAGED, faulting);
  print_row("Managed memory from the host, with a prefetch", MANAGED, prefetched);
}
