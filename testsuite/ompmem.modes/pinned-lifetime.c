// No pin outlives its pages, under a driver that would go on copying the old ones.
// test-flags: -foffload-memory=pinned
// test-links: linked
// test-needs: nvptx
// test-backends: cuda-*
// test-prepare: module library.so array-library.c
// test-prepare: module offloads.so array-library.c -fopenmp
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_SIM_CUDA_OLD_PAGES=1
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_SIM_CUDA_OLD_PAGES=1 OMPMEM_KEEP=0
#include "testsuite/ompmem.modes/support/arrays.h"
#include "testsuite/support/process.h"

#include <malloc.h>

static void* library;
#define LIBRARY(function) FUNCTION_IN(library, function)

static char table[MIB];
static void* inherited;

static void check_free(void) {
  for (size_t round = 0; round < 4; round++) {
    const size_t size = MIB + round % 2 * 100;
    void* block = LIBRARY(library_allocate)(size);
    for (int trip = 0; trip < 2; trip++) CHECK(travels_pinned(block, size));
    (round < 2 ? free : LIBRARY(library_free))(block);
  }
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK(pinned_total_is(0));
}

static void check_realloc(void) {
  size_t size = MIB;
  void* block = LIBRARY(library_allocate)(size);
  const size_t sizes[] = {3 * MIB, MIB / 2, 100, MIB};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    for (int trip = 0; trip < 2; trip++) CHECK_EQ(travels_pinned(block, size), size >= LARGE);
    block = LIBRARY(library_resize)(filled(block, size, 7), sizes[i]);
    CHECK(holds(block, size < sizes[i] ? size : sizes[i], 7));
    size = sizes[i];
  }
  CHECK(travels_pinned(block, size));
  CHECK(LIBRARY(library_resize)(block, SIZE_MAX / 2) == NULL);
  CHECK(travels_pinned(block, size));
  CHECK(LIBRARY(library_resize)(block, 0) == NULL);
}

static void check_calloc_after_free(void) {
  void* block = LIBRARY(library_allocate)(MIB);
  round_trip(block, MIB);
  free(block);
  CHECK(holds(block = LIBRARY(library_zeroes)(MIB), MIB, 0));
  free(block);
}

// As a foreign function interface does it.
static void check_unseen_free(void) {
  void (*const their_free)(void*) = FUNCTION_IN(open_library("libc.so.6", RTLD_NOW), free);
  for (size_t round = 0; round < 3; round++) {
    void* block = LIBRARY(library_allocate)(2 * MIB);
    round_trip(block, 100);
    CHECK(travels_pinned(block, 2 * MIB) && travels_pinned(block, 2 * MIB));
    (round < 2 ? their_free : free)(block);
  }
}

static void check_munmap(void) {
  void* array = NULL;
  for (int round = 0; round < 2; round++) {
    array = mmap(array, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    round_trip(array, MIB);
    CHECK_EQ(munmap(array, MIB), 0);
  }
}

static void check_dlclose(const char* name, bool offloads) {
  for (int round = 0; round < 2; round++) {
    void* module = open_library(name, RTLD_NOW);
    int* array = FUNCTION_IN(module, library_static)();
    CHECK_EQ(array[0], 0);
    if (offloads) FUNCTION_IN(module, library_count)();
    CHECK_EQ(array[0], offloads);
    CHECK_EQ(travels_pinned(array, MIB), offloads);
    CHECK_EQ(dlclose(module), 0);
    CHECK(is_unpinned(array));
  }
}

static void use_in_child(void) {
  CHECK(holds(inherited, MIB, 5) && holds(table, MIB, 6));
  free(LIBRARY(library_resize)(inherited, 2 * MIB));
  _exit(0);  // libgomp's exit would call the driver.
}

static void check_fork(void) {
  inherited = LIBRARY(library_allocate)(MIB);
  for (int round = 0; round < 2; round++) {
    for (int trip = 0; trip < 2; trip++)
      CHECK(travels_pinned(inherited, MIB) && travels_pinned(table, MIB));
    filled(inherited, MIB, 5);
    filled(table, MIB, 6);
    run_in_child(use_in_child);
  }
  CHECK(travels_pinned(inherited, MIB) && travels_pinned(table, MIB));
}

int main(void) {
  mallopt(M_MMAP_THRESHOLD, 128 * KIB);  // So that each free unmaps.
  check_dlclose("./library.so", false);
  check_dlclose("./offloads.so", true);
  library = open_library("./library.so", RTLD_NOW);
  check_free();
  check_realloc();
  check_calloc_after_free();
  check_unseen_free();
  check_munmap();
  check_fork();
  return 0;
}
