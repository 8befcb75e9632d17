// Under `requires unified_shared_memory` a region follows pointers to any of the program's memory.
// GCC 12 does not record the directive, so there what the region does not name needs the setting.
// test-flags: -foffload-memory=unified
// test-links: linked
// test-needs: nvptx
// test-backends: cuda-*
// test-prepare: module library.so array-library.c
// test-prepare: module offloads.so array-library.c -fopenmp
// test-run: OMPMEM_SIM_DEVICES=4 OMP_DEFAULT_DEVICE=3 shares
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_CUDA_OLD_PAGES=1 shares
// test-run: OMPMEM_SIM_CUDA_OLD_PAGES=1 OMPMEM_REQUIRES_USM=1 shares
// test-run: OMPMEM_SIM_CUDA_EXCLUSIVE_PAGES=1 OMPMEM_REQUIRES_USM=1 shares
// test-run: OMPMEM_USM_LIBRARIES=libnothing,library named
// test-stderr: 1 ^ompmem: OMPMEM_USM_LIBRARIES names "libnothing", but no such library
// test-run: foreign
// test-backends: cuda-sim
// test-stderr: 1 ^ompmem: the target region at .*linked\+0x.* runs on the host, since it is handed .*a library's malloc; .*OMPMEM_USM_LIBRARIES
// test-stderr: 1 ^ompmem: the target region at .* runs on the host, since it is handed .*a mapping of /.*/library.so
// test-run: OMPMEM_REQUIRES_USM=1 OMP_TARGET_OFFLOAD=mandatory foreign
// test-backends: cuda-sim
// test-status: 1
// test-stderr: 1 ^ompmem: the target region at .*linked\+0x[0-9a-f]+\)? is handed .*a library's malloc
// test-run: OMPMEM_REQUIRES_USM=1 OMPMEM_PINNED_LIMIT=4K limited
// test-backends: cuda-sim
// test-stderr: 1 ^ompmem: a region may fault on a stored pointer .*OMPMEM_PINNED_LIMIT
// test-stderr: 1 ^ompmem: the target region at .* runs on the host, since it needs the stack or static data.*OMPMEM_PINNED_LIMIT
// test-run: OMPMEM_SIM_ATTRIBUTE=0:88=1 hardware
// test-backends: cuda-sim
#pragma omp requires unified_shared_memory

#include "testsuite/ompmem.modes/support/arrays.h"
#include "testsuite/ompmem.modes/support/settling.h"
#include "testsuite/support/process.h"

#include <fcntl.h>

static int zeroed[1000];
static int initialised[1000] = {1};
static const int constant[1000] = {7};

static bool is_required(void) { return __GNUC__ > 12 || getenv("OMPMEM_REQUIRES_USM") != NULL; }

static uint64_t launches(void) { return on_simulator() ? sim()->launch_count() : 0; }

// A simulated kernel can follow any pointer, so the driver is asked too.
static void check_ran_with(const int* pointer, uint64_t launches_before) {
  if (!on_simulator()) return;
  CHECK_EQ(launches(), launches_before + 1);
  const struct sim_allocation found = sim()->query(pointer);
  CHECK(found.kind != SIM_PAGEABLE && (found.accessible >> omp_get_default_device() & 1));
}

__attribute__((noinline)) static int read_through(const int* pointer) {
  int value = 0;
#pragma omp target map(from : value)
  value = *pointer;
  return value;
}

__attribute__((noinline)) static void check_named(int* pointer) {
  const uint64_t before = launches();
#pragma omp target
  *pointer = 42;
  check_ran_with(pointer, before);
  CHECK_EQ(read_through(pointer), 42);
}

__attribute__((noinline)) static void check_stored(int* pointer) {
  if (!is_required()) return;
  int** holder = malloc(sizeof *holder);
  *(*holder = pointer) = 1;
  const uint64_t before = launches();
#pragma omp target
  ++**holder;
  check_ran_with(pointer, before);
  CHECK_EQ(*pointer, 2);
  free(holder);
}

static void check_both(int* pointer) {
  check_stored(pointer);
  check_named(pointer);
  CHECK_EQ(*pointer, 42);
}

// Each frame is below what was shared before, and its map crosses that edge.
__attribute__((noinline)) static void* check_stack(void* depth) {
  int local[50000];
  check_both(local);
#pragma omp target data map(local)
  local[1] = 0;
  if (depth != NULL) check_stack((char*)depth - 1);
  check_both(local + COUNT(local) - 1);
  return NULL;
}

static void* check_others_variable(void* variable) { return check_both(variable), NULL; }

static void leave_at_once(void) { _exit(initialised[0] != 42); }

// Neighbours of mapped data are not mapped, and an implicit map loses no write.
static void check_neighbours(void) {
  int row[8] = {0};
  int *first = row, *next = row + 1;
#pragma omp target map(first[:1])
  *first = (*next = 2) - 1;
  CHECK(row[0] == 1 && row[1] == 2);
#pragma omp target data map(first[:1])
  check_named(next);
  if (!is_required()) return;
  int** holder = malloc(sizeof *holder);
  *holder = row;
#pragma omp target
  row[4] = (*holder)[5] = 9;
  CHECK(row[4] == 9 && row[5] == 9);
#pragma omp target map(to : row)
  row[6] = 8;
  CHECK_EQ(row[6], 8);
  free(holder);
}

static void check_unloading(void) {
  for (int round = 0; round < 2; round++) {
    void* module = open_library("./offloads.so", RTLD_NOW);
    int* table = FUNCTION_IN(module, library_static)();
    FUNCTION_IN(module, library_count)();
    CHECK_EQ(table[0], 1);
    check_both(table);
    CHECK_EQ(dlclose(module), 0);
    CHECK(is_unpinned(table));
  }
}

static void check_shares(void) {
  const int device = omp_get_default_device();
  int local = 0;
  run_in_thread(check_others_variable, &local);
  for (int round = 0; round < 2; round++) {
    int* block = malloc(sizeof *block);
    check_both(block);
    free(block);
    check_both(zeroed + 500);
    check_both(initialised);
    check_stack((void*)3);
    const size_t pinned = on_simulator() ? pinned_bytes() : 0;
    run_in_thread(check_stack, (void*)3);
    CHECK(pinned_total_is(pinned));
    run_in_child(leave_at_once);
  }
  const uint64_t before = launches();
  CHECK_EQ(read_through(constant), 7);
  check_ran_with(constant, before);

  int* on_device = omp_target_alloc(sizeof(int), device);
  check_named(on_device);
  check_stored(on_device);
  omp_target_free(on_device, device);

  check_neighbours();
  check_unloading();

  // A pointer to what is mapped leads to the same place.
  int mapped[4] = {0};
  int* second = mapped + 1;
#pragma omp target map(mapped)
  mapped[0] = *second = 3;
  CHECK(mapped[0] == 3 && mapped[1] == 3);
#pragma omp target data use_device_ptr(second)
  CHECK(second == mapped + 1);
  if (on_simulator()) check_only_open_device_is(device);
}

static int* from_library(void) {
  return FUNCTION_IN(open_library("./library.so", RTLD_NOW), library_allocate)(sizeof(int));
}

static void check_foreign(void) {
  int* block = from_library();
  *block = 5;
  // Data that was mapped once is no reason to stop.
#pragma omp target data map(zeroed)
  CHECK(omp_target_is_present(zeroed, 0));
  for (int round = 0; round < 2; round++) CHECK_EQ(read_through(block), 5);
  const char* file = mmap(NULL, 4, PROT_READ, MAP_PRIVATE, open("library.so", O_RDONLY), 0);
  char letter = 0;
#pragma omp target map(from : letter)
  letter = file[1];
  CHECK_EQ(letter, 'E');
  CHECK_EQ(launches(), 0);
}

int main(int argc, char** argv) {
  const char* const wanted = argument(argc, argv, 1);
  if (equals(wanted, "shares")) {
    check_shares();
  } else if (equals(wanted, "named")) {
    check_both(from_library());
  } else if (equals(wanted, "foreign")) {
    check_foreign();
  } else {
    int* block = from_library();
    *block = 5;
    CHECK_EQ(read_through(initialised), 1);
    CHECK_EQ(read_through(block), 5);
    CHECK_EQ(launches(), equals(wanted, "hardware") ? 2 : 0);
    if (equals(wanted, "hardware")) CHECK_EQ(sim()->call_count("cuMemHostRegister"), 0);
  }
  return 0;
}
