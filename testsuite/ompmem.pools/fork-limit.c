// A forked child cannot reuse its parent's pinned chunks, so they do not count against a pool's
// limit there, and freeing their blocks makes no more room.
// test-links: without-libgomp
// test-run: reserved
// test-run: grown
#include "testsuite/ompmem.pools/support/calls.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/process.h"

static const size_t limit = 2 * MIB, piece = 256 * KIB, sizes[] = {64, MIB + PAGE};
static ompmem_pool pool;
static void* inherited[COUNT(sizes)];

static void fill_to_the_limit(void) {
  void* blocks[8];
  CHECK_EQ(COUNT(blocks) * piece, limit);
  for (size_t i = 0; i < COUNT(blocks); i++) {
    blocks[i] = take(pool, piece);
    CHECK(is_locked(blocks[i], piece));
  }
  void* beyond = NULL;
  CHECK_NO_MEMORY(ompmem_pool_alloc(pool, piece, &beyond));
  for (size_t i = 0; i < COUNT(blocks); i++) CHECK_OK(ompmem_pool_free(pool, blocks[i]));
  CHECK_OK(ompmem_pool_trim(pool));
}

static void child(void) {
  fill_to_the_limit();
  for (size_t i = 0; i < COUNT(sizes); i++) CHECK_OK(ompmem_pool_free(pool, inherited[i]));
  CHECK_OK(ompmem_pool_trim(pool));
  fill_to_the_limit();
}

int main(int argc, char** argv) {
  const bool reserved = equals(argument(argc, argv, 1), "reserved");
  if (!can_lock(2 * limit)) unsupported("the memlock limit is too low");
  pool = new_pool(provider_of(OMPMEM_KIND_PINNED),
                  CONFIG(.limit = limit, .reserve = reserved ? limit : 0));
  for (size_t i = 0; i < COUNT(sizes); i++) inherited[i] = take(pool, sizes[i]);
  run_in_child(child);
  void* beyond = NULL;
  CHECK_NO_MEMORY(ompmem_pool_alloc(pool, MIB, &beyond));
  return 0;
}
