// On an AMD GPU: the cost of one block, and the bandwidth of copies.
#include "testsuite/ompmem.pools/support/calls.h"

#include "bench/gpu/meter.h"
#include "bench/gpu/tables.h"
#include "testsuite/support/hsa_runtime.h"

static const size_t block_sizes[] = {64, 4 * KIB, 64 * KIB, MIB, 64 * MIB};
static const size_t copy_sizes[] = {4 * MIB, 128 * MIB};

// What the operations below work on.
static ompmem_pool pool;
static uint64_t host_pool;
static void *from, *to;

static int use_ompmem(size_t size, size_t times) {
  for (size_t i = 0; i < times; i++) CHECK_OK(ompmem_pool_free(pool, take(pool, size)));
  return 0;
}

static int use_runtime(size_t size, size_t times) {
  int (*allocate)(uint64_t, size_t, uint32_t, void**) =
      HSA_FUNCTION(int, hsa_amd_memory_pool_allocate, (uint64_t, size_t, uint32_t, void**));
  int (*release)(void*) = HSA_FUNCTION(int, hsa_amd_memory_pool_free, (void*));
  int error = 0;
  for (size_t i = 0; i < times && error == 0; i++) {
    void* block = NULL;
    error = allocate(host_pool, size, 0, &block);
    if (error == 0) error = release(block);
  }
  return error;
}

static int copy(size_t size, size_t times) {
  for (size_t i = 0; i < times; i++) CHECK_OK(ompmem_copy(to, from, size));
  return 0;
}

static void print_allocation_row(const char* title, operation* operate, ompmem_kind kind) {
  pool = pool_of(kind);
  printf("| %s |", title);
  for (size_t i = 0; i < COUNT(block_sizes); i++) print_cost(steady_cost(operate, block_sizes[i]));
  putchar('\n');
}

static void print_copy_row(const char* title, ompmem_kind source, ompmem_kind destination) {
  printf("| %s |", title);
  for (size_t i = 0; i < COUNT(copy_sizes); i++) {
    const size_t size = size_to_run(copy_sizes[i]);
    from = take(pool_of(source), size);
    to = take(pool_of(destination), size);
    filled(source == OMPMEM_KIND_DEVICE ? to : from, size, 1);
    print_bandwidth(steady_cost(copy, size), size);
    CHECK_OK(ompmem_free(from));
    CHECK_OK(ompmem_free(to));
  }
  putchar('\n');
}

void print_hsa_tables(void) {
  CHECK(hsa_gpu_count() > 0);
  host_pool = hsa_pool_of(-1, HSA_FINE_GRAINED_POOL);
  print_table_head("Allocate and free one block, warm", block_sizes, COUNT(block_sizes));
  print_allocation_row("Pinned: ompmem", use_ompmem, OMPMEM_KIND_PINNED);
  print_allocation_row("Pinned: `hsa_amd_memory_pool_allocate`", use_runtime, OMPMEM_KIND_PINNED);
  print_allocation_row("USM: ompmem", use_ompmem, OMPMEM_KIND_USM);
  print_table_head("`ompmem_copy`", copy_sizes, COUNT(copy_sizes));
  print_copy_row("Pageable, to the device", OMPMEM_KIND_PAGEABLE, OMPMEM_KIND_DEVICE);
  print_copy_row("Pinned, to the device", OMPMEM_KIND_PINNED, OMPMEM_KIND_DEVICE);
  print_copy_row("Pageable, from the device", OMPMEM_KIND_DEVICE, OMPMEM_KIND_PAGEABLE);
  print_copy_row("Pinned, from the device", OMPMEM_KIND_DEVICE, OMPMEM_KIND_PINNED);
}
