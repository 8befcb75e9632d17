// omp_pause_resource and omp_pause_resource_all give back free memory, and only that.
// test-backends: mlock *-sim
// test-run: host
// test-run: all
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static bool all_devices;

static int pause_as(omp_pause_resource_t kind) {
  return all_devices ? omp_pause_resource_all(kind)
                     : omp_pause_resource(kind, omp_get_initial_device());
}

// Repeats itself, so that a pool which learns to keep memory has learned.
static void leave_free_memory_in_every_thread(void) {
#pragma omp parallel num_threads(2)
  for (int round = 0; round < 4; round++) {
    for (size_t i = 0; i < COUNT(assorted_sizes); i++) {
      CHECK(grants(ompx_pinned_mem_alloc, assorted_sizes[i]));
    }
  }
  CHECK(pinned_bytes() > 0);
}

static void free_memory_goes_back(omp_pause_resource_t kind) {
  leave_free_memory_in_every_thread();
  CHECK_EQ(pause_as(kind), 0);
  CHECK_EQ(pinned_bytes(), 0);
}

static void a_refused_pause_keeps_it(void) {
  leave_free_memory_in_every_thread();
  const size_t before = pinned_bytes();
#pragma omp parallel num_threads(2)
#pragma omp single
  CHECK(pause_as(omp_pause_soft) != 0);
  CHECK(omp_pause_resource(omp_pause_soft, 1000) != 0);
  CHECK_EQ(pinned_bytes(), before);
}

static void live_blocks_stay(void) {
  void* small = filled(omp_alloc(100, ompx_pinned_mem_alloc), 100, 1);
  void* large = filled(omp_alloc(MIB, ompx_pinned_mem_alloc), MIB, 2);
  CHECK_EQ(pause_as(omp_pause_soft), 0);
  CHECK(is_pinned(small, 100) && holds(small, 100, 1));
  CHECK(is_pinned(large, MIB) && holds(large, MIB, 2));
}

static void ordinary_memory_goes_back_too(void) {
  const size_t resident = status_bytes("VmRSS:");
  for (int round = 0; round < 4; round++) {
    omp_free(filled(omp_alloc(32 * MIB, omp_default_mem_alloc), 32 * MIB, 1), omp_null_allocator);
  }
  CHECK_EQ(pause_as(omp_pause_soft), 0);
  CHECK_LE(status_bytes("VmRSS:"), resident + 8 * MIB);
}

int main(int argc, char** argv) {
  all_devices = equals(argument(argc, argv, 1), "all");
  free_memory_goes_back(omp_pause_soft);
  free_memory_goes_back(omp_pause_hard);
  a_refused_pause_keeps_it();
  live_blocks_stay();
  ordinary_memory_goes_back_too();
  return 0;
}
