// Usage: growth CASE SIZE
// Prints the processor time of one operation, in nanoseconds, when there are so many of something.
#include <omp.h>
#include <ompmem.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, MIB = 1 << 20, REPEATS = 20000, PAIRS = 2000000, MISSING = 77 };

static size_t size;
static void** blocks;
static double started;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static void start(void) { started = now(); }
static double each_of(size_t operations) { return (now() - started) / (double)operations; }

static void require(bool holds) {
  if (holds) return;
  fprintf(stderr, "growth: a call failed: %s\n", ompmem_last_error());
  exit(1);
}

static void must(ompmem_status status) { require(status == OMPMEM_SUCCESS); }

static char* mapping(size_t bytes) {
  void* memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(memory != MAP_FAILED);
  return memory;
}

static ompmem_provider provider_of(ompmem_kind kind, int device) {
  ompmem_provider provider;
  must(ompmem_get_provider(kind, device, &provider));
  return provider;
}

static ompmem_pool new_pool(void) {
  ompmem_pool pool;
  must(ompmem_pool_create(provider_of(OMPMEM_KIND_PAGEABLE, OMPMEM_HOST), NULL, &pool));
  return pool;
}

static void fill(ompmem_pool pool, size_t bytes) {
  for (size_t i = 0; i < size; i++) must(ompmem_pool_alloc(pool, bytes, &blocks[i]));
}

static void query(const void* address) {
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  must(ompmem_query(address, &info));
}

// Few blocks are asked about, so that the processor's caches serve both sizes alike.
static double query_blocks(void) {
  start();
  for (size_t i = 0; i < REPEATS; i++) query((char*)blocks[i % 100 * size / 100] + 8);
  return each_of(REPEATS);
}

// Pins share pages, so that they fit the usual lock limit.
static double pin_and_unpin(size_t stride, size_t growth) {
  char* area = mapping(size * 128);
  start();
  for (size_t i = 0; i < size; i++) must(ompmem_pin(area + i * stride, 64 + i * growth, NULL));
  for (size_t i = 0; i < size; i++) query(area + i * stride);
  for (size_t i = 0; i < size; i++) must(ompmem_unpin(area + i * stride, 64 + i * growth));
  return each_of(size);
}

static double pins(void) { return pin_and_unpin(128, 0); }
static double nested_pins(void) { return pin_and_unpin(0, 1); }

static double growing_heap(void) {
  const char source[64] = {0};
  ompmem_pool pool = new_pool();
  start();
  for (size_t i = 0; i < size; i++) {
    must(ompmem_pool_alloc(pool, MIB, &blocks[i]));
    query((char*)blocks[i] + MIB / 2);
    must(ompmem_copy(blocks[0], source, sizeof source));
  }
  return each_of(size);
}

static double reserve(void) {
  ompmem_pool pool = new_pool();
  must(ompmem_pool_reserve(pool, size * 20 * PAGE));
  fill(pool, (size_t)17 * PAGE);
  query(blocks[size - 1]);
  query((char*)blocks[size / 2] + PAGE);
  return query_blocks();
}

static double small_blocks(void) {
  fill(new_pool(), 200);
  return query_blocks();
}

static ompmem_status take(void* state, size_t bytes, size_t alignment, void** block) {
  (void)state;
  return posix_memalign(block, alignment, bytes) ? OMPMEM_ERROR_OUT_OF_MEMORY : OMPMEM_SUCCESS;
}

static ompmem_status give(void* state, void* block, size_t bytes) {
  (void)state, (void)bytes;
  free(block);
  return OMPMEM_SUCCESS;
}

static double users_pool(void) {
  const ompmem_pool_ops ops = {.version = OMPMEM_OPS_VERSION, .alloc = take, .free = give};
  ompmem_pool pool;
  must(ompmem_pool_create_custom(provider_of(OMPMEM_KIND_PAGEABLE, OMPMEM_HOST), NULL, &ops, NULL,
                                 &pool));
  fill(pool, 64);
  return query_blocks();
}

static double lend_all(ompmem_provider provider, bool uses_device) {
  start();
  for (size_t i = 0; i < size; i++) {
    must(ompmem_provider_alloc(provider, PAGE, 0, &blocks[i]));
    if (!uses_device) continue;
#pragma omp target update to(size)
  }
  for (size_t i = 0; i < size; i++) must(ompmem_provider_free(provider, blocks[i]));
  return each_of(size);
}

static double buffer(void) {
  ompmem_provider provider;
  must(ompmem_provider_create_buffer(mapping(size * PAGE), size * PAGE, &provider));
  return lend_all(provider, false);
}

static void require_device(void) {
  if (omp_get_num_devices() == 0) exit(MISSING);
#pragma omp target update to(size)
}

static double usm_chunks(void) {
  require_device();
  return lend_all(provider_of(OMPMEM_KIND_USM, 0), true);
}

static double attachments(void) {
  require_device();
  struct holder {
    char* item;
  } * holders;
  must(ompmem_provider_alloc(provider_of(OMPMEM_KIND_USM, 0), size * sizeof *holders, 0, blocks));
  holders = blocks[0];
  char* items = mapping(size);
#pragma omp target enter data map(to : items[:size])
  start();
  for (struct holder* it = holders + size; it-- != holders;) {
    it->item = items + (it - holders);
#pragma omp target enter data map(to : it[:1], it->item[:1])
  }
  for (struct holder* it = holders; it != holders + size; it++) {
#pragma omp target exit data map(release : it->item[:1])
  }
  return each_of(size);
}

static ompmem_pool* used_pools(void) {
  ompmem_pool* pools = (ompmem_pool*)mapping(size * sizeof(ompmem_pool));
  for (size_t i = 0; i < size; i++) must(ompmem_pool_alloc(pools[i] = new_pool(), 64, &blocks[i]));
  return pools;
}

static double pool_lives(void) {
  enum { LIVES = 500 };
  start();
  for (int i = 0; i < LIVES; i++) {
    ompmem_pool pool = new_pool();
    ompmem_pool_stats stats = OMPMEM_POOL_STATS_INIT;
    must(ompmem_pool_alloc(pool, 64, blocks));
    must(ompmem_pool_get_stats(pool, &stats));
    must(ompmem_pool_destroy(pool));
  }
  return each_of(LIVES);
}

static double pool_beside_blocks(void) {
  fill(new_pool(), 32);
  for (size_t i = 0; i < size; i += 2) must(ompmem_free(blocks[i]));
  return pool_lives();
}

static void destroy_many_pools(void) {
  const ompmem_pool* pools = used_pools();
  for (size_t i = 0; i < size; i++) must(ompmem_pool_destroy(pools[i]));
}

static double pool_after_pools(void) {
  destroy_many_pools();
  return pool_lives();
}

static double pause_after_pools(void) {
  enum { PAUSES = 1000 };
  destroy_many_pools();
  start();
  for (int i = 0; i < PAUSES; i++) omp_pause_resource(omp_pause_soft, omp_get_initial_device());
  return each_of(PAUSES);
}

static double fork_after_pools(void) {
  enum { FORKS = 20 };
  destroy_many_pools();
  start();
  for (int i = 0; i < FORKS; i++) {
    if (fork() == 0) _exit(0);
    require(wait(NULL) > 0);
  }
  return each_of(FORKS);
}

static double last_pool(void) {
  ompmem_pool pool = used_pools()[size - 1];
  start();
  for (int i = 0; i < PAIRS; i++) {
    must(ompmem_pool_alloc(pool, 64, blocks));
    must(ompmem_pool_free(pool, blocks[0]));
  }
  return each_of(PAIRS);
}

static double allocators(void) {
  omp_allocator_handle_t* all = (omp_allocator_handle_t*)mapping(size * sizeof *all);
  const omp_alloctrait_t trait = {omp_atk_pool_size, (omp_uintptr_t)16 * MIB};
  for (size_t i = 0; i < size; i++) all[i] = omp_init_allocator(omp_default_mem_space, 1, &trait);
  start();
  size_t pairs = 0;
  for (; pairs < PAIRS; pairs += size) {
    for (size_t i = 0; i < size; i++) {
      void* volatile block = omp_alloc(64, all[i]);
      omp_free(block, all[i]);
    }
  }
  return each_of(pairs);
}

#define CASE(name) \
  { #name, name }
static const struct {
  const char* name;
  double (*measure)(void);
} cases[] = {CASE(pins),
             CASE(nested_pins),
             CASE(growing_heap),
             CASE(reserve),
             CASE(small_blocks),
             CASE(users_pool),
             CASE(buffer),
             CASE(usm_chunks),
             CASE(attachments),
             CASE(pool_beside_blocks),
             CASE(pool_after_pools),
             CASE(pause_after_pools),
             CASE(fork_after_pools),
             CASE(last_pool),
             CASE(allocators)};

int main(int count, char** arguments) {
  for (size_t i = 0; count == 3 && i < sizeof cases / sizeof *cases; i++) {
    size = strtoul(arguments[2], NULL, 10);
    if (size == 0 || strcmp(arguments[1], cases[i].name) != 0) continue;
    blocks = (void**)mapping(size * sizeof *blocks);
    printf("%.1f\n", cases[i].measure());
    return 0;
  }
  fputs("usage: growth CASE SIZE\n", stderr);
  return 2;
}
