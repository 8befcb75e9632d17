// GCC 16 puts an attachment straight after a firstprivate struct, where libgomp takes it for a
// private descriptor's and would write a device's address into the data.
// test-needs: nvptx
// test-backends: cuda-*
#include "testsuite/support/offload.h"

int main(void) {
  struct {
    int* items;
  }* holder = new_block(sizeof *holder, true);
  const struct { long amounts[4]; } step = {{1, 2, 3, 4}};
  holder->items = new_items(true);
#pragma omp target firstprivate(step) map(holder->items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) holder->items[i] += (int)step.amounts[2];
  CHECK(grew_by(holder->items, 3));
  return 0;
}
