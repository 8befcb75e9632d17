// Without any setting, the wrong frees that are cheap to see stop the program.
// test-backends: mlock cuda-sim
// test-run: plain
// test-run: pool_size
// test-run: OMPMEM_QUIET=1 OMPMEM_KEEP=0 plain
#include "testsuite/ompmem.bugs/support/outcome.h"

static bool has_pool_size;
static size_t offset;

static omp_allocator_handle_t new_allocator(void) {
  return has_pool_size ? SUBJECT_ALLOCATOR(POOL_SIZE(6 * MIB)) : predefined_allocator();
}

static void free_twice(void) {
  const omp_allocator_handle_t allocator = new_allocator();
  char* block = new_subject(allocator);
  release(block, allocator);
  release(block, allocator);
}

static void free_twice_among_others(void) {
  const omp_allocator_handle_t allocator = new_allocator();
  char* blocks[4];
  for (size_t i = 0; i < COUNT(blocks); i++) blocks[i] = new_subject(allocator);
  release(blocks[1], allocator);
  release(blocks[0], allocator);
  release(blocks[2], allocator);
  release(blocks[1], allocator);
}

static void free_twice_around_return_of_chunk(void) {
  const omp_allocator_handle_t allocator = new_allocator();
  char* block = new_subject(allocator);
  release(block, allocator);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  release(block, allocator);
}

static void free_interior(void) {
  const omp_allocator_handle_t allocator = new_allocator();
  release(new_subject(allocator) + offset, allocator);
}

static void resize_interior(void) {
  const omp_allocator_handle_t allocator = new_allocator();
  CHECK(omp_realloc(new_subject(allocator) + offset, subject.size, allocator, allocator) != NULL);
}

static bool stops(void (*bug)(void)) {
  observe(bug);
  return outcome.status == ABORTED &&
         said("^ompmem: .*(double free|not the start of a live block|did not come from)");
}

static void check_small(void) { EXPECT(stops(free_twice)); }

static void check_large(void) {
  EXPECT(stops(free_twice));
  EXPECT(stops(free_twice_among_others));
  EXPECT(stops(free_twice_around_return_of_chunk));
  const size_t offsets[] = {1, 4096, 64 * KIB, subject.size - 1};
  for (size_t i = 0; i < COUNT(offsets); i++) {
    offset = offsets[i];
    EXPECT(stops(free_interior));
  }
  EXPECT(stops(resize_interior));
}

int main(int argc, char** argv) {
  has_pool_size = equals(argument(argc, argv, 1), "pool_size");
  subject.size = SMALL;
  for_each_kind(check_small);
  subject.size = 64 * KIB + 1;
  for_each_kind(check_large);
  subject.size = 1200001;
  for_each_kind(check_large);
  return 0;
}
