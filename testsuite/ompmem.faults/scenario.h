// One pass through every feature, which holds each result against the faults injected so far.
#ifndef OMPMEM_TESTSUITE_FAULTS_SCENARIO_H
#define OMPMEM_TESTSUITE_FAULTS_SCENARIO_H

#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"
#include "testsuite/support/usm.h"

// When a request may go to its fallback.
enum excuse {
  NEVER,
  WHEN_HIT,
  ONCE_ANY_WAS_HIT,
  // Also, discovery may settle on mlock and on no USM for good.
  DEVICE_MAY_BE_LOST
};

static struct {
  enum excuse excuse;
  bool ordinary_memory_fails;
  uint64_t (*faults_so_far)(void);
} rules;

enum memory { NO_MEMORY, ORDINARY_MEMORY, PINNED_MEMORY, SHARED_MEMORY };

struct source {
  omp_allocator_handle_t allocator;  // Null if it could not be made.
  enum memory memory, fallback;
  size_t alignment;
};

struct block {
  const struct source* source;
  void* address;
  size_t size, alignment;
};

enum { DEFAULT, PINNED_ONLY, SHARED, PAGE_ALIGNED, LIMITED, CHAINED, SOURCES };
enum { BLOCKS_PER_SOURCE = 3, LIMITED_POOL = 400000 };

static struct source sources[SOURCES];
static struct block blocks[2 * SOURCES * BLOCKS_PER_SOURCE + PAGE_ALIGNED];
static size_t block_count;

static inline uint64_t faults_so_far(void) {
  return rules.faults_so_far != NULL ? rules.faults_so_far() : 0;
}

static inline bool is_excused(uint64_t faults_before) {
  return rules.excuse != NEVER && faults_so_far() > (rules.excuse == WHEN_HIT ? faults_before : 0);
}

static inline bool is_of(enum memory memory, void* address, size_t size) {
  if (memory == PINNED_MEMORY)
    return is_pinned(address, size) ||
           (rules.excuse == DEVICE_MAY_BE_LOST && is_locked(address, size));
  if (memory == SHARED_MEMORY)
    return is_shared(address, size) ||
           (rules.excuse == DEVICE_MAY_BE_LOST && is_pinned(address, size));
  return memory == ORDINARY_MEMORY && is_plain(address, size);
}

static inline void check_result(const struct block* block, void* address, size_t size,
                                uint64_t faults_before) {
  const struct source* source = block->source;
  if (address != NULL) CHECK(is_aligned(address, block->alignment));
  if (address != NULL && is_of(source->memory, address, size)) return;
  const bool may_be_null = rules.ordinary_memory_fails ||
                           (source->memory != ORDINARY_MEMORY && source->fallback == NO_MEMORY);
  if (is_excused(faults_before) &&
      (address == NULL ? may_be_null : is_of(source->fallback, address, size)))
    return;
  FAIL("source %td gave %s for %zu bytes", source - sources,
       address == NULL ? "NULL" : "the wrong kind of memory", size);
}

static inline int byte_of(const struct block* block) { return 1 + (int)(block - blocks); }

static inline void check_contents(const struct block* block) {
  if (block->address != NULL) CHECK(holds(block->address, block->size, byte_of(block)));
}

static inline struct block* take(const struct source* source, size_t size, size_t alignment,
                                 bool zeroed) {
  CHECK(block_count < COUNT(blocks));
  struct block* block = &blocks[block_count++];
  *block = (struct block){source, NULL, size, source->alignment};
  if (alignment > block->alignment) block->alignment = alignment;
  if (source->allocator == omp_null_allocator) return block;

  const uint64_t faults = faults_so_far();
  void* address = zeroed ? omp_aligned_calloc(alignment, size, 1, source->allocator)
                         : omp_aligned_alloc(alignment, size, source->allocator);
  check_result(block, address, size, faults);
  if (address == NULL) return block;
  if (zeroed) CHECK(holds(address, size, 0));
  block->address = filled(address, size, byte_of(block));
  return block;
}

static inline void resize(struct block* block, size_t size) {
  if (block->address == NULL) return;
  const uint64_t faults = faults_so_far();
  void* address = omp_realloc((void*)address_of(block->address), size, block->source->allocator, 0);
  check_result(block, address, size, faults);
  if (address != NULL) {
    CHECK(holds(address, size < block->size ? size : block->size, byte_of(block)));
    block->address = filled(address, size, byte_of(block));
    block->size = size;
  }
  check_contents(block);
}

static inline void give_back(struct block* block) {
  check_contents(block);
  omp_free(block->address, block->source->allocator);
  block->address = NULL;
}

static inline void trim(void) { CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0); }

// Making an allocator takes only ordinary memory.
static inline omp_allocator_handle_t checked(omp_allocator_handle_t allocator) {
  CHECK(allocator != omp_null_allocator || (rules.ordinary_memory_fails && faults_so_far() > 0));
  return allocator;
}

static inline void make_sources(void) {
  sources[DEFAULT] = (struct source){omp_default_mem_alloc, ORDINARY_MEMORY, NO_MEMORY, 16};
  sources[PINNED_ONLY] = (struct source){ompx_pinned_mem_alloc, PINNED_MEMORY, NO_MEMORY, 16};
  sources[SHARED] =
      (struct source){ompx_unified_shared_mem_alloc, SHARED_MEMORY, ORDINARY_MEMORY, 16};
  const omp_allocator_handle_t aligned = checked(TRY_ALLOCATOR(PINNED, ALIGNED(8 * KIB)));
  sources[PAGE_ALIGNED] = (struct source){aligned, PINNED_MEMORY, ORDINARY_MEMORY, 8 * KIB};
  sources[LIMITED] =
      (struct source){checked(TRY_ALLOCATOR(PINNED, POOL_SIZE(LIMITED_POOL), OR_NULL)),
                      PINNED_MEMORY, NO_MEMORY, 16};
  // Its own pool is too small for any block, so each one goes down the chain.
  sources[CHAINED] = sources[PAGE_ALIGNED];
  if (aligned != omp_null_allocator)
    sources[CHAINED].allocator = checked(TRY_ALLOCATOR(POOL_SIZE(8), OR_FROM(aligned)));
}

static inline void take_from_every_source(void) {
  for (const struct source* source = sources; source < sources + SOURCES; source++) {
    resize(take(source, 48, 1, false), 5000);
    take(source, 3000, 1, true);
    resize(take(source, 70000, 256, true), 90000);
  }
}

static inline void* work_in_second_thread(void* unused) {
  for (size_t i = 0; i < block_count; i += 2) give_back(&blocks[i]);
  take_from_every_source();
  return unused;
}

// Stays within the usual 8 MiB of `ulimit -l`.
static inline void run_scenario(void) {
  block_count = 0;
  make_sources();
  take_from_every_source();
  for (const struct source* source = sources; source < sources + PAGE_ALIGNED; source++) {
    struct block* block = take(source, 1100000, 1, true);
    resize(block, 2200000);
    resize(block, 200000);
  }
  trim();
  run_in_thread(work_in_second_thread, NULL);
  trim();
  for (size_t i = 0; i < block_count; i++) give_back(&blocks[i]);
  trim();
}

// Once the faults have ended, every source works again and nothing was lost.
static inline void check_recovery(void) {
  if (rules.excuse != DEVICE_MAY_BE_LOST) {
    rules.excuse = NEVER;
    block_count = 0;
    for (size_t i = 0; i < SOURCES; i++) give_back(take(&sources[i], 100000, 1, true));
    if (sources[LIMITED].allocator != omp_null_allocator)
      CHECK(has_left(sources[LIMITED].allocator, LIMITED_POOL));
  }
  for (size_t i = SOURCES; i-- > PAGE_ALIGNED;) omp_destroy_allocator(sources[i].allocator);
  trim();
  CHECK_EQ(locked_bytes(), 0);
  if (!on_simulator()) return;
  CHECK_EQ(pinned_bytes() + usm_bytes(), 0);
  CHECK_EQ(sim()->violations(), 0);
}

#endif
