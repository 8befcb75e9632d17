// An extension module with a target region, which brings its own libgomp.
#include <omp.h>

int counts_devices_then_offloads(void) {
  int ran_on_device = 0;
  if (omp_get_num_devices() == 0) return 0;
#pragma omp target map(from : ran_on_device)
  ran_on_device = 1;
  return ran_on_device;
}
