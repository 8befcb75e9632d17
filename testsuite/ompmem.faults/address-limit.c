// Under a tight `ulimit -v`, requests use nearly all the room, fail cleanly, and give it all back.
// test-links: without-libgomp
// test-stderr: 0-2 ^ompmem: cannot (pin|get)
// A real driver's own reservations are larger than the room.
// test-run: fill
// test-backends: mlock *-sim
// test-run: grow
// test-backends: mlock
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

#include <malloc.h>

static const size_t room = 6 * MIB, for_records = 1500 * KIB;

// Leaves what is freed in the pool, for the next caller to claim.
static void fill(omp_allocator_handle_t allocator, size_t size) {
  static void* blocks[4096];
  size_t count = 0;
  for (void* block; (block = omp_alloc(size, allocator)) != NULL; count++) {
    CHECK(count < COUNT(blocks));
    blocks[count] = filled(block, size, (int)(count % 251));
  }
  if (count * size < room - for_records)
    FAIL("allocator %d gave only %zu blocks of %zu bytes", (int)allocator, count, size);
  while (count-- > 0) {
    CHECK(holds(blocks[count], size, (int)(count % 251)));
    omp_free(blocks[count], allocator);
  }
}

static void grow_until_refused(omp_allocator_handle_t allocator, size_t step) {
  size_t size = MIB;
  void* block = filled(omp_alloc(size, allocator), size, 'g');
  for (void* grown; (grown = omp_realloc((void*)address_of(block), size + step, allocator, 0));) {
    CHECK(holds(grown, size, 'g'));
    size += step;
    block = filled(grown, size, 'g');
  }
  CHECK(size > MIB && holds(block, size, 'g'));
  omp_free(block, allocator);
}

static void limit_address_space(size_t bytes) {
  struct rlimit limit;
  CHECK_EQ(getrlimit(RLIMIT_AS, &limit), 0);
  limit.rlim_cur = bytes;
  CHECK_EQ(setrlimit(RLIMIT_AS, &limit), 0);
}

int main(int argc, char** argv) {
  require_pinnable(room);
  const omp_allocator_handle_t allocators[] = {omp_default_mem_alloc, ompx_pinned_mem_alloc,
                                               USM_ALLOCATOR(OR_NULL)};
  // Opens the driver while there is room for it.
  for (size_t i = 0; i < COUNT(allocators); i++) CHECK(grants(allocators[i], 100));
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  const size_t before = status_bytes("VmSize:");

  if (equals(argument(argc, argv, 1), "fill")) {
    limit_address_space(before + room);
    for (size_t size = 4000; size <= 400000; size *= 10)
      for (size_t i = 0; i < COUNT(allocators); i++) fill(allocators[i], size);
  } else {
    // Which step of a move runs out of room depends on the limit.
    for (size_t limit = room; limit <= 2 * room; limit += 512 * KIB) {
      limit_address_space(before + limit);
      grow_until_refused(omp_default_mem_alloc, MIB);
    }
  }
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  malloc_trim(0);
  CHECK_LE(status_bytes("VmSize:"), before + for_records);
  CHECK_EQ(pinned_bytes(), 0);
  return 0;
}
