// Generated workloads take no more ordinary memory than with stock libgomp: 1.25 times as much and
// 8 MiB. Size classes cannot coalesce, so small blocks may take what mimalloc's do.
// The arguments are the first seed and the number of seeds.
// test-needs: gcc
// test-links: preloaded
// test-backends: mlock
// test-run: 1 12
#include "testsuite/support/check.h"

#include <omp.h>

enum { MOST_BLOCKS = 1 << 17, MOST_THREADS = 32, SMALL_BITS = 16 };

enum blocks { LARGE, SMALL, MIXED, KINDS };

struct block {
  char* bytes;
  size_t size;
};

struct phase {
  int bits, spread;  // Sizes have from `bits` to `bits + spread` binary digits.
  int surviving_percent, rounds;
  bool is_sparse, shrinks, is_cleared;
};

struct footprint {
  long peak, final;  // KiB
};

static int below(unsigned* seed, int count) { return rand_r(seed) / 16 % count; }

static struct phase new_phase(unsigned* seed, bool is_small) {
  struct phase phase = {0};
  phase.spread = below(seed, 3);
  phase.bits =
      is_small ? 8 + below(seed, SMALL_BITS - 8 - phase.spread) : SMALL_BITS + 1 + below(seed, 5);
  phase.surviving_percent = (int[]){0, 0, 3, 20}[below(seed, 4)];
  phase.rounds = 1 + below(seed, 3);
  phase.is_sparse = below(seed, 4) == 0;
  phase.shrinks = below(seed, 3) == 0;
  phase.is_cleared = below(seed, 3) == 0;
  return phase;
}

static void run_phase(struct phase phase, size_t bytes, unsigned seed, struct block* blocks,
                      size_t room) {
  for (int round = 0; round < phase.rounds; round++) {
    size_t count = 0;
    for (size_t total = 0; total < bytes && count < room; total += blocks[count++].size) {
      const size_t least = (size_t)1 << (phase.bits + below(&seed, phase.spread + 1));
      const size_t size = least + (phase.spread ? least / 64 * below(&seed, 64) : 100);
      char* block = phase.is_cleared ? omp_calloc(1, size, omp_default_mem_alloc)
                                     : omp_alloc(size, omp_default_mem_alloc);
      filled(block, phase.is_sparse ? 1 : size, 1);
      // A large block stays large.
      const size_t kept = phase.bits > SMALL_BITS ? 70000 : size / 8;
      if (phase.shrinks) CHECK(holds(block = omp_realloc(block, kept, 0, 0), 1, 1));
      blocks[count] = (struct block){block, size};
    }
    while (count-- > 0)
      if (below(&seed, 100) >= phase.surviving_percent) omp_free(blocks[count].bytes, 0);
  }
}

static long status_kib(const char* format) {
  long kib = -1;
  FILE* file = fopen("/proc/self/status", "r");
  for (char line[200]; fgets(line, sizeof line, file);) sscanf(line, format, &kib);
  fclose(file);
  return kib;
}

// The team stays, idle, while the footprint is read.
static void run_workload(unsigned seed) {
  static struct block blocks[MOST_BLOCKS];
  const enum blocks kind = (enum blocks)(seed % KINDS);
  const int threads = seed % 4 == 0 ? MOST_THREADS : 1;
  seed *= 2654435761U;
  for (int phases = 3 + below(&seed, 3); phases-- > 0;) {
    const struct phase phase =
        new_phase(&seed, kind == SMALL || (kind == MIXED && phases % 2 == 0));
    const size_t room = MOST_BLOCKS / threads;
    // In turn, so that the peak does not depend on the scheduler.
#pragma omp parallel for ordered schedule(static, 1) num_threads(threads)
    for (int thread = 0; thread < threads; thread++) {
#pragma omp ordered
      run_phase(phase, (threads == 1 ? 40 : 2) * MIB, seed + thread, blocks + thread * room, room);
    }
  }
  printf("%ld %ld\n", status_kib("VmHWM: %ld"), status_kib("VmRSS: %ld"));
}

static struct footprint measure(const char* program, const char* preload, int seed) {
  char command[4096];
  snprintf(command, sizeof command, "OMP_WAIT_POLICY=passive %s '%s' %d", preload, program, seed);
  FILE* output = popen(command, "r");
  struct footprint result;
  CHECK_EQ(fscanf(output, "%ld %ld", &result.peak, &result.final), 2);
  CHECK_EQ(pclose(output), 0);
  return result;
}

static bool is_within(long ours, long stock, long other) {
  return ours <= (stock > other ? stock : other) * 5 / 4 + 8 * 1024;
}

int main(int argc, char** argv) {
  const int first = atoi(argument(argc, argv, 1));
  if (argc == 2) return run_workload(first), 0;
  const bool has_mimalloc =
      system("LD_PRELOAD=libmimalloc.so.2 grep -qs mimalloc /proc/self/maps 2>&-") == 0;
  bool is_right = true;
  for (int seed = first; seed < first + atoi(argv[2]); seed++) {
    if (seed % KINDS != LARGE && !has_mimalloc) continue;
    const struct footprint ours = measure(argv[0], "", seed),
                           stock = measure(argv[0], "LD_PRELOAD=", seed);
    const struct footprint other =
        seed % KINDS != LARGE ? measure(argv[0], "LD_PRELOAD=libmimalloc.so.2", seed) : stock;
    if (is_within(ours.peak, stock.peak, other.peak) &&
        is_within(ours.final, stock.final, other.final))
      continue;
    fprintf(stderr,
            "seed %d, peak and final KiB: %ld and %ld; stock %ld and %ld; mimalloc %ld and %ld\n",
            seed, ours.peak, ours.final, stock.peak, stock.final, other.peak, other.final);
    is_right = false;
  }
  return !is_right;
}
