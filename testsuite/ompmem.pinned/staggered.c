// Equal large arrays start at different places in their pages, within the alignment asked for.
// test-links: linked
// test-stderr: 1 ^ompmem: .*pool_size limit
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

#include <ompmem.h>

enum { ARRAYS = 16, PAGE = 4096 };

static size_t places_of(omp_allocator_handle_t allocator, size_t size, size_t alignment) {
  bool is_taken[PAGE] = {false};
  size_t places = 0;
  char* arrays[ARRAYS];
  for (int i = 0; i < ARRAYS; i++) {
    arrays[i] = omp_aligned_calloc(alignment, 1, size, allocator);
    CHECK(is_aligned(arrays[i], alignment) && is_aligned(arrays[i], 256));
    CHECK(holds(arrays[i], size, 0) && is_pinned(filled(arrays[i], size, i + 1), size));
    places += !is_taken[address_of(arrays[i]) % PAGE];
    is_taken[address_of(arrays[i]) % PAGE] = true;
  }
  for (int i = 0; i < ARRAYS; i++) {
    ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
    CHECK_EQ(ompmem_query(arrays[i] + size - 1, &info), OMPMEM_SUCCESS);
    CHECK(info.base == arrays[i] && info.size >= size && info.size <= size + size / 16);
    char* grown = omp_realloc(arrays[i], 2 * size, omp_null_allocator, omp_null_allocator);
    CHECK(is_aligned(grown, alignment) && holds(grown, size, i + 1));
    CHECK(is_pinned(filled(grown, 2 * size, i + 1), 2 * size));
    omp_free(grown, allocator);
  }
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  return places;
}

int main(void) {
  require_pinnable(128 * MIB);
  const omp_allocator_handle_t pinned = ALLOCATOR(PINNED, OR_NULL);
  CHECK_LE(ARRAYS - 1, places_of(pinned, 256 * KIB + 8, 8));
  CHECK_EQ(places_of(pinned, 256 * KIB + 8, 1024), PAGE / 1024);
  CHECK_EQ(places_of(pinned, 256 * KIB + 8, PAGE), 1);
  // Whole pages leave no room, and one more is given only where there is no limit.
  struct rlimit limit;
  CHECK_EQ(getrlimit(RLIMIT_MEMLOCK, &limit), 0);
  if (!on_mlock() || limit.rlim_cur == RLIM_INFINITY || limit.rlim_cur < 128 * MIB)
    CHECK_LE(ARRAYS - 1, places_of(pinned, on_mlock() ? 2 * MIB : 2000 * KIB, 64));

  const omp_allocator_handle_t bounded = ALLOCATOR(PINNED, POOL_SIZE(MIB), OR_NULL);
  for (int i = 0; i < ARRAYS; i++) CHECK(grants(bounded, 300 * KIB) && has_left(bounded, MIB));
  return 0;
}
