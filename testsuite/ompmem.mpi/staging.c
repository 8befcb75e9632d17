// What the collectives ask of the driver and of MPI, and how they fail. The program stands before
// some functions of MPI and ompmem, as a profiler would.
// test-needs: mpi
// test-links: linked
// test-backends: cuda-sim
// test-ranks: 3
// test-run: OMPMEM_SIM_DEVICES=3 OMPMEM_MPI_PIECE=64K small-pieces
// test-stderr: 1 ^ompmem: this rank cannot join a collective
// test-run: OMPMEM_SIM_DEVICES=3 default-pieces
// test-run: OMPMEM_SIM_DEVICES=3 setting 1.5m '" 1536 KiB "' +1572865 'from 1572864 to 1572865 bytes'
// test-run: OMPMEM_SIM_DEVICES=3 setting 4M lots 4M OMPMEM_MPI_PIECE
#include "testsuite/ompmem.mpi/support/buffers.h"
#include "testsuite/support/gpu_work.h"

#include <malloc.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

#define PIECE (64 * KIB)
enum { SMALL = 100, LARGE = 8 * PIECE / sizeof(int) };

static _Thread_local struct {
  int calls, agreements, calls_beside_download, calls_beside_upload, pageable_calls;
  size_t most_pinned;
  const char *send, *receive;  // The device buffers to watch.
  const void* last_sendbuf;
} seen;

static atomic_bool is_out_of_memory;
static int handled_errors, handled_class, aborts;

static ompmem_pool_stats pinned_stats(void) {
  ompmem_pool pool = NULL;
  ompmem_pool_stats stats = OMPMEM_POOL_STATS_INIT;
  CHECK(!ompmem_get_pool(OMPMEM_KIND_PINNED, OMPMEM_HOST, &pool));
  CHECK(!ompmem_pool_get_stats(pool, &stats));
  return stats;
}

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  if (type == MPI_INT64_T) {
    seen.agreements++;
  } else if (seen.receive != NULL) {
    const enum sim_kind kind = sim()->query(to).kind;
    CHECK(kind == SIM_PINNED || kind == SIM_PAGEABLE);
    seen.calls++;
    seen.last_sendbuf = from;
    seen.pageable_calls += kind == SIM_PAGEABLE;
    seen.calls_beside_download += sim()->is_in_use(seen.send, LARGE * sizeof(int));
    seen.calls_beside_upload += sim()->is_in_use(seen.receive, LARGE * sizeof(int));
    const size_t pinned = pinned_stats().live_bytes;
    if (pinned > seen.most_pinned) seen.most_pinned = pinned;
  }
  return PMPI_Allreduce(from, to, count, type, op, comm);
}

ompmem_status ompmem_pool_alloc(ompmem_pool pool, size_t size, void** block) {
  if (!is_out_of_memory) return FUNCTION_IN(RTLD_NEXT, ompmem_pool_alloc)(pool, size, block);
  *block = NULL;
  return ompmem_set_error(OMPMEM_ERROR_OUT_OF_MEMORY, 0, "no memory at all");
}

// It returns, and the rank can then make its call again.
int MPI_Abort(MPI_Comm comm, int code) {
  (void)comm, (void)code;
  CHECK_EQ(handled_errors, 1);
  aborts++;
  return MPI_SUCCESS;
}

static void note_error(MPI_Comm* comm, int* code, ...) {
  (void)comm;
  handled_errors++;
  MPI_Error_class(*code, &handled_class);
}

static void expect_error(int result, int error_class, const char* cause) {
  CHECK_EQ(handled_errors, error_class != MPI_SUCCESS);
  MPI_Error_class(result, &result);
  CHECK_EQ(result, error_class);
  if (error_class != MPI_SUCCESS) CHECK_EQ(handled_class, error_class);
  if (cause != NULL && strstr(ompmem_last_error(), cause) == NULL) FAIL("%s", ompmem_last_error());
  handled_errors = 0;
}

// Sums rank + i over the ranks, and checks the result if the call and `all_succeed` say so.
static int sum(ompmem_kind kind, int count, MPI_Comm comm, bool all_succeed) {
  const size_t size = count * sizeof(int);
  const bool was_out_of_memory = atomic_exchange(&is_out_of_memory, false);
  char *send = new_buffer(kind, rank, size), *receive = new_buffer(kind, rank, size);
  is_out_of_memory = was_out_of_memory;
  int* values = filled(malloc(size), size, 0);
  move_bytes(receive, values, size);
  for (int i = 0; i < count; i++) values[i] = rank + i;
  move_bytes(send, values, size);
  seen = (__typeof__(seen)){.send = send, .receive = receive};
  const int result = ompmem_allreduce(send, receive, count, MPI_INT, MPI_SUM, comm);
  seen.receive = NULL;
  move_bytes(values, receive, size);
  for (int i = 0; i < count && all_succeed; i++)
    CHECK_EQ(values[i], rank_count * i + rank_count * (rank_count - 1) / 2);
  CHECK(!ompmem_free(send) && !ompmem_free(receive));
  free(values);
  return result;
}

static void check_sum(ompmem_kind kind, int count) {
  expect_error(sum(kind, count, MPI_COMM_WORLD, true), MPI_SUCCESS, NULL);
}

static void check_one_rank_without_pinned_memory(void) {
  if (rank == 1) sim()->set_capacity(SIM_PINNED, 0);
  for (int count = SMALL; count <= LARGE; count += LARGE - SMALL) {
    check_sum(OMPMEM_KIND_DEVICE, count);
    CHECK_EQ(seen.pageable_calls, rank == 1 ? seen.calls : 0);
  }
  sim()->set_capacity(SIM_PINNED, SIZE_MAX);
}

static void check_traffic(void) {
  check_sum(OMPMEM_KIND_PAGEABLE, SMALL);
  CHECK(seen.calls == 1 && seen.agreements == 0 && seen.last_sendbuf == seen.send);
  check_sum(OMPMEM_KIND_PINNED, LARGE);
  CHECK(seen.calls == 1 && seen.agreements == 1 && seen.last_sendbuf == seen.send);
  check_sum(OMPMEM_KIND_USM, SMALL);
  CHECK(seen.calls == 1 && seen.agreements == 0 && seen.pageable_calls == 0);
  check_sum(OMPMEM_KIND_DEVICE, LARGE);
  CHECK_EQ(seen.calls, 8);
  CHECK_EQ(seen.calls_beside_download, 7);
  CHECK_EQ(seen.calls_beside_upload, 7);
  check_sum(OMPMEM_KIND_DEVICE, 8 * LARGE);
  CHECK_EQ(seen.calls, 64);
  CHECK(seen.most_pinned >= 4 * PIECE && seen.most_pinned <= 5 * PIECE);
  CHECK_EQ(pinned_stats().live_bytes, 0);
}

static void keep_last(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)in, (void)in_out, (void)count, (void)type;
}

static void check_huge_element_pins_nothing(void) {
  MPI_Datatype huge;
  MPI_Op op;
  MPI_Type_contiguous(LARGE, MPI_INT, &huge);
  MPI_Type_commit(&huge);
  MPI_Op_create(keep_last, 0, &op);
  char* data = new_buffer(OMPMEM_KIND_DEVICE, rank, LARGE * sizeof(int));
  fill_anywhere(data, LARGE * sizeof(int), rank);
  seen = (__typeof__(seen)){.send = data, .receive = data};
  CHECK_EQ(ompmem_allreduce(MPI_IN_PLACE, data, 1, huge, op, MPI_COMM_WORLD), MPI_SUCCESS);
  seen.receive = NULL;
  CHECK(seen.calls == 1 && seen.most_pinned == 0);
  CHECK(holds_anywhere(data, LARGE * sizeof(int), rank_count - 1));
  CHECK(!ompmem_free(data));
  MPI_Op_free(&op);
  MPI_Type_free(&huge);
}

static void check_heap_needs_no_driver(void) {
  CHECK(mallopt(M_MMAP_MAX, 0));
  int* values = filled(malloc(PIECE * 4), PIECE * 4, 0);
  const uint64_t before = sim()->call_count(NULL);
  int* last = values + PIECE - 1;
  CHECK_EQ(ompmem_allreduce(MPI_IN_PLACE, last, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_SUCCESS);
  CHECK_EQ(sim()->call_count(NULL), before);
  free(values);
}

static uint64_t driver_allocations(void) {
  const char* calls[] = {"cuMemHostAlloc",    "cuMemAlloc",     "cuMemAllocManaged",
                         "cuMemHostRegister", "cuStreamCreate", "cuEventCreate"};
  uint64_t count = 0;
  for (size_t i = 0; i < COUNT(calls); i++) count += sim()->call_count(calls[i]);
  return count;
}

static void check_warm_calls_allocate_nothing(int large, int calls) {
  const size_t size = (size_t)large * rank_count * sizeof(int);
  char* send = new_buffer(OMPMEM_KIND_DEVICE, rank, size);
  char* to = new_buffer(OMPMEM_KIND_DEVICE, rank, size);
  MPI_Comm all = MPI_COMM_WORLD;
  enum { CYCLE = 10 };
  uint64_t when_warm = 0;
  for (int i = -CYCLE; i < calls; i++) {
    if (i == 0) when_warm = driver_allocations();
    const int count = i % 2 ? SMALL : large, sort = (i + CYCLE) % 5;
    CHECK_EQ(sort == 0   ? ompmem_allreduce(MPI_IN_PLACE, to, count, MPI_INT, MPI_BOR, all)
             : sort == 1 ? ompmem_reduce(send, to, count, MPI_INT, MPI_BOR, 1, all)
             : sort == 2 ? ompmem_reduce_scatter_block(send, to, count, MPI_INT, MPI_BOR, all)
             : sort == 3 ? ompmem_scan(send, to, count, MPI_INT, MPI_BOR, all)
                         : ompmem_gather(send, count, MPI_INT, to, count, MPI_INT, 0, all),
             MPI_SUCCESS);
  }
  CHECK(when_warm > 0);
  CHECK_EQ(driver_allocations(), when_warm);
  CHECK(!ompmem_free(send) && !ompmem_free(to));
}

static void fail_copy_after(int copies) {
  sim()->fail_call("cuMemcpyAsync", CUDA_OPERATING_SYSTEM_ERROR, copies, 1);
}

static void check_lost_input_reaches_nobody(void) {
  if (rank == 2) {
    fail_copy_after(0);
    expect_error(sum(OMPMEM_KIND_DEVICE, SMALL, MPI_COMM_WORLD, false), MPI_ERR_OTHER, "copy");
    CHECK_EQ(seen.calls, 0);
  }
  check_sum(OMPMEM_KIND_DEVICE, SMALL);

  // No other rank depends on a root's input, or on that of a rank alone.
  char* data = new_buffer(OMPMEM_KIND_DEVICE, rank, sizeof(int));
  int out[3];
  MPI_Comm alone;
  MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &alone);
  for (int sort = 0; sort < 3; sort++) {
    if (rank == 0) fail_copy_after(0);
    expect_error(sort == 0   ? ompmem_reduce(data, out, 1, MPI_INT, MPI_BOR, 0, MPI_COMM_WORLD)
                 : sort == 1 ? ompmem_gather(data, 1, MPI_INT, out, 1, MPI_INT, 0, MPI_COMM_WORLD)
                             : ompmem_scan(data, out, 1, MPI_INT, MPI_BOR, alone),
                 rank == 0 ? MPI_ERR_OTHER : MPI_SUCCESS, NULL);
  }
  MPI_Comm_free(&alone);
  CHECK(!ompmem_free(data));
  CHECK_EQ(aborts, rank == 2);
}

// Only a call that is cut tells the other ranks. Otherwise their results are right.
static void check_failures(void) {
  for (int count = SMALL; count <= LARGE; count += LARGE - SMALL) {
    const int on_others = count == LARGE ? MPI_ERR_OTHER : MPI_SUCCESS;
    const char* others_cause = count == LARGE ? "another rank" : NULL;
    is_out_of_memory = rank == 1;
    int result = sum(OMPMEM_KIND_DEVICE, count, MPI_COMM_WORLD, count == SMALL && rank != 1);
    is_out_of_memory = false;
    expect_error(result, rank == 1 ? MPI_ERR_NO_MEM : on_others,
                 rank == 1 ? "no memory at all" : others_cause);

    if (rank == 2) fail_copy_after(1);
    result = sum(OMPMEM_KIND_DEVICE, count, MPI_COMM_WORLD, count == SMALL && rank != 2);
    expect_error(result, rank == 2 ? MPI_ERR_OTHER : on_others, rank == 2 ? "copy" : others_cause);
    check_sum(OMPMEM_KIND_DEVICE, count);
  }
  int in = 0, out = 0;
  MPI_Comm all = MPI_COMM_WORLD;
  expect_error(ompmem_scan(&in, &out, -1, MPI_INT, MPI_SUM, all), MPI_ERR_COUNT, NULL);
  expect_error(ompmem_reduce(&in, &out, 1, MPI_INT, MPI_SUM, 3, all), MPI_ERR_ROOT, NULL);
  expect_error(ompmem_gather(&in, 1, MPI_DATATYPE_NULL, &out, 1, MPI_INT, 0, all), MPI_ERR_TYPE,
               NULL);
  expect_error(ompmem_exscan(&in, &out, 1, MPI_INT, MPI_OP_NULL, all), MPI_ERR_OP, NULL);
}

static void* sum_repeatedly(void* comm) {
  for (int i = 0; i < 6; i++)
    CHECK_EQ(sum(OMPMEM_KIND_DEVICE, i % 2 ? LARGE : SMALL, *(MPI_Comm*)comm, true), MPI_SUCCESS);
  return NULL;
}

static void check_threads(void) {
  MPI_Comm comms[2];
  pthread_t thread;
  for (int i = 0; i < 2; i++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  CHECK_EQ(pthread_create(&thread, NULL, sum_repeatedly, &comms[0]), 0);
  sum_repeatedly(&comms[1]);
  pthread_join(thread, NULL);
  for (int i = 0; i < 2; i++) MPI_Comm_free(&comms[i]);
}

int main(int argc, char** argv) {
  start_ranks(MPI_THREAD_MULTIPLE);
  require_device();
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  if (equals(argument(argc, argv, 1), "setting")) {
    setenv("OMPMEM_MPI_PIECE", argument(argc, argv, 2 + rank), 1);
    for (int i = 0; i < 2; i++)
      expect_error(sum(OMPMEM_KIND_PAGEABLE, SMALL, MPI_COMM_WORLD, false), MPI_ERR_ARG,
                   argument(argc, argv, 5));
    return MPI_Finalize();
  }
  if (equals(argv[1], "default-pieces")) {
    check_sum(OMPMEM_KIND_DEVICE, 9 * MIB / sizeof(int));
    CHECK_EQ(seen.calls, 3);
    CHECK_EQ(omp_get_default_device(), 0);  // As after cudaSetDevice.
    check_warm_calls_allocate_nothing(9 * MIB / sizeof(int), 10);
  } else {
    omp_set_default_device(rank);
    check_one_rank_without_pinned_memory();
    check_traffic();
    check_huge_element_pins_nothing();
    check_heap_needs_no_driver();
    check_warm_calls_allocate_nothing(PIECE / 2, 1000);
    check_failures();
    check_lost_input_reaches_nobody();
    check_threads();
  }
  for (int device = 0; device < rank_count; device++) {
    const struct sim_device state = sim()->device(device);
    CHECK_EQ(state.primary_retains + state.contexts_created > 0, device == rank);
  }
  CHECK_EQ(sim()->violations(), 0);
  return MPI_Finalize();
}
