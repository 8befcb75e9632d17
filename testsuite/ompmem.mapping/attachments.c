// A pointer in USM to mapped data has the device's value only while a region runs on that device.
// test-needs: nvptx
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=2 in-turn
// test-backends: cuda-*
// test-run: OMPMEM_SIM_DEVICES=2 at-once 0
// test-run: OMPMEM_SIM_DEVICES=2 at-once 1
// test-status: 1
// test-stderr: 1 ^ompmem: two target constructs
#include "testsuite/support/driver_calls.h"
#include "testsuite/support/offload.h"
#include "testsuite/support/process.h"

#include <sched.h>

struct holder {
  int* items;
};

static uintptr_t pointer_on(int device, struct holder* holder) {
  uintptr_t seen = 0;
#pragma omp target device(device) map(from : seen)
  seen = (uintptr_t)holder->items;
  return seen;
}

// GCC 12 does not count these clauses as uses of the holder.
static void attach(int device, __attribute__((unused)) struct holder* holder) {
#pragma omp target enter data device(device) map(to : holder[:1], holder->items[:ITEMS])
}

static void detach(int device, __attribute__((unused)) struct holder* holder) {
#pragma omp target exit data device(device) map(from : holder->items[:ITEMS])
}

static bool points_into(int device, uintptr_t pointer) {
  if (on_real_gpu()) return cuda_device_of(pointer) == device && !is_usm((void*)pointer, 1);
  const struct sim_allocation found = sim()->query((void*)pointer);
  return found.kind == SIM_DEVICE && found.device == device;
}

static void each_device_sees_its_own_copy(struct holder* holder, int* items) {
  attach(0, holder);
  CHECK(points_into(0, pointer_on(0, holder)));
  CHECK_EQ(pointer_on(1, holder), items);
  attach(1, holder);
  CHECK(points_into(0, pointer_on(0, holder)) && points_into(1, pointer_on(1, holder)));
  CHECK(pointer_on(omp_get_initial_device(), holder) == address_of(items) &&
        holder->items == items);
  detach(0, holder);
  CHECK(pointer_on(0, holder) == address_of(items) && points_into(1, pointer_on(1, holder)));
  detach(1, holder);
  CHECK(pointer_on(1, holder) == address_of(items) && holder->items == items);
}

static void attachments_are_counted(struct holder* holder, int* items) {
  attach(0, holder);
  attach(0, holder);
  detach(0, holder);
  CHECK(points_into(0, pointer_on(0, holder)));
  detach(0, holder);
  CHECK_EQ(pointer_on(0, holder), items);
}

static void nowait_waits(struct holder* holder, int* items) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp target map(holder->items[:ITEMS], holder[:1]) nowait
    for (int i = 0; i < ITEMS; i++) holder->items[i]++;
    CHECK(holder->items == items && grew_by(items, 1));
  }
}

// The program forgets to detach, and the holder's memory gets another use.
static void a_freed_holder_is_left_alone(int* items) {
  struct holder* holder = new_block(sizeof *holder, true);
  const uintptr_t place = address_of(holder);
  holder->items = items;
  attach(0, holder);
#pragma omp target exit data map(delete : items[:ITEMS])
  omp_free(holder, omp_null_allocator);
  holder = new_block(sizeof *holder, true);
  CHECK_EQ(address_of(holder), place);
  holder->items = (int*)4711;
  CHECK_EQ(pointer_on(0, holder), 4711);
  CHECK_EQ(holder->items, 4711);
}

static struct holder* contested;

static void* run_on_device(void* device) {
  CHECK(points_into((int)(intptr_t)device, pointer_on((int)(intptr_t)device, contested)));
  return NULL;
}

// On one device the two regions agree about the pointer. On two they cannot.
static void overlap_two_regions(struct holder* holder, int* items, int second_device) {
  contested = holder;
  attach(0, holder);
  attach(second_device, holder);
  sim()->block_call("cuLaunchKernel");
  const pthread_t first = start_thread(run_on_device, (void*)0);
  CHECK(sim()->wait_until_blocked("cuLaunchKernel", MILLISECONDS_UNTIL_HUNG));
  // On the same device, libgomp holds the second region back soon after its first driver call.
  const char* awaited = second_device == 0 ? NULL : "cuLaunchKernel";
  const uint64_t calls = sim()->call_count(awaited);
  const pthread_t second = start_thread(run_on_device, (void*)(intptr_t)second_device);
  while (sim()->call_count(awaited) == calls) sched_yield();
  sim()->release_call("cuLaunchKernel");
  join_thread(first);
  join_thread(second);
  CHECK_EQ(holder->items, items);
}

int main(int argc, char** argv) {
  struct holder* holder = new_block(sizeof *holder, true);
  int* items = holder->items = new_items(false);
  if (equals(argument(argc, argv, 1), "at-once")) {
    overlap_two_regions(holder, items, atoi(argument(argc, argv, 2)));
    return 0;
  }
  if (devices_to_test() > 1) each_device_sees_its_own_copy(holder, items);
  attachments_are_counted(holder, items);
  nowait_waits(holder, items);
  a_freed_holder_is_left_alone(items);
  return 0;
}
