// The device memory routines, dispatch, interop and the present modifier know USM, whether or not a
// construct has run since the pool grew. memcpy.c has the copies.
// test-needs: nvptx
// test-backends: cuda-*
// test-run: OMPMEM_SIM_DEVICES=2
// test-stderr: 1-2 ^ompmem: omp_target_associate_ptr: .*ompx_host_mem_alloc
#include "testsuite/ompmem.mapping/newer_routines.h"
#include "testsuite/support/offload.h"

// Each block has a chunk of its own, which no construct has seen.
static int* fresh_items(void) { return numbered(new_block(8 * MIB, true)); }

static void increment_through_holder(int device, int* items) {
  struct {
    int* items;
  } holder = {items};
#pragma omp target device(device) map(to : holder, holder.items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) holder.items[i]++;
}

static void associate(int device) {
  int *items = fresh_items(), *ordinary = new_items(false);
  CHECK_EQ(omp_target_associate_ptr(items, items, 8, 0, device), 0);
  increment_through_holder(device, items);
  CHECK_EQ(omp_target_disassociate_ptr(items, device), 0);
  increment_through_holder(device, items);
  CHECK(omp_target_associate_ptr(items, omp_target_alloc(8, device), 8, 0, device) != 0);

  // As the device's side, USM is like any of its memory.
  CHECK_EQ(omp_target_associate_ptr(ordinary, items, PAYLOAD, 0, device), 0);
#pragma omp target device(device) map(ordinary[:ITEMS])
  for (int i = 0; i < ITEMS; i++) ordinary[i]++;
  CHECK_EQ(omp_target_disassociate_ptr(ordinary, device), 0);
  CHECK(grew_by(items, 3) && grew_by(ordinary, 0) && !omp_target_is_present(ordinary, device));
}

static void query(int device) {
  int *items = fresh_items(), *ordinary = new_items(false);
  CHECK(omp_get_mapped_ptr(items + 5, device) == items + 5);
  CHECK(omp_get_mapped_ptr(ordinary, device) == NULL);
#pragma omp target data device(device) map(to : ordinary[:ITEMS])
  CHECK(saw((uintptr_t)omp_get_mapped_ptr(ordinary, device), device, ordinary, false));
  CHECK(omp_target_is_accessible(items, 8 * MIB, device));
  if (!on_simulator()) return;
  CHECK(!omp_target_is_accessible(items, 1024 * MIB, device));
  CHECK(!omp_target_is_accessible(ordinary, PAYLOAD, device));
}

#if __GNUC__ >= 14
static void require_presence(int device) {
  int* items = fresh_items();
#pragma omp target update device(device) to(present : items[:ITEMS])
#pragma omp target device(device) map(present, always, tofrom : items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) items[i]++;
#pragma omp target exit data device(device) map(present, from : items[:ITEMS])
  CHECK(grew_by(items, 1));
}
#endif

#if __GNUC__ >= 15
static int* seen;
static void on_device(int* items) { seen = items; }

#pragma omp declare variant(on_device) match(construct = {dispatch}) adjust_args(need_device_ptr \
                                                                                 : items)
static void anywhere(int* items) { FAIL("the base function got %p", (void*)items); }

static void dispatch(int device) {
  int* items = fresh_items();
#pragma omp dispatch device(device)
  anywhere(items);
  CHECK(seen == items);
}

static void interoperate(int device) {
  int* items = fresh_items();
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object) device(device)
  void* stream = omp_get_interop_ptr(object, omp_ipr_targetsync, NULL);
  CHECK_EQ(
      CUDA_CALL(cuMemsetD8Async, (void*, unsigned char, size_t, void*), items, 7, PAYLOAD, stream),
      0);
  CHECK_EQ(CUDA_CALL(cuStreamSynchronize, (void*), stream), 0);
#pragma omp interop destroy(object)
  CHECK(holds(items, PAYLOAD, 7));
}
#endif

static void fill(int device) {
  int* items = fresh_items();
  CHECK(omp_target_memset(items, 1, PAYLOAD, device) == items && holds(items, PAYLOAD, 1));
  CHECK(omp_target_memset_async(items, 2, PAYLOAD, device, 0, NULL) == items);
#pragma omp taskwait
  CHECK(holds(items, PAYLOAD, 2));

  enum { ODD_SIZE = 20001 };
  char *own = omp_target_alloc(PAYLOAD, device), *bytes = (char*)items;
  omp_target_memset(own, 3, PAYLOAD, device);
  omp_target_memset(own, 4, ODD_SIZE, device);
  CHECK_EQ(omp_target_memcpy(bytes, own, PAYLOAD, 0, 0, device, device), 0);
  CHECK(holds(bytes, ODD_SIZE, 4) && holds(bytes + ODD_SIZE, PAYLOAD - ODD_SIZE, 3));
}

int main(void) {
  for (int device = 0; device < devices_to_test(); device++) {
    associate(device);
    query(device);
    fill(device);
#if __GNUC__ >= 14
    require_presence(device);
#endif
#if __GNUC__ >= 15
    dispatch(device);
    interoperate(device);
#endif
  }
  return 0;
}
