// Large blocks of ordinary memory cost what malloc's do.
// test-backends: mlock
// test-links: linked
// test-run: untouched
// test-run: address-space
// test-run: mappings
// test-run: resized
// test-run: staggered
// test-run: idle-threads
#include "testsuite/ompmem.lean/footprint.h"
#include "testsuite/support/allocators.h"

#include <malloc.h>
#include <ompmem.h>

static void check_untouched(void) {
  const size_t before = exact_anonymous_bytes();
  for (int round = 0; round < 4; round++) {
    char* table = omp_aligned_calloc(round % 2 ? 4096 : 1, 1, 256 * MIB, omp_default_mem_alloc);
    for (size_t i = 0; i < 100; i++) ((char*)address_of(table))[i * 2 * MIB]++;
    CHECK_LE(exact_anonymous_bytes(), before + 8 * MIB);
    omp_free(table, omp_default_mem_alloc);
  }
}

static void check_address_space(void) {
  const struct rlimit limit = {status_bytes("VmSize:") + 1200 * MIB, RLIM_INFINITY};
  CHECK_EQ(setrlimit(RLIMIT_AS, &limit), 0);
  for (int round = 0; round < 3; round++) {
    void* block = filled(omp_alloc(800 * MIB, omp_default_mem_alloc), 100, 1);
    CHECK(holds(block = omp_realloc(block, 1024 * MIB, 0, 0), 100, 1));
    omp_free(block, omp_default_mem_alloc);
    free(filled(malloc(1024 * MIB), 1, 1));
  }
}

static void check_mappings(void) {
  for (int i = 0; i < 2000; i++) CHECK(omp_alloc(MIB, omp_default_mem_alloc) != NULL);
  FILE* maps = open_proc_file("/proc/self/maps");
  int count = 0;
  for (int byte; (byte = getc(maps)) != EOF;) count += byte == '\n';
  fclose(maps);
  CHECK_LE(count, 200);
}

// Alignment, contents, the quota and the query follow the block.
static void check_resized(void) {
  unsigned seed = 17;
  const omp_allocator_handle_t allocator =
      ALLOCATOR({omp_atk_alignment, 512}, {omp_atk_pool_size, 4 * MIB}, OR_NULL);
  size_t size = 1;
  char* block = filled(omp_alloc(size, allocator), size, 0);
  for (int step = 1; step < 250; step++) {
    const size_t next = 1 + rand_r(&seed) % ((size_t)1 << (14 + rand_r(&seed) % 8));
    void* in_the_way = malloc(1 + rand_r(&seed) % 3000);
    CHECK(is_aligned(block = omp_realloc(block, next, 0, 0), 512));
    CHECK(holds(block, next < size ? next : size, step - 1));
    filled(block, size = next, step);
    ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
    CHECK_EQ(ompmem_query(block + size - 1, &info), OMPMEM_SUCCESS);
    CHECK(info.base == block && info.size >= size && info.kind == OMPMEM_KIND_PAGEABLE);
    CHECK(has_left(allocator, 4 * MIB - size));
    free(filled(in_the_way, 1, 0));
  }
  CHECK_EQ(ompmem_free(block), OMPMEM_SUCCESS);
  CHECK(has_left(allocator, 4 * MIB));
}

// Equal arrays start at different places in their pages, and stay there as they grow.
static void check_staggered(void) {
  enum { ARRAYS = 16, PAGE = 4096 };
  CHECK_EQ(mallopt(M_MMAP_THRESHOLD, 128 * KIB), 1);  // So malloc puts all at one place.
  for (size_t alignment = 8; alignment <= PAGE; alignment *= 8) {
    bool is_taken[PAGE] = {false};
    size_t places = 0;
    for (int i = 0; i < ARRAYS; i++) {
      char* array = omp_aligned_calloc(alignment, 1, MIB, omp_default_mem_alloc);
      const size_t place = address_of(array) % PAGE;
      CHECK(is_aligned(array, alignment) && holds(array, MIB, 0));
      places += !is_taken[place];
      is_taken[place] = true;
      array = omp_realloc(filled(array, MIB, i), 3 * MIB - 100, 0, 0);
      CHECK(address_of(array) % PAGE == place && holds(array, MIB, i));
      omp_free(filled(array, 3 * MIB - 100, i), omp_default_mem_alloc);
    }
    CHECK_EQ(places, alignment <= 256 ? ARRAYS : PAGE / alignment);
  }
}

// Each one's use of small blocks has swung widely.
static void check_idle_threads(void) {
  enum { THREADS = 16, BLOCKS = 400 };
  const size_t before = exact_anonymous_bytes();
#pragma omp parallel num_threads(THREADS)
  {
    omp_free(omp_alloc(1, omp_default_mem_alloc), omp_default_mem_alloc);
#pragma omp barrier
#pragma omp critical
    for (int round = 0; round < 12; round++) {
      void* blocks[BLOCKS];
      for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = filled(omp_alloc(100 * i + 1, omp_default_mem_alloc), 100 * i + 1, 1);
      for (size_t i = 0; i < BLOCKS; i++) omp_free(blocks[i], omp_default_mem_alloc);
    }
  }
  CHECK_LE(exact_anonymous_bytes(), before + 40 * MIB);
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*check)(void);
  } cases[] = {{"untouched", check_untouched}, {"address-space", check_address_space},
               {"mappings", check_mappings},   {"resized", check_resized},
               {"staggered", check_staggered}, {"idle-threads", check_idle_threads}};
  for (size_t i = 0; i < COUNT(cases); i++)
    if (equals(argument(argc, argv, 1), cases[i].name)) return cases[i].check(), 0;
  FAIL("no such case");
}
