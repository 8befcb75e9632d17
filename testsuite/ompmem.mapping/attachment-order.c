// When an attachment in USM begins and ends, and that it leaves other holders alone.
// test-needs: nvptx
// test-backends: cuda-*
#include "testsuite/support/offload.h"

struct holder {
  int* items;
};

static uintptr_t seen_by_kernel(struct holder* holder) {
  uintptr_t seen = 0;
#pragma omp target map(from : seen)
  seen = (uintptr_t)holder->items;
  return seen;
}

static void check_other_holder_keeps_its_pointer(struct holder* shared) {
  int* const items = new_items(false);
  struct holder local = {items};
#pragma omp target map(always, tofrom : local) map(local.items[:ITEMS], shared->items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) local.items[i] += 1 + shared->items[i] - i;
  CHECK(local.items == items && grew_by(items, 1));
}

static void check_dependence_is_awaited_first(struct holder* shared) {
  uintptr_t seen = 0;
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(out : seen)
    {
#pragma omp target enter data map(to : shared->items[:ITEMS])
    }
#pragma omp target depend(in : seen) map(from : seen) nowait
    seen = (uintptr_t)shared->items;
  }
  CHECK(saw(seen, 0, shared->items, false));
#pragma omp target exit data map(release : shared->items[:ITEMS])
}

static void check_detach_ends_it(struct holder* shared) {
  int* const items = shared->items;
#pragma omp target enter data map(to : items[:ITEMS])
#pragma omp target enter data map(to : shared->items[:ITEMS])
  CHECK(saw(seen_by_kernel(shared), 0, items, false));
#pragma omp target exit data map(release : shared->items[:ITEMS])
  CHECK_EQ(seen_by_kernel(shared), items);
#pragma omp target exit data map(release : items[:ITEMS])
}

int main(void) {
  require_device();
  struct holder* shared = new_block(sizeof *shared, true);
  shared->items = new_items(false);
  check_other_holder_keeps_its_pointer(shared);
  check_dependence_is_awaited_first(shared);
  check_detach_ends_it(shared);
  return 0;
}
