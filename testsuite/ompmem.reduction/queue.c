// Reduction queues without MPI. On a GPU, this is what proves the kernel.
// test-links: linked
// test-run: results
// test-backends: cuda-*
// test-run: OMPMEM_SIM_ATTRIBUTE=0:16=5 OMPMEM_SIM_CUDA_BLOCKS=3 OMPMEM_SIM_MISALIGN=1 races
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_CUDA_LAG=4 races
// test-backends: cuda-sim
// test-run: failures
// test-backends: cuda-sim
// test-run: no-kernel
// test-backends: hsa-sim
#include "testsuite/ompmem.pools/support/calls.h"

#include <ompmem/reduction.h>

#include "testsuite/support/driver_calls.h"

enum { BYTES = 320 << 10, IDLE_MICROSECONDS = 10000, ILLEGAL_ADDRESS = 700 };

static char *on_device, *incoming, *outgoing;
static ompmem_range buffers[3];
static ompmem_reduction_queue queue;
static unsigned seed = 1;

static size_t below(size_t limit) { return (size_t)rand_r(&seed) % limit; }

static void begin(void) { CHECK_OK(ompmem_reduction_begin(buffers, COUNT(buffers), &queue)); }

static void use_device_memory(void* memory) {
  buffers[0] = (ompmem_range){on_device = memory, BYTES};
}

// The device's array gets random values and then itself `op` others; `expected` gets the answer.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define PREPARE(T, Exact, random)                                                         \
  for (size_t i = 0; i < count; i++) {                                                    \
    const T a = ((T*)outgoing)[i] = (T)(random), b = ((T*)incoming)[i] = (T)(random);     \
    ((T*)expected)[i] = op == OMPMEM_REDUCE_SUM                ? (T)((Exact)a + (Exact)b) \
                        : op == OMPMEM_REDUCE_PRODUCT          ? (T)((Exact)a * (Exact)b) \
                        : (op == OMPMEM_REDUCE_MIN) == (a < b) ? a                        \
                                                               : b;                       \
  }                                                                                       \
  return sizeof(T)
// NOLINTEND(bugprone-macro-parentheses)

static uint64_t bits(void) {
  return below(RAND_MAX) << 33 ^ below(RAND_MAX) << 16 ^ below(RAND_MAX);
}

static size_t prepare(ompmem_reduction_op op, ompmem_reduction_type type, size_t count,
                      void* expected) {
  switch (type) {
    case OMPMEM_REDUCE_INT8: PREPARE(int8_t, uint64_t, bits());
    case OMPMEM_REDUCE_UINT8: PREPARE(uint8_t, uint64_t, bits());
    case OMPMEM_REDUCE_INT16: PREPARE(int16_t, uint64_t, bits());
    case OMPMEM_REDUCE_UINT16: PREPARE(uint16_t, uint64_t, bits());
    case OMPMEM_REDUCE_INT32: PREPARE(int32_t, uint64_t, bits());
    case OMPMEM_REDUCE_UINT32: PREPARE(uint32_t, uint64_t, bits());
    case OMPMEM_REDUCE_INT64: PREPARE(int64_t, uint64_t, bits());
    case OMPMEM_REDUCE_UINT64: PREPARE(uint64_t, uint64_t, bits());
    case OMPMEM_REDUCE_FLOAT: PREPARE(float, float, (int32_t)bits() / 7.0);
    default: PREPARE(double, double, (int32_t)bits() / 7.0);
  }
}

// One kernel sees the same pinned addresses with new contents each time.
static void check_step(ompmem_reduction_op op, ompmem_reduction_type type, size_t count) {
  static uint64_t expected[BYTES / 8], fetched[BYTES / 8];
  const size_t size = count * prepare(op, type, count, expected);
  char* array = on_device + 8 * below(64);
  ompmem_reduction_step step = {op, type, count, outgoing, NULL, array, NULL};
  CHECK_OK(ompmem_reduction_post(queue, &step));
  step = (ompmem_reduction_step){op, type, count, array, incoming, array, outgoing};
  filled(outgoing + size, 64, 0x5a);
  CHECK_OK(ompmem_reduction_post(queue, &step));
  CHECK_OK(ompmem_reduction_wait(queue));
  CHECK_OK(ompmem_copy(fetched, array, size));
  if (memcmp(outgoing, expected, size) != 0 || memcmp(fetched, expected, size) != 0)
    FAIL("operation %d on %zu of type %d is wrong", op, count, type);
  CHECK(holds(outgoing + size, 64, 0x5a));
}

static void check_a_step(void) { check_step(OMPMEM_REDUCE_SUM, OMPMEM_REDUCE_INT32, 9001); }

static void every_operation_and_type(void) {
  begin();
  for (int type = OMPMEM_REDUCE_INT8; type <= OMPMEM_REDUCE_DOUBLE; type++)
    for (int op = OMPMEM_REDUCE_SUM; op <= OMPMEM_REDUCE_MAX; op++)
      check_step(op, type, below(BYTES / 8 - 64));
  const size_t edges[] = {0, 1, 255, 256, 257, 511, 512, 513, 8191, 8192, 8193};
  for (size_t i = 0; i < COUNT(edges); i++)
    check_step(OMPMEM_REDUCE_SUM, OMPMEM_REDUCE_DOUBLE, edges[i]);
  CHECK_OK(ompmem_reduction_end(queue));
}

// Each step counts, so one that is lost or repeated shows. They come around the time of leaving.
static void posts_race_with_leaving(int steps) {
  enum { ITEMS = 10000 };
  int32_t *ones = (int32_t*)incoming, *totals = (int32_t*)outgoing;
  for (int i = 0; i < ITEMS; i++) ones[i] = 1, totals[i] = 0;
  const ompmem_reduction_step step = {
      OMPMEM_REDUCE_SUM, OMPMEM_REDUCE_INT32, ITEMS, totals, ones, totals, NULL};
  begin();
  for (int i = 0; i < steps; i++) {
    CHECK_OK(ompmem_reduction_post(queue, &step));
    CHECK_OK(ompmem_reduction_wait(queue));
    usleep(IDLE_MICROSECONDS - 300 + below(i % 2 ? 400 : 3000));
  }
  CHECK_OK(ompmem_reduction_end(queue));
  for (int i = 0; i < ITEMS; i++) CHECK_EQ(totals[i], steps);
}

static void push_owning_context(void) {
  enum { CONTEXT = 1 };
  void* context = NULL;
  CHECK(cuda_pointer_attribute(&context, CONTEXT, address_of(on_device)));
  CHECK_EQ(CUDA_CALL(cuCtxPushCurrent_v2, (void*), context), 0);
}

static void pop_context(void) {
  void* context = NULL;
  CHECK_EQ(CUDA_CALL(cuCtxPopCurrent_v2, (void**), &context), 0);
}

static void wait_for_the_device(void) {
  push_owning_context();
  CHECK_EQ(CUDA_CALL(cuCtxSynchronize, (void)), 0);
  pop_context();
}

static void leaves_when_idle_and_returns(void) {
  begin();
  check_a_step();
  wait_for_the_device();
  if (on_simulator()) sim()->reset_counts();
  check_a_step();
  if (on_simulator()) CHECK(sim()->launch_count() > 0);
  CHECK_OK(ompmem_reduction_end(queue));
  if (on_simulator()) CHECK_EQ(sim()->pending_work(), 0);
}

static void stays_resident_and_is_reused(void) {
  enum { ROUNDS = 20, STEPS = 10 };
  const ompmem_reduction_step step = {
      OMPMEM_REDUCE_MAX, OMPMEM_REDUCE_INT8, 9, incoming, NULL, on_device, NULL};
  sim()->reset_counts();
  for (int round = 0; round < ROUNDS; round++) {
    begin();
    for (int i = 0; i < STEPS; i++) CHECK_OK(ompmem_reduction_post(queue, &step));
    CHECK_OK(ompmem_reduction_end(queue));
  }
  CHECK(sim()->launch_count() < ROUNDS * STEPS);
  const char* never[] = {"cuMemHostAlloc",   "cuMemAlloc",    "cuStreamCreate",
                         "cuModuleLoadData", "cuMemFreeHost", "cuCtxSynchronize"};
  for (size_t i = 0; i < COUNT(never); i++) CHECK_EQ(sim()->call_count(never[i]), 0);
}

static void follows_the_default_stream(void) {
  const int byte = (int)below(256);
  push_owning_context();
  CHECK_EQ(CUDA_CALL(cuMemsetD8Async, (void*, unsigned char, size_t, void*), on_device, byte, BYTES,
                     NULL),
           0);
  pop_context();
  begin();
  const ompmem_reduction_step step = {
      OMPMEM_REDUCE_MAX, OMPMEM_REDUCE_INT8, BYTES, on_device, NULL, outgoing, NULL};
  CHECK_OK(ompmem_reduction_post(queue, &step));
  CHECK_OK(ompmem_reduction_end(queue));
  CHECK(holds(outgoing, BYTES, byte));
}

static void serves_a_context_of_the_programs(void) {
  void *context = NULL, *memory = NULL, *usual = on_device;
  CHECK_EQ(CUDA_CALL(cuCtxCreate_v2, (void**, unsigned, int), &context, 0, 0), 0);
  CHECK_EQ(CUDA_CALL(cuMemAlloc_v2, (void**, size_t), &memory, BYTES), 0);
  pop_context();
  const ompmem_range mixed[] = {{usual, BYTES}, {memory, BYTES}};
  CHECK_UNSUPPORTED(ompmem_reduction_begin(mixed, 2, &queue));
  use_device_memory(memory);
  follows_the_default_stream();
  CHECK_EQ(CUDA_CALL(cuCtxDestroy_v2, (void*), context), 0);  // With its idle queue's mailbox.
  use_device_memory(usual);
  follows_the_default_stream();
}

static void refuses_bad_input(void) {
  CHECK_INVALID(ompmem_reduction_begin(NULL, 1, &queue));
  CHECK_INVALID(ompmem_reduction_begin(buffers, 0, &queue));
  CHECK_INVALID(ompmem_reduction_begin(buffers, OMPMEM_REDUCTION_MOST_BUFFERS + 1, &queue));
  CHECK_INVALID(ompmem_reduction_begin(buffers + 1, 2, &queue));
  const ompmem_range pageable[] = {buffers[0], {&seed, 4}}, too_long = {on_device, MIB << 20};
  CHECK_UNSUPPORTED(ompmem_reduction_begin(pageable, 2, &queue));
  CHECK_UNSUPPORTED(ompmem_reduction_begin(&too_long, 1, &queue));
  CHECK(queue == NULL);
  begin();
  const int sum = OMPMEM_REDUCE_SUM, int32 = OMPMEM_REDUCE_INT32;
  const ompmem_reduction_step bad[] = {{0, int32, 1, incoming, NULL, outgoing, NULL},
                                       {sum, 11, 1, incoming, NULL, outgoing, NULL},
                                       {sum, int32, 1, NULL, NULL, outgoing, NULL},
                                       {sum, int32, 1, incoming, &seed, outgoing, NULL},
                                       {sum, int32, 1, incoming, NULL, outgoing, on_device + 2},
                                       {sum, int32, BYTES / 4 + 1, incoming, NULL, outgoing, NULL}};
  for (size_t i = 0; i < COUNT(bad); i++) CHECK_INVALID(ompmem_reduction_post(queue, &bad[i]));
  CHECK_INVALID(ompmem_reduction_post(queue, NULL));
  check_a_step();
  CHECK_OK(ompmem_reduction_end(queue));
  CHECK_STATUS(ompmem_reduction_wait(queue), OMPMEM_ERROR_INVALID_HANDLE);
}

static void fails_at_the_next_step(int error) {
  const ompmem_reduction_step step = {
      OMPMEM_REDUCE_MAX, OMPMEM_REDUCE_INT8, 1, incoming, NULL, outgoing, NULL};
  CHECK_OK(ompmem_reduction_post(queue, &step));
  CHECK_STATUS(ompmem_reduction_wait(queue), OMPMEM_ERROR_DRIVER);
  CHECK_STATUS(ompmem_reduction_post(queue, &step), OMPMEM_ERROR_DRIVER);
  CHECK_STATUS(ompmem_reduction_end(queue), OMPMEM_ERROR_DRIVER);
  CHECK_EQ(ompmem_last_driver_error(), error);
}

static void survives_failures(void) {
  enum { LAUNCH_FAILED = 719 };
  const char* calls[] = {"cuModuleLoadData", "cuModuleGetFunction", "cuStreamCreate",
                         "cuMemHostAlloc",   "cuStreamSynchronize", "cuLaunchKernel"};
  for (size_t i = 0; i < COUNT(calls); i++) {
    break_call(calls[i]);
    CHECK_STATUS(ompmem_reduction_begin(buffers, COUNT(buffers), &queue), OMPMEM_ERROR_DRIVER);
    mend_call(calls[i]);
  }
  begin();
  wait_for_the_device();
  break_call("cuLaunchKernel");
  fails_at_the_next_step(CUDA_OPERATING_SYSTEM_ERROR);
  mend_call("cuLaunchKernel");

  // Kernels that die without a word in the mailbox, with the driver's error and without.
  sim()->set_run_kernels(0);
  begin();
  sim()->fail_call("cuStreamQuery", ILLEGAL_ADDRESS, 0, 1);
  fails_at_the_next_step(ILLEGAL_ADDRESS);
  begin();
  fails_at_the_next_step(LAUNCH_FAILED);
  sim()->set_run_kernels(1);
  leaves_when_idle_and_returns();
}

int main(int argc, char** argv) {
  const char* part = argument(argc, argv, 1);
  use_device_memory(take(pool_of(OMPMEM_KIND_DEVICE), BYTES));
  buffers[1] = (ompmem_range){incoming = take(pool_of(OMPMEM_KIND_PINNED), BYTES), BYTES};
  buffers[2] = (ompmem_range){outgoing = take(pool_of(OMPMEM_KIND_PINNED), BYTES), BYTES};
  const size_t pinned_before = on_simulator() ? sim()->live(SIM_PINNED).allocations : 0;

  if (equals(part, "no-kernel")) {
    CHECK_UNSUPPORTED(ompmem_reduction_begin(buffers, COUNT(buffers), &queue));
    CHECK(strstr(ompmem_last_error(), "no reduction kernel") != NULL);
  } else if (!dlsym(open_library("libompmem-plugin-cuda.so", RTLD_LAZY),
                    "GOMP_OFFLOAD_reduction_create")) {
    unsupported("configure found no compiler for PTX");
  } else if (equals(part, "failures")) {
    survives_failures();
  } else if (equals(part, "races")) {
    posts_race_with_leaving(20);
  } else {
    every_operation_and_type();
    posts_race_with_leaving(on_simulator() ? 20 : 150);
    leaves_when_idle_and_returns();
    if (on_simulator()) stays_resident_and_is_reused();
    if (!cuda_is_exclusive(0)) serves_a_context_of_the_programs();
    refuses_bad_input();
  }
  CHECK_OK(ompmem_reduction_release());
  if (on_simulator()) CHECK_EQ(sim()->live(SIM_PINNED).allocations, pinned_before);
  return 0;
}
