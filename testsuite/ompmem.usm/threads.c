// Each thread and task allocates for its own default device, and any thread may free.
// test-backends: cuda-*
// test-run: OMPMEM_SIM_DEVICES=2
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

enum { THREADS = 4 };

static int devices;

static void* allocate_for(int device, size_t size) {
  void* block = omp_alloc(size, ompx_unified_shared_mem_alloc);
  CHECK(is_usm(block, size));
  CHECK_EQ(cuda_device_of(address_of(block)), device);
  return block;
}

static void threads_differ(void) {
  static void* blocks[THREADS][COUNT(assorted_sizes)];
#pragma omp parallel num_threads(THREADS)
  for (int round = 0; round < 10; round++) {
    const int self = omp_get_thread_num(), next = (self + 1) % THREADS;
    omp_set_default_device(self % devices);
#pragma omp barrier
    for (size_t i = 0; i < COUNT(assorted_sizes); i++) {
      blocks[self][i] = filled(allocate_for(self % devices, assorted_sizes[i]), 1, self);
    }
#pragma omp barrier
    for (size_t i = 0; i < COUNT(assorted_sizes); i++) {
      CHECK(holds(blocks[next][i], 1, next));
      omp_free(blocks[next][i], omp_null_allocator);
    }
  }
}

// In both of these the default changes without a call of omp_set_default_device.
static void the_end_of_a_task_restores_the_default(void) {
#pragma omp task
  {
    omp_set_default_device(devices - 1);
    allocate_for(devices - 1, 100);
  }
#pragma omp taskwait
  allocate_for(0, 100);
}

static void a_team_inherits_the_default(int device) {
  omp_set_default_device(device);
#pragma omp parallel num_threads(THREADS)
  allocate_for(device, 100);
}

int main(void) {
  require_device();
  devices = omp_get_num_devices() > 1 ? 2 : 1;
  threads_differ();
  allocate_for(0, 100);
  the_end_of_a_task_restores_the_default();
  a_team_inherits_the_default(devices - 1);
  a_team_inherits_the_default(0);
  for (int device = 0; device < devices && on_simulator(); device++) {
    CHECK_EQ(sim()->device(device).primary_references, 1);
  }
  return 0;
}
