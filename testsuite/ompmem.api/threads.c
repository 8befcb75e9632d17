// Threads allocate, resize and free each other's blocks, and no two blocks ever overlap.
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

enum { SLOTS = 64, STEPS = 20000 };

struct block {
  size_t size;
  bool pinned;
  unsigned char mark;
  unsigned char rest[];
};

static struct block* slots[SLOTS];

static size_t random_size(unsigned* seed) {
  const int bits = rand_r(seed) % 18;
  return sizeof(struct block) + 1 + (size_t)rand_r(seed) % ((size_t)1 << bits);
}

static struct block* marked(struct block* block, size_t size, bool pinned, unsigned char mark) {
  *(struct block*)filled(block, size, mark) = (struct block){size, pinned, mark};
  filled(block->rest, size - sizeof *block, mark);
  return block;
}

static void check_intact(struct block* block) {
  CHECK(holds(block->rest, block->size - sizeof *block, block->mark));
}

static struct block* exchange(int slot, struct block* block) {
  return __atomic_exchange_n(&slots[slot], block, __ATOMIC_ACQ_REL);
}

static void step(unsigned* seed, const omp_allocator_handle_t allocators[4]) {
  const int slot = rand_r(seed) % SLOTS, choice = rand_r(seed) % 4;
  const size_t size = random_size(seed);
  struct block* block = rand_r(seed) % 4 == 0 ? exchange(slot, NULL) : NULL;
  if (block != NULL) check_intact(block);
  block = omp_realloc(block, size, allocators[choice], omp_null_allocator);
  block = exchange(slot, marked(block, size, choice >= 2, (unsigned char)rand_r(seed)));
  if (block != NULL) check_intact(block);
  omp_free(block, omp_null_allocator);
}

int main(void) {
  const omp_allocator_handle_t allocators[] = {omp_default_mem_alloc, ALLOCATOR(ALIGNED(256)),
                                               ompx_pinned_mem_alloc,
                                               ALLOCATOR(PINNED, POOL_SIZE(64 * MIB), OR_NULL)};
#pragma omp parallel num_threads(4)
  {
    unsigned seed = (unsigned)omp_get_thread_num() + 1;
    for (int i = 0; i < STEPS; i++) step(&seed, allocators);
  }
  for (int slot = 0; slot < SLOTS; slot++) {
    struct block* block = slots[slot];
    if (block == NULL) continue;
    check_intact(block);
    CHECK(block->pinned ? is_pinned(block, block->size) : is_ordinary(block, block->size));
  }
  return 0;
}
