// Blocks and handles that libgomp itself made are passed back to it.
// test-backends: mlock
#include "testsuite/support/allocators.h"
#include "testsuite/support/kernel.h"

// The pool has room for one block, so a second one shows that the first was really freed.
enum { SIZE = 6000, POOL = 10000, ALIGNMENT = 1024 };

static void* libgomp;

#define LIBGOMP(function) ((__typeof__(&(function)))dlvsym(libgomp, #function, "OMP_5.0.1"))

static omp_allocator_handle_t their_allocator(void) {
  omp_alloctrait_t traits[] = {POOL_SIZE(POOL), ALIGNED(ALIGNMENT), OR_NULL};
  return LIBGOMP(omp_init_allocator)(omp_default_mem_space, COUNT(traits), traits);
}

static void* their_block(omp_allocator_handle_t allocator) {
  return filled(LIBGOMP(omp_alloc)(SIZE, allocator), SIZE, 1);
}

static void we_free_and_resize_their_blocks(omp_allocator_handle_t theirs) {
  omp_free(their_block(theirs), theirs);
  omp_free(their_block(theirs), omp_null_allocator);
  void* block = omp_realloc(their_block(theirs), 100, omp_null_allocator, theirs);
  CHECK(is_aligned(block, ALIGNMENT) && holds(block, 100, 1));
  omp_free(block, omp_null_allocator);
}

static void blocks_move_between_the_runtimes(omp_allocator_handle_t theirs) {
  void* block = omp_realloc(their_block(theirs), MIB, ompx_pinned_mem_alloc, theirs);
  CHECK(is_locked(block, MIB) && holds(block, SIZE, 1));
  block = omp_realloc(block, SIZE, theirs, ompx_pinned_mem_alloc);
  CHECK(is_aligned(block, ALIGNMENT) && holds(block, SIZE, 1));
  omp_free(block, theirs);
}

static void we_allocate_with_their_handle(omp_allocator_handle_t theirs) {
  void* block = omp_calloc(SIZE, 1, theirs);
  CHECK(is_aligned(block, ALIGNMENT) && holds(block, SIZE, 0));
  CHECK(!grants(theirs, SIZE));
  omp_free(block, theirs);
  omp_set_default_allocator(theirs);
  CHECK(aligns_to(omp_null_allocator, ALIGNMENT));
  omp_set_default_allocator(omp_default_mem_alloc);
}

int main(void) {
  libgomp = open_library("libgomp.so.1", RTLD_NOW);
  CHECK(LIBGOMP(omp_alloc) != NULL && LIBGOMP(omp_alloc) != omp_alloc);
  const omp_allocator_handle_t theirs = their_allocator();
  we_free_and_resize_their_blocks(theirs);
  we_allocate_with_their_handle(theirs);
  blocks_move_between_the_runtimes(theirs);
  omp_free(their_block(theirs), theirs);
  omp_destroy_allocator(theirs);
  return 0;
}
