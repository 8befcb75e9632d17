/* A result buffer on the device that already holds the input, and the computation there too.

     gcc affinity.c $(pkg-config --cflags --libs ompmem) -o affinity */
#include <omp.h>
#include <ompmem.h>
#include <stdio.h>
#include <stdlib.h>

enum { kItems = 10000 };

int main(void) {
  long input[kItems];
  for (long i = 0; i < kItems; i++) input[i] = i;
  const int host = omp_get_initial_device(), last = host > 0 ? host - 1 : host;
  if (host == 0 && ompmem_device_count() != 0) {
    puts("affinity: there is a GPU, but this compiler's target regions cannot run on it");
    return EXIT_SUCCESS;
  }
#pragma omp target enter data map(to : input) device(last)

  const ompmem_range data = {input, sizeof input};
  void* block;
  int device;
  if (ompmem_alloc_near(sizeof input, &data, 1, OMPMEM_DEFAULT_DEVICE, &block, &device)) {
    fprintf(stderr, "%s\n", ompmem_last_error());
    return EXIT_FAILURE;
  }
  if (device == OMPMEM_HOST) device = host;

  long *doubled = block, sum = 0;
#pragma omp target teams distribute parallel for device(device) is_device_ptr(doubled) \
    map(to : input) reduction(+ : sum)
  for (long i = 0; i < kItems; i++) sum += doubled[i] = 2 * input[i];

  printf("affinity: the buffer is in %s memory\n", device != host ? "device" : "pinned host");
  if (ompmem_free(block)) return EXIT_FAILURE;
#pragma omp target exit data map(delete : input) device(last)
  return device == last && sum == (long)kItems * (kItems - 1) ? EXIT_SUCCESS : EXIT_FAILURE;
}
