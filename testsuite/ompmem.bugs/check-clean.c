// OMPMEM_CHECK=1 says nothing about correct programs.
// test-needs: gcn
// test-backends: mlock *-sim
// test-run: OMPMEM_CHECK=1 routines
// test-run: OMPMEM_CHECK=1 OMPMEM_QUIET=1 fallbacks
// test-run: OMPMEM_CHECK=1 fork
// test-run: OMPMEM_CHECK=1 exit
// test-run: OMPMEM_CHECK=1 clause
// test-run: OMPMEM_CHECK=1 tight
#include "testsuite/ompmem.bugs/support/correct_use.h"

static void* kept[2 * COUNT(kind_names)];
static size_t kept_count;

static void keep_subject(void) { kept[kept_count++] = new_subject(predefined_allocator()); }

static void free_kept(void) {
  while (kept_count > 0) omp_free(kept[--kept_count], omp_null_allocator);
}

static void fall_back(void) {
  const omp_allocator_handle_t last = SUBJECT_ALLOCATOR(POOL_SIZE(subject.size));
  const omp_allocator_handle_t first = SUBJECT_ALLOCATOR(POOL_SIZE(subject.size), OR_FROM(last));
  const omp_allocator_handle_t sources[] = {first, last, omp_default_mem_alloc};
  for (int by_source = 0; by_source < 2; by_source++) {
    char* blocks[] = {new_subject(first), new_subject(first), omp_alloc(subject.size, first)};
    for (size_t i = 0; i < COUNT(blocks); i++) {
      omp_free(filled(blocks[i], subject.size, 2), by_source ? sources[i] : first);
    }
  }
  omp_destroy_allocator(first);
  omp_destroy_allocator(last);
}

static void allocate_in_child(void) { CHECK(grants(ompx_pinned_mem_alloc, SMALL)); }

static void fork_with_blocks(void) {
  for_each_subject(use_correctly);
  for_each_subject(keep_subject);
  run_in_child(allocate_in_child);
  run_in_child(free_kept);
  free_kept();
}

static void privatise(void) {
  const omp_allocator_handle_t allocator = SUBJECT_ALLOCATOR(OR_NULL);
  char scratch[SMALL];
#pragma omp parallel num_threads(2) private(scratch) allocate(allocator : scratch)
  CHECK(holds(filled(scratch, sizeof scratch, 1), sizeof scratch, 1));
  omp_destroy_allocator(allocator);
}

// The quarantine must yield to requests.
static void churn_under_tight_limit(void) {
  limit_pinned_memory(MIB);
  for (int round = 0; round < 300; round++) {
    CHECK(grants(ompx_pinned_mem_alloc, round % 10 == 0 ? 900000 : 20000));
  }
}

int main(int argc, char** argv) {
  const char* scenario = argument(argc, argv, 1);
  if (equals(scenario, "routines")) {
    for_each_subject(use_correctly);
  } else if (equals(scenario, "fallbacks")) {
    for_each_subject(fall_back);
  } else if (equals(scenario, "fork")) {
    fork_with_blocks();
  } else if (equals(scenario, "exit")) {
    CHECK_EQ(atexit(free_kept), 0);
    for_each_subject(keep_subject);
  } else if (equals(scenario, "clause")) {
    require_device();
    for_each_kind(privatise);
  } else {
    CHECK(equals(scenario, "tight"));
    churn_under_tight_limit();
  }
  return 0;
}
