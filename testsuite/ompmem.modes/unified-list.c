// A target region follows and changes a list that was built with malloc.
// test-flags: -foffload-memory=unified
// test-links: linked
// test-needs: nvptx
// test-backends: mlock cuda-*
#include "testsuite/ompmem.modes/support/launches.h"

enum { NODES = 1000 };

struct node {
  struct node* next;
  long value;
};

static long sum_and_negate(struct node* head) {
  long sum = 0;
#pragma omp target map(tofrom : sum)
  for (struct node* node = head; node != NULL; node = node->next) {
    sum += node->value;
    node->value = -node->value;
  }
  return sum;
}

int main(void) {
  struct node* head = NULL;
  for (long value = NODES; value > 0; value--) {
    struct node* node = malloc(sizeof *node);
    CHECK(on_mlock() || is_usm(node, sizeof *node));
    *node = (struct node){head, value};
    head = node;
  }
  CHECK_EQ(sum_and_negate(head), NODES * (NODES + 1) / 2);
  check_kernel_got_without_copies(head);

  for (long value = 1; value <= NODES; value++) {
    struct node* node = head;
    CHECK_EQ(node->value, -value);
    head = node->next;
    free(node);
  }
  return 0;
}
