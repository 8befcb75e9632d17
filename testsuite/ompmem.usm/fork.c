// A forked child frees inherited USM and gets ordinary memory, without a call of the driver.
// test-links: linked preloaded without-libgomp
// test-needs: gcn
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"
#include "testsuite/support/usm.h"

static const omp_allocator_handle_t usm = ompx_unified_shared_mem_alloc;
static const size_t sizes[] = {48, 3000, 100000, 1100000};
static void* inherited[COUNT(sizes)];

// A driver's memory may be absent from the child, so using it again would be fatal.
static void use_new_blocks(void) {
  for (size_t i = 0; i < COUNT(sizes); i++) {
    void* block = omp_calloc(sizes[i], 1, usm);
    CHECK(holds(block, sizes[i], 0));
    if (on_simulator()) CHECK(is_plain(block, sizes[i]));
    omp_free(filled(block, sizes[i], 'c'), usm);
  }
}

static void child(void) {
  const uint64_t driver_calls = on_simulator() ? sim()->call_count(NULL) : 0;
  use_new_blocks();
  for (size_t i = 0; i < COUNT(sizes); i++) omp_free(inherited[i], omp_null_allocator);
  use_new_blocks();
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  run_in_child(use_new_blocks);
  if (on_simulator()) CHECK_EQ(sim()->call_count(NULL), driver_calls);
}

static void child_of_an_idle_parent(void) { CHECK(is_shared(omp_alloc(100, usm), 100)); }

int main(void) {
  CHECK(grants(ompx_host_mem_alloc, 100));
  // With libgomp, asking whether the test applies would already initialise the driver.
  if (!is_loaded("libgomp.so")) run_in_child(child_of_an_idle_parent);

  require_device();
  for (size_t i = 0; i < COUNT(sizes); i++) {
    inherited[i] = filled(omp_alloc(sizes[i], usm), sizes[i], 'p');
    CHECK(grants(usm, sizes[i]));
  }
  run_in_child(child);
  for (size_t i = 0; i < COUNT(sizes); i++) {
    CHECK(is_shared(inherited[i], sizes[i]) && holds(inherited[i], sizes[i], 'p'));
    CHECK(is_shared(omp_alloc(sizes[i], usm), sizes[i]));
  }
  return 0;
}
