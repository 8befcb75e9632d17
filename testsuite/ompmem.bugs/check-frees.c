// OMPMEM_CHECK=1 stops at every wrong free, and describes the block.
// test-links: linked
// test-backends: mlock cuda-sim
// test-run: OMPMEM_CHECK=1
#include "testsuite/ompmem.bugs/support/findings.h"

static void free_twice_among_others(void) {
  char* block = new_subject(predefined_allocator());
  release(block, predefined_allocator());
  for (int i = 0; i < 5; i++) CHECK(grants(predefined_allocator(), subject.size));
  release(block, predefined_allocator());
}

static void* free_subject(void* block) {
  release(block, omp_null_allocator);
  return block;
}

static void free_on_two_threads(void) {
  free_subject(run_in_thread(free_subject, new_subject(predefined_allocator())));
}

static void resize_freed(void) {
  void* block = free_subject(new_subject(predefined_allocator()));
  CHECK(omp_realloc(block, 1, predefined_allocator(), predefined_allocator()) != NULL);
}

static void free_interior(void) { free_subject(new_subject(predefined_allocator()) + 16); }

static void free_with_twin(void) {
  release(new_subject(SUBJECT_ALLOCATOR(OR_NULL)), SUBJECT_ALLOCATOR(OR_NULL));
}

static void resize_with_twin(void) {
  const omp_allocator_handle_t allocator = SUBJECT_ALLOCATOR(OR_NULL);
  CHECK(omp_realloc(new_subject(allocator), 1, allocator, SUBJECT_ALLOCATOR(OR_NULL)) != NULL);
}

static void free_with_other_predefined(void) {
  release(new_subject(predefined_allocator()), omp_high_bw_mem_alloc);
}

// A new allocator with the same traits must not pass for the old one.
static void free_after_destruction(void) {
  const omp_allocator_handle_t allocator = SUBJECT_ALLOCATOR(OR_NULL);
  char* block = new_subject(allocator);
  omp_destroy_allocator(allocator);
  CHECK(grants(SUBJECT_ALLOCATOR(OR_NULL), 1));
  free_subject(block);
}

static omp_allocator_handle_t destroyed_allocator(void) {
  const omp_allocator_handle_t allocator = SUBJECT_ALLOCATOR(OR_NULL);
  omp_destroy_allocator(allocator);
  return allocator;
}

static void allocate_from_destroyed(void) { new_subject(destroyed_allocator()); }

static void allocate_from_replaced(void) {
  const omp_allocator_handle_t allocator = destroyed_allocator();
  CHECK(grants(SUBJECT_ALLOCATOR(OR_NULL), 1));
  new_subject(allocator);
}

static void destroy_twice(void) { omp_destroy_allocator(destroyed_allocator()); }

static void free_from_malloc(void) { free_subject(malloc(subject.size)); }

static void free_static(void) {
  static char array[SMALL];
  release(array, predefined_allocator());
}

static void check_blocks(void) {
  EXPECT(finds_in_subject(free_twice_among_others, "double free"));
  EXPECT(finds_in_subject(free_on_two_threads, "double free"));
  EXPECT(finds_in_subject(resize_freed, "double free"));
  EXPECT(finds_in_subject(free_interior, "free of a pointer into the middle of a block"));
  EXPECT(finds_in_subject(free_with_twin, "free with the wrong allocator"));
  EXPECT(finds_in_subject(resize_with_twin, "free with the wrong allocator"));
  EXPECT(finds_in_subject(free_with_other_predefined, "free with the wrong allocator"));
  EXPECT(finds_in_subject(free_after_destruction, "free after its allocator was destroyed"));
}

static void check_without_block(void) {
  EXPECT(finds(free_from_malloc, "free of a foreign pointer"));
  EXPECT(finds(free_static, "free of a foreign pointer"));
  EXPECT(finds(allocate_from_destroyed, "use of a destroyed allocator"));
  EXPECT(finds(allocate_from_replaced, "use of a destroyed allocator"));
  EXPECT(finds(destroy_twice, "use of a destroyed allocator"));
}

int main(void) {
  for_each_subject(check_blocks);
  for_each_subject(check_without_block);
  return 0;
}
