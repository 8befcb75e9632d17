// USM comes from the pool of the default device at the time, and goes back to that pool. The
// argument is the initial default device.
// test-backends: *-sim
// test-links: linked preloaded without-libgomp
// test-needs: gcn
// test-stderr: 0-1 ^ompmem: cannot get .*pool_size
// test-run: OMPMEM_SIM_DEVICES=3 0
// test-run: OMPMEM_SIM_DEVICES=3 OMP_DEFAULT_DEVICE=2 2
// test-run: OMPMEM_SIM_DEVICES=6 CUDA_VISIBLE_DEVICES=5,1,3 OMP_DEFAULT_DEVICE=1 1
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=6 ROCR_VISIBLE_DEVICES=5,1,3 OMP_DEFAULT_DEVICE=1 1
// test-backends: hsa-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"
#include "testsuite/support/process.h"

enum { DEVICES = 3 };

static const omp_allocator_handle_t usm = ompx_unified_shared_mem_alloc;

// HSA's USM need not name a device.
static bool is_on_device(void* block, size_t size, int device) {
  const int owner = sim()->query((void*)address_of(block)).device;
  return is_usm(block, size) && (owner == device || (on_hsa() && owner == SIM_NO_DEVICE));
}

static void* chunk_of(void* block) { return sim()->query((void*)address_of(block)).base; }

static void only_the_default_device_is_opened(int expected) {
  void* block = omp_alloc(100, usm);
  CHECK(is_on_device(block, 100, expected));
  omp_free(block, usm);
  for (int device = 0; device < DEVICES && !on_hsa(); device++) {
    CHECK_EQ(sim()->device(device).primary_references, device == expected);
    CHECK_EQ(sim()->device(device).contexts_created, 0);
  }
}

static void each_device_has_a_pool(omp_allocator_handle_t allocator, size_t size) {
  void* blocks[DEVICES];
  for (int device = 0; device < DEVICES; device++) {
    omp_set_default_device(device);
    blocks[device] = omp_alloc(size, allocator);
    CHECK(is_on_device(blocks[device], size, device));
    if (device > 0) CHECK(chunk_of(blocks[device]) != chunk_of(blocks[device - 1]));
  }
  for (int device = 0; device < DEVICES; device++) {
    void* chunk = chunk_of(blocks[device]);
    const int other = (device + 1) % DEVICES;
    omp_set_default_device(other);
    omp_free(blocks[device], allocator);
    void* block = omp_alloc(size, allocator);
    CHECK(is_on_device(block, size, other) && chunk_of(block) != chunk);
    omp_free(block, omp_null_allocator);
  }
}

// Each task has a default device of its own, also once its requests come from the thread's cache.
static void* use_own_device(void* number) {
  const int device = (int)(intptr_t)number;
  omp_set_default_device(device);
  for (int i = 0; i < 50; i++) {
    void* block = i % 2 ? omp_calloc(1, 100, usm) : omp_aligned_alloc(64, 100, usm);
    block = omp_realloc(block, 300, omp_null_allocator, omp_null_allocator);
    CHECK(is_on_device(block, 300, device));
    omp_free(block, usm);
  }
  return NULL;
}

static void pool_size_spans_the_devices(void) {
  const omp_allocator_handle_t allocator = USM_ALLOCATOR(POOL_SIZE(1000), OR_NULL);
  omp_set_default_device(0);
  void* block = filled(omp_alloc(400, allocator), 400, 1);
  omp_set_default_device(1);
  CHECK(has_left(allocator, 600));
  block = omp_realloc(block, 900, omp_null_allocator, omp_null_allocator);
  CHECK(is_usm(block, 900) && holds(block, 400, 1) && has_left(allocator, 100));
  omp_free(block, allocator);
}

int main(int argc, char** argv) {
  require_device();
  only_the_default_device_is_opened(atoi(argument(argc, argv, 1)));
  for (size_t size = 64; size <= 4 * MIB; size *= 16) {
    each_device_has_a_pool(usm, size);
    each_device_has_a_pool(USM_ALLOCATOR(ALIGNED(128)), size);
  }
  for (intptr_t turn = 0; turn < 2 * DEVICES; turn++) {
    use_own_device((void*)(turn % DEVICES));
    run_in_thread(use_own_device, (void*)((turn + 1) % DEVICES));
  }
  pool_size_spans_the_devices();
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(usm_bytes(), 0);
  CHECK_EQ(sim()->current_context().stack_depth, 0);
  return 0;
}
