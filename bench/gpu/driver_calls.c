// Usage: driver_calls cuda|hsa
// Prints as Markdown how often ompmem calls that simulated driver.
#include "testsuite/support/allocators.h"

#include <ompmem.h>
#include <sys/wait.h>

#include "testsuite/ompmem.lean/workload.h"
#include "testsuite/support/pinning.h"

enum { WARM_UP = 200000, OPERATIONS = 1000000, MOST_LIVE = 1000000 };

struct workload {
  const char* title;
  size_t live, least, most;
  bool replaces;
};

static const struct workload workloads[] = {
    {"64 B pair", 1, 64, 64, true},
    {"4096 live, 16 B to 64 KiB", 4096, 16, 64 * KIB, true},
    {"32 live, 256 KiB to 16 MiB", 32, 256 * KIB, 16 * MIB, true},
    {"A million blocks of 48 to 400 B", MOST_LIVE, 48, 400, false},
};

static const char* vendor;
static void* blocks[MOST_LIVE];

// Those that get or give back memory, as opposed to the context and access calls around them.
static uint64_t memory_calls(void) {
  const struct sim_driver* driver = sim();
  if (equals(vendor, "hsa")) {
    return driver->call_count("hsa_amd_memory_pool_allocate") +
           driver->call_count("hsa_amd_memory_pool_free") +
           driver->call_count("hsa_amd_svm_attributes_set");
  }
  return driver->call_count("cuMemHostAlloc") + driver->call_count("cuMemFreeHost") +
         driver->call_count("cuMemAllocManaged") + driver->call_count("cuMemFree");
}

static void replace(const struct workload* workload, size_t slot,
                    omp_allocator_handle_t allocator) {
  omp_free(blocks[slot], allocator);
  blocks[slot] = omp_alloc(log_uniform(workload->least, workload->most), allocator);
  CHECK(blocks[slot] != NULL);
}

static void print_counts(const struct workload* workload, enum sim_kind kind) {
  const omp_allocator_handle_t allocator =
      kind == SIM_PINNED ? ompx_pinned_mem_alloc : ompx_unified_shared_mem_alloc;
  CHECK(equals(ompmem_pinned_backend(), vendor));
  srand48(1);
  sim()->reset_counts();
  for (size_t slot = 0; slot < workload->live; slot++) replace(workload, slot, allocator);
  double scale = 1;
  if (workload->replaces) {
    for (size_t i = 0; i < WARM_UP + OPERATIONS; i++) {
      if (i == WARM_UP) sim()->reset_counts();
      replace(workload, uniform(0, workload->live - 1), allocator);
    }
    scale = 100000.0 / OPERATIONS;
  }
  printf(" %g (%g) |", scale * (double)memory_calls(), scale * (double)sim()->call_count(NULL));
  CHECK(sim_has(sim(), kind, blocks[0], workload->least));
}

// In a process of its own, so that no figure gains from the chunks of an earlier one.
static void print_cell(const struct workload* workload, enum sim_kind kind) {
  fflush(stdout);
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    print_counts(workload, kind);
    exit(0);
  }
  int status = -1;
  CHECK_EQ(waitpid(child, &status, 0), child);
  CHECK_EQ(status, 0);
}

int main(int argc, char** argv) {
  vendor = argument(argc, argv, 1);
  printf(
      "\n| Simulated %s driver: calls for memory (all calls) | Pinned | USM |\n|---|---:|---:|\n",
      equals(vendor, "hsa") ? "HSA" : "CUDA");
  for (size_t i = 0; i < COUNT(workloads); i++) {
    printf("| %s, %s |", workloads[i].title,
           workloads[i].replaces ? "per 100,000 operations once warm" : "from cold");
    print_cell(&workloads[i], SIM_PINNED);
    print_cell(&workloads[i], SIM_MANAGED);
    putchar('\n');
  }
  return 0;
}
