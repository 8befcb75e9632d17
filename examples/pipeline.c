/* A double-buffered offload pipeline. While the device filters one block of a signal, the host
   checks the block before it and produces the next. The buffers are pinned, so a GPU can copy them
   directly. Only the report at the end uses anything but OpenMP.

     gcc pipeline.c $(pkg-config --cflags --libs ompmem) -o pipeline */
#include <omp.h>
#include <ompmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { kBlocks = 256, kSamples = 64 * 1024, kBytes = kSamples * sizeof(int) };

static int sample(int block, int i) { return (block * 7919 + i * 31) % 1000; }

static void produce(int* input, int block) {
  for (int i = 0; i < kSamples; i++) input[i] = sample(block, i);
}

static long count_errors(const int* output, int block) {
  long errors = 0;
  for (int i = 1; i < kSamples - 1; i++)
    errors += output[i] != sample(block, i - 1) + 2 * sample(block, i) + sample(block, i + 1);
  return errors;
}

static long run_pipeline(omp_allocator_handle_t allocator) {
  int* inputs[2];
  int* outputs[2];
  long errors = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int block = 0; block < kBlocks + 2; block++) {
    const int slot = block % 2;
    if (block >= 2) {
#pragma omp taskwait depend(in : outputs[slot])
      errors += count_errors(outputs[slot], block - 2);
      omp_free(inputs[slot], allocator);
      omp_free(outputs[slot], allocator);
    }
    if (block >= kBlocks) continue;
    /* Pinned memory is cheap enough to allocate for each block. */
    int* in = inputs[slot] = omp_alloc(kBytes, allocator);
    int* out = outputs[slot] = omp_alloc(kBytes, allocator);
    if (!in || !out) exit(EXIT_FAILURE);
    produce(in, block);
    // clang-format off
#pragma omp target teams distribute parallel for nowait depend(out: outputs[slot]) \
    map(to: in[:kSamples]) map(from: out[:kSamples])
    // clang-format on
    for (int i = 1; i < kSamples - 1; i++) out[i] = in[i - 1] + 2 * in[i] + in[i + 1];
  }
  return errors;
}

/* Each returns the nanoseconds to get one pinned buffer and give it back, or 0 if it cannot. */
static double time_omp_alloc(void) {
  enum { kRounds = 100000 };
  const double start = omp_get_wtime();
  for (int round = 0; round < kRounds; round++) {
    volatile char* buffer = omp_alloc(kBytes, ompx_pinned_mem_alloc);
    if (!buffer) return 0;
    buffer[0] = 1;
    omp_free((void*)buffer, ompx_pinned_mem_alloc);
  }
  return (omp_get_wtime() - start) * 1e9 / kRounds;
}

static double time_mlock(void) {
  enum { kRounds = 1000 };
  const double start = omp_get_wtime();
  for (int round = 0; round < kRounds; round++) {
    void* buffer = mmap(NULL, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED) return 0;
    const int failed = mlock(buffer, kBytes);
    munmap(buffer, kBytes);
    if (failed) return 0;
  }
  return (omp_get_wtime() - start) * 1e9 / kRounds;
}

static void print_time(const char* how, double nanoseconds) {
  if (nanoseconds > 0)
    printf("  %-26s %9.0f ns\n", how, nanoseconds);
  else
    printf("  %-26s cannot pin that much; see ulimit -l\n", how);
}

int main(void) {
  /* Where nothing can be pinned, this allocator falls back to ordinary memory. */
  const omp_alloctrait_t pinned = {omp_atk_pinned, omp_atv_true};
  const omp_allocator_handle_t allocator = omp_init_allocator(omp_default_mem_space, 1, &pinned);
  const long errors = run_pipeline(allocator);
  printf("pipeline: %d blocks of %d KiB filtered on the %s, %ld wrong results\n", kBlocks,
         kBytes / 1024, omp_get_num_devices() > 0 ? "device" : "host (no offload device)", errors);
  printf("pinned by: %s\n", ompmem_pinned_backend());
  printf("to allocate and free one pinned buffer:\n");
  print_time("omp_alloc", time_omp_alloc());
  print_time("one mmap+mlock per block", time_mlock());
  omp_destroy_allocator(allocator);
  return errors == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
