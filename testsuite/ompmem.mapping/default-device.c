// omp_default_device means the default device in every construct and routine, for USM too.
// test-needs: nvptx
// test-backends: cuda-*
// test-run: OMPMEM_SIM_DEVICES=2
#include "testsuite/support/offload.h"

#if __GNUC__ >= 16

int main(void) {
  const int device = devices_to_test() - 1;
  omp_set_default_device(device);
  omp_set_default_device(omp_default_device);
  CHECK_EQ(omp_get_default_device(), device);

  int *items = new_items(true), *other = new_items(true);
  CHECK(omp_target_is_present(items, omp_default_device));
  CHECK(omp_get_mapped_ptr(items, omp_default_device) == items);
#pragma omp target enter data device(omp_default_device) map(to : items[:ITEMS])
#pragma omp target data device(omp_default_device) map(always, tofrom : items[:ITEMS])
  {
#pragma omp target device(omp_default_device) map(always, tofrom : items[:ITEMS])
    for (int i = 0; i < ITEMS; i++) items[i]++;
    CHECK(kernel_got(device, items));
#pragma omp target update device(omp_default_device) from(items[:ITEMS])
  }
#pragma omp target
  for (int i = 0; i < ITEMS; i++) items[i]++;
#pragma omp target exit data device(omp_default_device) map(from : items[:ITEMS])
  CHECK_EQ(omp_target_memcpy(other, items, PAYLOAD, 0, 0, omp_default_device, omp_default_device),
           0);
  CHECK(grew_by(items, 2) && grew_by(other, 2) && copied(0, 0));
  return 0;
}

#else
int main(void) { unsupported("omp_default_device needs GCC 16"); }
#endif
