// The time of one step of the reduction kernel, from its posting to its end, beside a copy.
#include "testsuite/ompmem.pools/support/calls.h"

#include <ompmem/reduction.h>

#include "bench/gpu/driver.h"
#include "bench/gpu/meter.h"
#include "bench/gpu/tables.h"

enum { LARGEST = 16 << 20 };

static const size_t sizes[] = {8, 64 * KIB, MIB, LARGEST};

static ompmem_reduction_queue queue;
static ompmem_reduction_step step = {.op = OMPMEM_REDUCE_SUM, .type = OMPMEM_REDUCE_DOUBLE};
static void *on_device, *incoming, *outgoing;

static int reduce(size_t size, size_t times) {
  step.count = size / sizeof(double);
  for (size_t i = 0; i < times; i++) {
    CHECK_OK(ompmem_reduction_post(queue, &step));
    CHECK_OK(ompmem_reduction_wait(queue));
  }
  return 0;
}

static int copy_both_ways(size_t size, size_t times) {
  for (size_t i = 0; i < times; i++) {
    CHECK_OK(ompmem_copy(on_device, incoming, size));
    CHECK_OK(ompmem_copy(outgoing, on_device, size));
  }
  return 0;
}

static void print_row(const char* title, operation* operate, int error) {
  printf("| %s |", title);
  for (size_t i = 0; i < COUNT(sizes); i++)
    print_cost(error != 0 ? (struct cost){error, 0} : steady_cost(operate, size_to_run(sizes[i])));
  putchar('\n');
}

static void print_kernel_row(const char* title, void* right, void* second_result) {
  const ompmem_range buffers[] = {{on_device, LARGEST}, {incoming, LARGEST}, {outgoing, LARGEST}};
  const ompmem_status status = ompmem_reduction_begin(buffers, COUNT(buffers), &queue);
  if (status != OMPMEM_ERROR_UNSUPPORTED) CHECK_OK(status);
  step.left = step.result = on_device;
  step.right = right;
  step.second_result = second_result;
  print_row(title, reduce, status == OMPMEM_SUCCESS ? 0 : NOT_SUPPORTED);
  if (status == OMPMEM_SUCCESS) CHECK_OK(ompmem_reduction_end(queue));
}

void print_reduction_table(void) {
  on_device = take(pool_of(OMPMEM_KIND_DEVICE), LARGEST);
  incoming = filled(take(pool_of(OMPMEM_KIND_PINNED), LARGEST), LARGEST, 0);
  outgoing = take(pool_of(OMPMEM_KIND_PINNED), LARGEST);
  CHECK_OK(ompmem_copy(on_device, incoming, LARGEST));
  print_table_head("One step of a sum of doubles", sizes, COUNT(sizes));
  print_kernel_row("Reduction kernel, within the device", on_device, NULL);
  print_kernel_row("Reduction kernel, from pinned memory", incoming, NULL);
  print_kernel_row("Reduction kernel, from and to pinned memory", incoming, outgoing);
  print_row("`ompmem_copy` there and back, with no sum", copy_both_ways, 0);
  CHECK_OK(ompmem_free(on_device));
  CHECK_OK(ompmem_free(incoming));
  CHECK_OK(ompmem_free(outgoing));
}
