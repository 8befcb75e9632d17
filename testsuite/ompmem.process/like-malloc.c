// Every call, the first included, works on a small stack, cannot be cancelled, and leaves errno and
// dlerror() alone.
// test-links: linked
// test-prepare: module rude-plugin.so rude-plugin.c
// test-stderr: 0+ ^ompmem:
// test-run: all
// test-run: OMPMEM_CHECK=1 OMPMEM_DEBUG=1 OMPMEM_PINNED_LIMIT=50% all
// test-run: OMPMEM_STATS=1 OMPMEM_TRACE=$PWD/trace all
// test-run: OMPMEM_PLUGIN=$PWD/rude-plugin.so openmp
// test-backends: mlock
#include "testsuite/support/allocators.h"
#include "testsuite/support/manners.h"

#include <ompmem.h>
#include <ucontext.h>

#define SUCCEEDS(call) CHECK_EQ(call, OMPMEM_SUCCESS)

static void use(omp_allocator_handle_t allocator) {
  void* block = filled(omp_alloc(100, allocator), 100, 1);
  block = omp_realloc(block, 2 * MIB, allocator, allocator);
  CHECK(holds(block, 100, 1));
  omp_free(block, allocator);
  omp_free(filled(omp_aligned_calloc(4 * KIB, 70, KIB, allocator), 1, 1), allocator);
}

static void ordinary(void) { use(omp_default_mem_alloc); }
static void pinned(void) { use(ompx_pinned_mem_alloc); }
static void unified(void) { use(ompx_unified_shared_mem_alloc); }
static void placed(void) { use(omp_high_bw_mem_alloc); }

static void own_allocator(void) {
  const omp_allocator_handle_t allocator =
      ALLOCATOR(POOL_SIZE(MIB), {omp_atk_partition, omp_atv_interleaved});
  omp_set_default_allocator(allocator);
  use(omp_null_allocator);
  omp_set_default_allocator(omp_default_mem_alloc);
  omp_destroy_allocator(allocator);
}

static void refused(void) {
  const omp_allocator_handle_t allocator = ALLOCATOR(PINNED, OR_NULL);
  CHECK(!grants(allocator, (size_t)1 << 45));
  omp_destroy_allocator(allocator);
}

static void paused(void) { CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0); }

static void scratch(void) {
  static char bytes[4 * KIB];
  ompmem_pool pool;
  void* block;
  SUCCEEDS(ompmem_get_scratch_pool(OMPMEM_DEFAULT_DEVICE, &pool));
  SUCCEEDS(ompmem_pool_calloc(pool, 1, sizeof bytes, &block));
  SUCCEEDS(ompmem_copy(bytes, block, sizeof bytes));
  SUCCEEDS(ompmem_free(block));
  SUCCEEDS(ompmem_pool_trim(pool));
}

static void pinned_in_place(void) {
  static char bytes[64 * KIB];
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  SUCCEEDS(ompmem_pin(bytes, sizeof bytes, NULL));
  SUCCEEDS(ompmem_query(bytes, &info));
  SUCCEEDS(ompmem_unpin(bytes, sizeof bytes));
}

static ompmem_status take(void* state, size_t size, size_t alignment, void** memory) {
  (void)state, be_rude();
  return posix_memalign(memory, alignment, size) ? OMPMEM_ERROR_OUT_OF_MEMORY : OMPMEM_SUCCESS;
}

static ompmem_status give(void* state, void* memory, size_t size) {
  (void)state, (void)size, be_rude(), free(memory);
  return OMPMEM_SUCCESS;
}

static void end(void* state) { (void)state, be_rude(); }

static void own_provider(void) {
  const ompmem_provider_ops ops = {OMPMEM_OPS_VERSION, take, give, NULL, NULL, end};
  ompmem_provider provider;
  ompmem_pool pool;
  void* block;
  SUCCEEDS(ompmem_provider_create(&ops, NULL, OMPMEM_KIND_PAGEABLE, OMPMEM_HOST, &provider));
  SUCCEEDS(ompmem_pool_create(provider, NULL, &pool));
  SUCCEEDS(ompmem_pool_alloc(pool, 100, &block));
  SUCCEEDS(ompmem_pool_free(pool, block));
  SUCCEEDS(ompmem_pool_destroy(pool));
  SUCCEEDS(ompmem_provider_destroy(provider));
}

// Its thread has a large stack, which says nothing about this one.
static void check_user_level_thread(void) {
  static char room[128 * KIB];
  static ucontext_t outside, inside;
  const size_t below = sizeof room - 16 * KIB;
  CHECK_EQ(getcontext(&inside), 0);
  inside.uc_stack = (stack_t){.ss_sp = (char*)filled(room, below, 7) + below, .ss_size = 16 * KIB};
  inside.uc_link = &outside;
  makecontext(&inside, own_provider, 0);
  CHECK_EQ(swapcontext(&outside, &inside), 0);
  CHECK(holds(room, below, 7));
}

int main(int argc, char** argv) {
#ifdef __clang__  // libomp starts at its first call, and opens files for that.
  CHECK_LE(1, omp_get_max_threads());
#endif
  CHECK_MANNERS(ordinary);
  CHECK_MANNERS(pinned);
  CHECK_MANNERS(unified);
  CHECK_MANNERS(placed);
  CHECK_MANNERS(own_allocator);
  CHECK_MANNERS(refused);
  CHECK_MANNERS(paused);
  if (equals(argument(argc, argv, 1), "openmp")) return 0;
  CHECK_MANNERS(scratch);
  CHECK_MANNERS(pinned_in_place);
  CHECK_MANNERS(own_provider);
  check_user_level_thread();
  return 0;
}
