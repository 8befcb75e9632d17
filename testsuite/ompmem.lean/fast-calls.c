// Each way to allocate reaches the thread's cache: a warm call and its free take few instructions.
// test-backends: mlock cuda-sim
// test-links: linked
// test-needs: gcc
// test-run: OMPMEM_SIM_DEVICES=2
#include "testsuite/ompmem.lean/system_calls.h"
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

#include <ompmem.h>

static const omp_allocator_handle_t pinned = ompx_pinned_mem_alloc;

static void give(void* block) {
  if (block == NULL) _exit(EXIT_CHECK_FAILED);
  omp_free((void*)address_of(block), omp_null_allocator);
}

static void plain(void) { give(omp_alloc(24, pinned)); }
static void aligned(void) { give(omp_aligned_alloc(64, 24, pinned)); }
static void aligned_to_page(void) { give(omp_aligned_alloc(4096, 24, pinned)); }
static void aligned_beyond_page(void) { give(omp_aligned_alloc(65536, 24, pinned)); }
static void cleared(void) { give(omp_calloc(3, 8, pinned)); }
static void aligned_and_cleared(void) { give(omp_aligned_calloc(32, 3, 8, pinned)); }
static void resized(void) { give(omp_realloc(omp_alloc(24, pinned), 48, pinned, pinned)); }
static void by_default(void) { give(omp_alloc(24, omp_null_allocator)); }
static void aligned_by_default(void) { give(omp_aligned_alloc(64, 24, omp_null_allocator)); }
static void unified(void) { give(omp_alloc(24, ompx_unified_shared_mem_alloc)); }

static void resized_by_its_own(void) {
  give(omp_realloc(omp_aligned_alloc(64, 24, pinned), 100, omp_null_allocator, omp_null_allocator));
}

static void cleared_in_pool(void) {
  ompmem_pool pool = NULL;
  void* block = NULL;
  ompmem_get_pool(OMPMEM_KIND_PINNED, OMPMEM_HOST, &pool);
  ompmem_pool_calloc(pool, 3, 8, &block);
  give(block);
}

static void (*current)(void);

static void warm_up(void) {
  omp_set_default_allocator(pinned);
  omp_set_default_device(omp_get_num_devices() - 1);
  for (int i = 0; i < 10; i++) current();
}

// The slow path takes over 250 for an allocation alone.
static void check_at_most(size_t most, void (*calls)(void), const char* name) {
  current = calls;
  const size_t taken = instructions_of(warm_up, calls) - instructions_of(warm_up, no_warm_up);
  printf("%s: %zu instructions\n", name, taken);
  CHECK_LE(taken, most);
}
#define CHECK_AT_MOST(most, calls) check_at_most(most, calls, #calls)

int main(void) {
  const char* flags = getenv("TEST_LIBRARY_FLAGS");
  if (flags == NULL || strstr(flags, "-O2") == NULL) unsupported("the library is not optimised");
  CHECK_AT_MOST(100, plain);
  CHECK_AT_MOST(120, aligned);
  CHECK_AT_MOST(120, aligned_to_page);
  CHECK_AT_MOST(120, aligned_beyond_page);
  CHECK_AT_MOST(140, cleared);
  CHECK_AT_MOST(200, aligned_and_cleared);
  CHECK_AT_MOST(200, cleared_in_pool);
  CHECK_AT_MOST(160, by_default);
  CHECK_AT_MOST(220, aligned_by_default);
  CHECK_AT_MOST(160, unified);
  CHECK_AT_MOST(320, resized);
  CHECK_AT_MOST(320, resized_by_its_own);
  return 0;
}
