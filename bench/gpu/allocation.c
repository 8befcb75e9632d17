// The cost of allocating and freeing one block, which is never touched.
#include "testsuite/support/allocators.h"

#include "bench/gpu/driver.h"
#include "bench/gpu/meter.h"
#include "bench/gpu/tables.h"
#include "testsuite/support/cuda_driver.h"

enum memory { PINNED_MEMORY, MANAGED_MEMORY, DEVICE_MEMORY };

static const char* const memory_names[] = {"Pinned", "Managed", "Device"};
static const size_t sizes[] = {64, 4 * KIB, 64 * KIB, MIB, 64 * MIB};

// What the operations below work on.
static enum memory memory;
static cuda_handle pool, stream;

static int use_ompmem(size_t size, size_t times) {
  const omp_allocator_handle_t allocator =
      memory == PINNED_MEMORY ? ompx_pinned_mem_alloc : ompx_unified_shared_mem_alloc;
  for (size_t i = 0; i < times; i++) {
    void* block = omp_alloc(size, allocator);
    CHECK(address_of(block) != 0);
    omp_free(block, allocator);
  }
  return 0;
}

// A fallback to ordinary memory would make for a good figure and a false one.
static void check_ompmem(size_t size) {
  const bool pinned = memory == PINNED_MEMORY;
  void* block = omp_alloc(size, pinned ? ompx_pinned_mem_alloc : ompx_unified_shared_mem_alloc);
  CHECK(pinned ? cuda_has_pinned(block, size) : cuda_has_managed(block, size));
  omp_free(block, omp_null_allocator);
}

static int call_driver_once(size_t size) {
  if (memory == PINNED_MEMORY) {
    void* block = NULL;
    const int error = cuda.cuMemHostAlloc(&block, size, ALLOC_PORTABLE | ALLOC_MAPPED);
    return error != 0 ? error : cuda.cuMemFreeHost(block);
  }
  device_pointer block = 0;
  const int error = memory == MANAGED_MEMORY ? cuda.cuMemAllocManaged(&block, size, ATTACH_GLOBAL)
                                             : cuda.cuMemAlloc(&block, size);
  return error != 0 ? error : cuda.cuMemFree(block);
}

static int use_driver(size_t size, size_t times) {
  int error = 0;
  for (size_t i = 0; i < times && error == 0; i++) error = call_driver_once(size);
  return error;
}

static int use_pool(size_t size, size_t times, bool wait) {
  int error = 0;
  for (size_t i = 0; i < times && error == 0; i++) {
    device_pointer block = 0;
    error = cuda.cuMemAllocFromPoolAsync(&block, size, pool, stream);
    if (error == 0 && wait) error = cuda.cuStreamSynchronize(stream);
    if (error == 0) error = cuda.cuMemFreeAsync(block, stream);
  }
  return error != 0 ? error : cuda.cuStreamSynchronize(stream);
}

static int use_pool_in_stream(size_t size, size_t times) { return use_pool(size, times, false); }

// The host may touch a block only after this wait, whereas ompmem's is ready at once.
static int use_pool_and_wait(size_t size, size_t times) { return use_pool(size, times, true); }

// A driver rejects a kind of pool that is newer than itself as an invalid value.
static int create_pool(int allocation_type, int location_type) {
  const struct pool_properties properties = {.allocation_type = allocation_type,
                                             .location = {location_type, 0}};
  const int error = cuda.cuMemPoolCreate(&pool, &properties);
  if (error != 0) pool = NULL;
  return error == INVALID_VALUE ? NOT_SUPPORTED : error;
}

// Unlike other pinned memory, a host pool's is hidden from the GPU by default.
static int create_host_pool(void) {
  int error = create_pool(POOL_PINNED, ON_HOST);
  if (error == NOT_SUPPORTED) error = create_pool(POOL_PINNED, ON_NUMA_NODE);
  const struct pool_access access = {{ON_DEVICE, 0}, READ_AND_WRITE};
  return error != 0 ? error : cuda.cuMemPoolSetAccess(pool, &access, 1);
}

static int open_pool(void) {
  if (cuda.cuMemPoolCreate == NULL) return NOT_SUPPORTED;
  const int error = memory == PINNED_MEMORY    ? create_host_pool()
                    : memory == MANAGED_MEMORY ? create_pool(POOL_MANAGED, ANYWHERE)
                                               : create_pool(POOL_PINNED, ON_DEVICE);
  // By default a pool gives its memory back at every wait, which would flatter ompmem.
  uint64_t never = UINT64_MAX;
  return error != 0 ? error : cuda.cuMemPoolSetAttribute(pool, RELEASE_THRESHOLD, &never);
}

static struct cost cost_of(operation* operate, size_t size) {
  if (memory != PINNED_MEMORY && !device_has_room(size)) return (struct cost){OUT_OF_MEMORY, 0};
  if (operate == use_ompmem) check_ompmem(size);
  return steady_cost(operate, size);
}

static void print_row(const char* contender, operation* operate, int setup_error) {
  printf("| %s: %s |", memory_names[memory], contender);
  for (size_t i = 0; i < COUNT(sizes); i++) {
    print_cost(setup_error != 0 ? (struct cost){setup_error, 0} : cost_of(operate, sizes[i]));
  }
  putchar('\n');
}

static void print_rows(enum memory kind, const char* driver_call) {
  memory = kind;
  if (memory != DEVICE_MEMORY) print_row("ompmem", use_ompmem, 0);
  print_row(driver_call, use_driver, 0);
  const int error = open_pool();
  print_row("CUDA pool, in stream order", use_pool_in_stream, error);
  print_row("CUDA pool, waiting for the block", use_pool_and_wait, error);
  if (pool != NULL) CHECK_EQ(cuda.cuMemPoolDestroy(pool), 0);
  pool = NULL;
}

void print_allocation_table(void) {
  CHECK_EQ(cuda.cuStreamCreate(&stream, NON_BLOCKING), 0);
  print_table_head("Allocate and free one block, warm", sizes, COUNT(sizes));
  print_rows(PINNED_MEMORY, "`cuMemHostAlloc`");
  print_rows(MANAGED_MEMORY, "`cuMemAllocManaged`");
  print_rows(DEVICE_MEMORY, "`cuMemAlloc`");
  CHECK_EQ(cuda.cuStreamDestroy(stream), 0);
}
