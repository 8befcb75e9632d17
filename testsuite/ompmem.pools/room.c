// A pool with a limit refuses nothing while it has room.
// test-links: linked
#include "testsuite/support/pinning.h"

#include <ompmem.h>

enum { LIMIT = 4 << 20 };

static ompmem_pool new_pool(size_t reserve) {
  ompmem_provider provider = NULL;
  ompmem_pool pool = NULL;
  ompmem_pool_config config = OMPMEM_POOL_CONFIG_INIT;
  config.limit = LIMIT;
  config.reserve = reserve;
  CHECK_EQ(ompmem_get_provider(OMPMEM_KIND_PINNED, OMPMEM_HOST, &provider), OMPMEM_SUCCESS);
  CHECK_EQ(ompmem_pool_create(provider, &config, &pool), OMPMEM_SUCCESS);
  return pool;
}

static size_t fill(ompmem_pool pool, size_t size, void** blocks) {
  size_t count = 0;
  for (void* block = NULL; ompmem_pool_alloc(pool, size, &block) == OMPMEM_SUCCESS; count++)
    if (blocks) blocks[count] = block;
  return count;
}

static void check_reserve(size_t reserve, bool is_configured, size_t pieces) {
  ompmem_pool pool = new_pool(is_configured ? reserve : 0);
  if (!is_configured) CHECK_EQ(ompmem_pool_reserve(pool, reserve), OMPMEM_SUCCESS);
  void* blocks[4];
  CHECK_EQ(fill(pool, LIMIT / pieces, blocks), pieces);
  for (size_t i = 0; i < pieces; i++) CHECK_EQ(ompmem_free(blocks[i]), OMPMEM_SUCCESS);
  CHECK_EQ(ompmem_pool_trim(pool), OMPMEM_SUCCESS);
  ompmem_pool_stats stats = OMPMEM_POOL_STATS_INIT;
  CHECK_EQ(ompmem_pool_get_stats(pool, &stats), OMPMEM_SUCCESS);
  CHECK(is_configured ? stats.reserved_bytes >= reserve : stats.reserved_bytes == 0);
  CHECK_EQ(ompmem_pool_destroy(pool), OMPMEM_SUCCESS);
}

// A few survivors lie in every chunk.
static void check_other_size(size_t first, size_t one_in, size_t second) {
  static void* blocks[LIMIT / 1024];
  ompmem_pool pool = new_pool(0);
  const size_t count = fill(pool, first, blocks);
  for (size_t i = 0; i < count; i++)
    if (i % one_in != 0) CHECK_EQ(ompmem_free(blocks[i]), OMPMEM_SUCCESS);
  CHECK_LE(LIMIT / 3 / second, fill(pool, second, NULL));
  CHECK_EQ(ompmem_pool_destroy(pool), OMPMEM_SUCCESS);
}

static void check_shrinking(void) {
  ompmem_pool pool = new_pool(0);
  for (int record = 0; record < 16; record++) {
    void* block = NULL;
    CHECK_EQ(ompmem_pool_alloc(pool, 2 * MIB, &block), OMPMEM_SUCCESS);
    filled(block, 70000, record);
    CHECK_EQ(ompmem_pool_realloc(pool, 70000, &block), OMPMEM_SUCCESS);
    CHECK(holds(block, 70000, record));
  }
  CHECK_EQ(ompmem_pool_destroy(pool), OMPMEM_SUCCESS);
}

int main(void) {
  require_pinnable(LIMIT);
  for (size_t reserve = 256 * KIB; reserve <= LIMIT; reserve *= 4)
    for (int way = 0; way < 4; way++) check_reserve(reserve, way % 2, way < 2 ? 1 : 4);
  check_other_size(1024, 256, 68 * KIB);
  check_other_size(68 * KIB, 4, 1024);
  check_shrinking();
  return 0;
}
