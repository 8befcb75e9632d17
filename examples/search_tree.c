/* Pointer chasing in unified shared memory. The host builds a binary search tree, and the device
   looks keys up in it, following the host's own pointers. Nothing of the tree is mapped or copied.

     gcc search_tree.c $(pkg-config --cflags --libs ompmem) -o search_tree

   With -foffload-memory=unified, plain malloc and free would do. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { kKeys = 100003 }; /* A prime, so that multiplying shuffles the keys. */

struct node {
  long key;
  long value;
  struct node* below[2];
};

static void insert(struct node** link, long key, long value) {
  while (*link) link = &(*link)->below[key > (*link)->key];
  *link = omp_calloc(1, sizeof **link, ompx_unified_shared_mem_alloc);
  if (!*link) exit(EXIT_FAILURE);
  (*link)->key = key;
  (*link)->value = value;
}

static void destroy(struct node* tree) {
  if (!tree) return;
  destroy(tree->below[0]);
  destroy(tree->below[1]);
  omp_free(tree, ompx_unified_shared_mem_alloc);
}

int main(void) {
  struct node* root = NULL;
  for (long i = 0; i < kKeys; i++) {
    const long key = i * 61813 % kKeys;
    insert(&root, key, 3 * key + 1);
  }

  long found = 0;
#pragma omp target teams distribute parallel for reduction(+ : found)
  for (long key = 0; key < kKeys; key++) {
    const struct node* at = root;
    while (at && at->key != key) at = at->below[key > at->key];
    found += at && at->value == 3 * key + 1;
  }

  printf("search tree: %ld of %d keys found on the %s\n", found, kKeys,
         omp_get_num_devices() > 0 ? "device" : "host (no offload device)");
  destroy(root);
  return found == kKeys ? EXIT_SUCCESS : EXIT_FAILURE;
}
