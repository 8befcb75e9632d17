// A struct and the array that it points to are each in and out of USM. The device follows the
// pointer, only what is not USM is copied, and the host never sees the pointer change.
// GCC 12.2 miscompiles or crashes on most other orders and groupings of these clauses.
// test-needs: nvptx
// test-backends: mlock cuda-*
// test-run: OMPMEM_SIM_DEVICES=2 heap heap
// test-run: OMPMEM_SIM_DEVICES=2 heap usm
// test-run: OMPMEM_SIM_DEVICES=2 usm heap
// test-run: OMPMEM_SIM_DEVICES=2 usm usm
#include "testsuite/support/offload.h"

struct holder {
  int step;
  int* items;
  uintptr_t seen;
};

static int* host_items;
static bool items_shared;

static void work(struct holder* holder) {
  for (int i = 0; i < ITEMS; i++) holder->items[i] += holder->step;
  holder->seen = (uintptr_t)holder->items;
}

static void work_on_what_is_present(int device, struct holder* holder) {
  CHECK_EQ(holder->items, host_items);
#pragma omp target device(device)
  work(holder);
  CHECK_EQ(holder->items, host_items);
#pragma omp target update device(device) from(holder->seen)
  CHECK(saw(holder->seen, device, host_items, items_shared));
}

static void whole(int device, struct holder* holder) {
#pragma omp target device(device) map(holder->items[:ITEMS], holder[:1])
  work(holder);
}

static void always(int device, struct holder* holder) {
#pragma omp target device(device) map(always, tofrom : holder->items[:ITEMS], holder[:1])
  work(holder);
}

static void items_alone(int device, struct holder* holder) {
#pragma omp target data device(device) map(holder[:1])
#pragma omp target device(device) map(holder->items[:ITEMS])
  work(holder);
}

static void deferred(int device, struct holder* holder) {
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp target device(device) map(holder->items[:ITEMS], holder[:1]) nowait
  work(holder);
}

static void data_region(int device, struct holder* holder) {
#pragma omp target data device(device) map(holder[:1])
#pragma omp target data device(device) map(holder->items, holder->items[:ITEMS])
  work_on_what_is_present(device, holder);
}

static void nested(int device, struct holder* holder) {
  holder->step = 0;
#pragma omp target data device(device) map(holder[:1])
#pragma omp target data device(device) map(holder->items, holder->items[:ITEMS])
  {
    whole(device, holder);
    holder->step = 1;
#pragma omp target update device(device) to(holder->step)
    work_on_what_is_present(device, holder);
  }
}

static void enter_and_exit(int device, struct holder* holder) {
#pragma omp target enter data device(device) map(to : holder[:1])
#pragma omp target enter data device(device) map(to : holder->items[:ITEMS])
  work_on_what_is_present(device, holder);
#pragma omp target exit data device(device) map(from : holder->items[:ITEMS])
#pragma omp target exit data device(device) map(release : holder[:1])
}

static void check_inner_section(int device, struct holder* holder) {
#pragma omp target device(device) map(holder->items [1000:10], holder[:1])
  {
    holder->items[1005] = -1;
    holder->seen = (uintptr_t)&holder->items[1000];
  }
  CHECK(holder->items == host_items && host_items[1005] == -1 && copied(0, 0));
  CHECK(saw(holder->seen, device, host_items + 1000, items_shared));
}

// Once the items are unmapped, a region must find the pointer as the host left it.
static void check_nothing_stays_attached(int device, struct holder* holder) {
#pragma omp target device(device) map(holder[:1])
  holder->seen = (uintptr_t)holder->items;
  CHECK(holder->seen == address_of(host_items) && copied(0, 0));
}

int main(int argc, char** argv) {
  void (*const cases[])(int, struct holder*) = {whole,       always, items_alone,   deferred,
                                                data_region, nested, enter_and_exit};
  struct holder* holder = new_block(sizeof *holder, equals(argument(argc, argv, 1), "usm"));
  items_shared = equals(argument(argc, argv, 2), "usm");
  host_items = new_items(items_shared);
  const int copies = items_shared ? 0 : 1;
  for (int device = 0; device < devices_to_test(); device++) {
    for (size_t i = 0; i < COUNT(cases); i++) {
      printf("case %zu on device %d\n", i, device);
      fflush(stdout);
      *holder = (struct holder){.step = 1, .items = numbered(host_items)};
      cases[i](device, holder);
      CHECK(holder->items == host_items && grew_by(host_items, 1) && copied(copies, copies));
      CHECK(saw(holder->seen, device, host_items, items_shared));
      check_nothing_stays_attached(device, holder);
    }
    check_inner_section(device, holder);
  }
  return 0;
}
