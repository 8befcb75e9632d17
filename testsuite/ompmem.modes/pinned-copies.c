// The first sizeable copy pins an array, whoever allocated it, and only one GPU is opened.
// test-flags: -foffload-memory=pinned
// test-links: linked
// test-needs: nvptx
// test-backends: cuda-*
// test-prepare: module library.so array-library.c
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_SIM_CUDA_OLD_PAGES=1 arrays
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_SIM_CUDA_EXCLUSIVE_PAGES=1 arrays
// test-run: OMPMEM_SIM_DEVICES=4 threads
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_SIM_CUDA_OLD_PAGES=1 regions
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=4 sparse
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=4 short-lived
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_PIN_THRESHOLD=1M threshold
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_PINNED_LIMIT=3M limit
// test-backends: cuda-sim
// test-stderr: 1 ^ompmem: a copy stays pageable: .*OMPMEM_PINNED_LIMIT
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_SIM_FAIL=cuMemHostRegister:304 refused
// test-backends: cuda-sim
#include "testsuite/ompmem.modes/support/arrays.h"
#include "testsuite/ompmem.modes/support/settling.h"
#include "testsuite/support/process.h"

#include <ompmem.h>

static void* library;
#define LIBRARY(function) FUNCTION_IN(library, function)

static char table[MIB];
static char huge_table[256 * MIB];

// Blocks that share pages, and one with a pin of the program's that ends.
static void check_neighbours(void) {
  char* blocks[3];
  for (size_t i = 0; i < COUNT(blocks); i++) blocks[i] = LIBRARY(library_allocate)(100000);
  CHECK_EQ(ompmem_pin(blocks[2], 50000, NULL), OMPMEM_SUCCESS);
  for (size_t i = 0; i < COUNT(blocks); i++) round_trip(blocks[i], 100000);
  CHECK_EQ(ompmem_unpin(blocks[2], 50000), OMPMEM_SUCCESS);
  for (size_t i = 0; i < COUNT(blocks); i++) round_trip(blocks[i], 100000);
}

static void check_arrays(void) {
  void* const own[] = {malloc(MIB), calloc(MIB, 1), aligned_alloc(4096, MIB),
                       realloc(malloc(100), MIB)};
  char* const foreign = LIBRARY(library_allocate)(MIB);
  const int device = omp_get_num_devices() - 1;
  if (on_simulator()) CHECK_EQ(pinned_bytes(), 0);
  omp_set_default_device(device);
  for (size_t i = 0; i < COUNT(own); i++) CHECK(travels_pinned(own[i], MIB));
  CHECK(travels_pinned(foreign, MIB));
  CHECK(travels_pinned(foreign + 1000, 100 * KIB));
  CHECK(travels_pinned(LIBRARY(library_allocate)(MIB), MIB));
  CHECK(travels_pinned(table, sizeof table));
  check_neighbours();
  for (size_t i = 0; i < COUNT(own); i++) free(own[i]);
  if (on_simulator()) check_only_open_device_is(device);
}

static void* churn(void* seed) {
  unsigned state = (unsigned)(uintptr_t)seed;
  for (int round = 0; round < 40; round++) {
    const size_t size = (64 + rand_r(&state) % 4 * 33) * KIB;
    void* block = LIBRARY(library_allocate)(size);
    round_trip(block, size);
    round_trip(table + (uintptr_t)seed * 200 * KIB, size);
    if (round % 3 == 0) round_trip(block = LIBRARY(library_resize)(block, 2 * size), 2 * size);
    free(block);
  }
  return NULL;
}

static void check_threads(void) {
  pthread_t threads[4];
  for (uintptr_t i = 0; i < COUNT(threads); i++) threads[i] = start_thread(churn, (void*)i);
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
}

static void check_region_pins(char* array) {
  CHECK(!travels_pinned(array, MIB));
  const uint64_t before = copied_as(SIM_PINNED);
#pragma omp target data map(array[:MIB])
  {
#pragma omp target data map(array[:MIB / 2])
    {
#pragma omp target update from(array[:MIB / 2])
    }
#pragma omp target update to(array[:MIB])
  }
  CHECK_EQ(copied_as(SIM_PINNED) - before, 3 * MIB + MIB / 2);
  CHECK_EQ(pinned_bytes(), 0);
}

static void check_regions(void) {
  char on_stack[MIB];
  check_region_pins(on_stack);
  char* mapped = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  check_region_pins(mapped);
  CHECK(mmap(mapped, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
        mapped);
  check_region_pins(mapped);
}

static void check_sparse(void) {
  char* block = malloc(256 * MIB);
  CHECK(!travels_pinned(block + 100 * MIB, MIB));
  CHECK(travels_pinned(huge_table + 100 * MIB, MIB));
  CHECK_LE(pinned_bytes(), MIB);
  // It crosses the edge of that pin.
  round_trip(huge_table + 100 * MIB - 10, 1000);
  round_trip(huge_table + 99 * MIB, 3 * MIB);
  // An array that is sized for the largest case, and used to a growing length.
  sim()->reset_counts();
  for (size_t size = LARGE; size < 8 * LARGE; size += 5000) CHECK(travels_pinned(huge_table, size));
  CHECK_LE(sim()->call_count("cuMemHostRegister"), 8);
  free(block);
}

// One size again and again is pinned once. Ever new sizes soon stop being pinned.
static void check_short_lived(void) {
  for (size_t round = 0; round < 100; round++) {
    void* block = LIBRARY(library_allocate)(LARGE);
    CHECK(travels_pinned(block, LARGE));
    free(block);
  }
  CHECK_EQ(sim()->call_count("cuMemHostRegister"), 1);
  for (size_t round = 1; round <= 400; round++) {
    void* block = LIBRARY(library_allocate)(LARGE + 16 * round);
    round_trip(block, LARGE + 16 * round);
    free(block);
  }
  CHECK_LE(sim()->call_count("cuMemHostRegister"), 100);
  CHECK_LE(pinned_bytes(), 3 * LARGE);
}

static void check_threshold(void) {
  void* const small = malloc(MIB - 1);
  void* const large = filled(malloc(MIB), MIB, 0);
  CHECK(!travels_pinned(small, MIB - 1));
  CHECK(!travels_pinned(large, MIB - 1));
  CHECK_EQ(pinned_bytes(), 0);
  CHECK(travels_pinned(large, MIB));
  free(small);
  free(large);
}

static void check_limit(void) {
  void* const first = malloc(2 * MIB);
  void* const second = malloc(2 * MIB + KIB);
  CHECK(travels_pinned(first, 2 * MIB));
  CHECK(!travels_pinned(second, 2 * MIB));
  CHECK_LE(pinned_bytes(), 3 * MIB);
  free(first);
  round_trip(second, 2 * MIB);
  CHECK(travels_pinned(second, 2 * MIB));
  CHECK_LE(pinned_bytes(), 3 * MIB);
  free(second);
}

static void check_refused(void) {
  for (int round = 0; round < 100; round++) CHECK(!travels_pinned(table, sizeof table));
  CHECK_LE(sim()->call_count("cuMemHostRegister"), 10);
}

int main(int argc, char** argv) {
  library = open_library("./library.so", RTLD_NOW);
  const struct {
    const char* name;
    void (*check)(void);
  } cases[] = {{"arrays", check_arrays},   {"threads", check_threads},
               {"regions", check_regions}, {"short-lived", check_short_lived},
               {"sparse", check_sparse},   {"threshold", check_threshold},
               {"limit", check_limit},     {"refused", check_refused}};
  for (size_t i = 0; i < COUNT(cases); i++)
    if (equals(argument(argc, argv, 1), cases[i].name)) return cases[i].check(), 0;
  FAIL("no such case");
}
