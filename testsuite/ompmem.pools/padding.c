// A provider that ignores the alignment makes a pool ask again, with padding.
// test-links: without-libgomp
// test-backends: mlock
// test-run: refused-free
// test-run: traced-limit
#include "testsuite/ompmem.pools/support/sources.h"

static int refusals;

static ompmem_status refuse_first_free(void* state, void* memory, size_t size) {
  if (refusals > 0) return own_free(state, memory, size);
  refusals++;
  return ompmem_set_error(OMPMEM_ERROR_DRIVER, 0, "busy");
}

// The request may fail or not.
static void a_misaligned_piece_that_was_refused_goes_back_later(void) {
  struct source source = {.sort = OWN_UNALIGNED};
  ompmem_provider_ops ops = own_provider_ops;
  ops.free = refuse_first_free;
  CHECK_OK(
      ompmem_provider_create(&ops, &source, OMPMEM_KIND_PAGEABLE, OMPMEM_HOST, &source.provider));
  ompmem_pool pool = new_pool(source.provider, NULL);
  void* block = NULL;
  ompmem_pool_alloc(pool, 100, &block);
  CHECK_EQ(refusals, 1);
  CHECK(is_aligned(take(pool, 100), 16));
  CHECK_OK(ompmem_pool_destroy(pool));
  CHECK_OK(ompmem_provider_destroy(source.provider));
  CHECK(source.destroyed);
  CHECK_EQ(source.given, 0);
}

static size_t blocks_within_a_limit(bool traced) {
  const size_t limit = MIB;
  struct source source, seen = {0};
  open_source(&source, OWN_UNALIGNED);
  ompmem_provider provider = source.provider;
  if (traced) CHECK_OK(ompmem_provider_create_tracing(provider, count_event, &seen, &provider));
  ompmem_pool pool = new_pool(provider, CONFIG(.limit = limit));
  size_t count = 0;
  for (void* block = NULL; ompmem_pool_alloc(pool, 128 * KIB, &block) == OMPMEM_SUCCESS; count++)
    CHECK_LE(source.given, limit);
  CHECK_LE(limit / 2, source.given);
  CHECK_EQ(stats_of(pool).reserved_bytes, source.given);
  CHECK_OK(ompmem_pool_destroy(pool));
  if (traced) CHECK_OK(ompmem_provider_destroy(provider));
  close_source(&source);
  return count;
}

int main(int argc, char** argv) {
  if (equals(argument(argc, argv, 1), "refused-free")) {
    a_misaligned_piece_that_was_refused_goes_back_later();
  } else {
    CHECK_EQ(blocks_within_a_limit(false), blocks_within_a_limit(true));
  }
  return 0;
}
