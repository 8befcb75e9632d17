// The default allocator passes into regions and tasks, and a change ends with its region.
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static omp_allocator_handle_t pinned;

static void check_default_is(omp_allocator_handle_t expected) {
  CHECK_EQ(omp_get_default_allocator(), expected);
  void* block = omp_alloc(64, omp_null_allocator);
  CHECK(expected == pinned ? is_pinned(block, 64) : is_ordinary(block, 64));
  omp_free(block, omp_null_allocator);
}

static void each_thread_has_its_own(void) {
#pragma omp parallel num_threads(3)
  {
    check_default_is(pinned);
    const omp_allocator_handle_t own[] = {omp_default_mem_alloc, pinned, omp_const_mem_alloc};
    const omp_allocator_handle_t mine = own[omp_get_thread_num()];
    omp_set_default_allocator(mine);
#pragma omp barrier
    check_default_is(mine);
#pragma omp parallel num_threads(2)
    {
#pragma omp task
      check_default_is(mine);
#pragma omp barrier
      omp_set_default_allocator(omp_large_cap_mem_alloc);
    }
    check_default_is(mine);
  }
}

int main(void) {
  pinned = ALLOCATOR(PINNED, OR_NULL);
  CHECK_EQ(omp_get_default_allocator(), omp_default_mem_alloc);
  omp_set_max_active_levels(2);
  omp_set_default_allocator(pinned);
  // libgomp keeps its threads, so a later region could see what an earlier one set.
  for (int region = 0; region < 3; region++) {
    each_thread_has_its_own();
    check_default_is(pinned);
  }
#pragma omp teams num_teams(2)
#pragma omp parallel num_threads(2)
  check_default_is(pinned);

  omp_set_default_allocator(omp_default_mem_alloc);
  check_default_is(omp_default_mem_alloc);
  return 0;
}
