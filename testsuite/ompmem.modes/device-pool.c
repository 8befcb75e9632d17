// The pool behind maps and omp_target_alloc. modes.exp also runs this in each mode.
// test-needs: nvptx
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_DEVICE_POOL=1 warm
// test-run: OMPMEM_DEVICE_POOL=8M bounded
// test-run: OMPMEM_DEVICE_POOL=50% shortage
// test-run: OMPMEM_DEVICE_POOL=on stacks
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_DEVICE_POOL=on context
// test-run: OMPMEM_DEVICE_POOL=on pause
// test-run: OMPMEM_DEVICE_POOL=on pending
// test-run: OMPMEM_DEVICE_POOL=4M model
// test-run: OMPMEM_DEVICE_POOL=0 off
// test-run: OMPMEM_DEVICE_POOL=on OMPMEM_OFFLOAD_HOOKS=0 off
// test-stderr: 1 ^ompmem: OMPMEM_DEVICE_POOL has no effect.*OMPMEM_OFFLOAD_HOOKS
#include "testsuite/ompmem.modes/support/arrays.h"
#include "testsuite/ompmem.modes/support/settling.h"
#include "testsuite/support/gpu_work.h"

static char table[4 * MIB];

static size_t held(void) { return sim()->live(SIM_DEVICE).bytes; }

// Opens the device, and returns what libgomp keeps there for itself.
static size_t own_bytes(void) {
  round_trip(table, 1);
  CHECK_EQ(omp_pause_resource(omp_pause_soft, omp_get_default_device()), 0);
  return held();
}

static uint64_t driver_calls_of_steps(void) {
  for (int step = 0; step < 25; step++) {
    if (step == 5) sim()->reset_counts();
    round_trip(table, 100);
    round_trip(table, 3 * MIB);
    for (size_t size = 1; size <= 16 * MIB; size = 3 * size + 1)
      omp_target_free(omp_target_alloc(size, omp_get_default_device()), omp_get_default_device());
  }
  return sim()->call_count("cuMemAlloc") + sim()->call_count("cuMemFree");
}

static void check_warm(void) {
  omp_set_default_device(omp_get_num_devices() - 1);
  CHECK_EQ(driver_calls_of_steps(), 0);
  check_only_open_device_is(omp_get_default_device());
}

static void check_off(void) { CHECK_EQ(driver_calls_of_steps(), 20 * 2 * (2 + 15)); }

static void check_bounded(void) {
  const size_t own = own_bytes();
  void* blocks[40];
  for (size_t i = 0; i < COUNT(blocks); i++) CHECK((blocks[i] = omp_target_alloc(3 * MIB, 0)));
  CHECK_EQ(held() - own, COUNT(blocks) * 3 * MIB);
  for (size_t i = 0; i < COUNT(blocks); i++) omp_target_free(blocks[i], 0);
  CHECK_LE(held() - own, 8 * MIB);
}

static void check_shortage(void) {
  sim()->set_capacity(SIM_DEVICE, own_bytes() + 64 * MIB);
  const size_t sizes[] = {100, 20 * MIB, 5 * MIB, 64 * MIB, 300 * KIB, 63 * MIB + 1};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    void* block = omp_target_alloc(sizes[i], 0);
    CHECK(block != NULL);
    omp_target_free(block, 0);
  }
  // Less than a chunk is left.
  CHECK(omp_target_alloc(63 * MIB + MIB / 2, 0) != NULL);
  round_trip(table, 100 * KIB);
}

// libgomp takes a kernel's stacks from the driver.
static void check_stacks(void) {
  sim()->set_capacity(SIM_DEVICE, 1024 * MIB);
  omp_target_free(omp_target_alloc(20 * MIB, 0), 0);
  CHECK(omp_target_alloc(1000 * MIB, 0) != NULL);
#pragma omp target teams distribute parallel for num_teams(64)
  for (int i = 0; i < 1; i++) continue;
  CHECK_EQ(sim()->launch_count(), 1);
}

// Like libgomp's own, an allocation makes its device the thread's.
static void check_context(void) {
  for (int i = 0; i < 4; i++) {
    CHECK(omp_target_alloc(100, i % 2) != NULL);
    CHECK_EQ(sim()->current_context().device, i % 2);
  }
}

static void check_pause(void) {
  const size_t own = own_bytes();
  round_trip(table, 3 * MIB);
  CHECK_LE(own + 3 * MIB, held());
  CHECK_EQ(own_bytes(), own);
}

// The driver's free would have waited for the work of any stream.
static void check_pending(void) {
  own_bytes();
  const uintptr_t stream = new_queue(0);
  for (size_t size = 512; size <= 8 * MIB; size *= 4) {
    void* block = omp_target_alloc(size, 0);
    sim()->submit(stream, block, size, 9);
    omp_target_free(block, 0);
    for (int i = 0; i < 3; i++) CHECK(!sim()->is_in_use(omp_target_alloc(size, 0), size));
  }
}

// Blocks never overlap, are aligned as the driver's are, and keep their contents.
static void check_model(void) {
  struct {
    void* block;
    size_t size;
  } live[32] = {{0}};
  unsigned seed = 16;
  for (int step = 0; step < 1500; step++) {
    const int i = rand_r(&seed) % (int)COUNT(live);
    if (live[i].block) {
      CHECK(holds_anywhere(live[i].block, live[i].size, i));
      omp_target_free(live[i].block, 0);
    }
    live[i].size = 1 + rand_r(&seed) % ((size_t)1 << (4 + rand_r(&seed) % 18));
    CHECK(is_aligned(live[i].block = omp_target_alloc(live[i].size, 0), 256));
    fill_anywhere(live[i].block, live[i].size, i);
  }
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*check)(void);
  } cases[] = {{"warm", check_warm},   {"bounded", check_bounded}, {"shortage", check_shortage},
               {"pause", check_pause}, {"pending", check_pending}, {"model", check_model},
               {"off", check_off},     {"stacks", check_stacks},   {"context", check_context}};
  for (size_t i = 0; i < COUNT(cases); i++)
    if (equals(argument(argc, argv, 1), cases[i].name)) return cases[i].check(), 0;
  FAIL("no such case");
}
