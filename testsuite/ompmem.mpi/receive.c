// ompmem_recv_alloc on rank 0, of what rank 1 sends synchronously.
// test-needs: mpi
// test-links: linked
// test-backends: mlock *-sim
// test-ranks: 2
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_PINNED_LIMIT=6M
// test-stderr: 0-1 ^ompmem: .*OMPMEM_PINNED_LIMIT
// test-stderr: 0+ ^(libgomp: nvptx_alloc error: out of memory)?$
#include "testsuite/ompmem.mpi/support/handled.h"
#include "testsuite/ompmem.pools/support/calls.h"
#include "testsuite/support/driver_calls.h"

#include <pthread.h>

enum { MOST = 2 << 20, THREADS = 3, MESSAGES_PER_THREAD = 20 };

static MPI_Comm comm;  // Its handler counts, while the world's is fatal.
static int numbers[MOST];
static ompmem_range on_gpu;
static int gpu = OMPMEM_HOST;

// MPI forbids a receive into elements that overlap, but neither implementation checks.
int MPI_Mrecv(void* buffer, int count, MPI_Datatype type, MPI_Message* message,
              MPI_Status* status) {
  MPI_Count size = 0, lower_bound = 0, extent = 0, true_extent = 0;
  MPI_Type_size_x(type, &size);
  MPI_Type_get_extent_x(type, &lower_bound, &extent);
  MPI_Type_get_true_extent_x(type, &lower_bound, &true_extent);
  CHECK(size <= true_extent && (count < 2 || size <= llabs(extent)));
  return PMPI_Mrecv(buffer, count, type, message, status);
}

struct received {
  void* buffer;
  int count, device;
  MPI_Status status;
};

static int receive(MPI_Datatype type, int source, int tag, bool near_gpu, struct received* it) {
  *it = (struct received){.buffer = it, .count = -5, .device = -5};
  return ompmem_recv_alloc(type, source, tag, comm, near_gpu ? &on_gpu : NULL, near_gpu,
                           &it->buffer, &it->count, &it->device, &it->status);
}

// True on the receiver.
static bool send_numbers(int count, int tag) {
  if (rank == 1) MPI_Ssend(numbers, count, MPI_INT, 0, tag, comm);
  return rank == 0;
}

// Two numbers in each element, at those indexes.
struct layout {
  int first, second, stride;
};

static MPI_Datatype type_of(struct layout layout) {
  MPI_Datatype pair, type;
  MPI_Type_create_indexed_block(2, 1, (int[]){layout.first, layout.second}, MPI_INT, &pair);
  MPI_Type_create_resized(pair, 0, layout.stride * (MPI_Aint)sizeof(int), &type);
  MPI_Type_commit(&type);
  MPI_Type_free(&pair);
  return type;
}

static int index_of(struct layout layout, int number) {
  return number / 2 * layout.stride + (number % 2 ? layout.second : layout.first);
}

// Returns the kind of memory that it arrived in.
static ompmem_kind check_message(struct layout layout, int count, bool near_gpu) {
  if (!send_numbers(count, 7)) return OMPMEM_KIND_PAGEABLE;
  MPI_Datatype type = type_of(layout);
  struct received it;
  CHECK_EQ(receive(type, MPI_ANY_SOURCE, MPI_ANY_TAG, near_gpu, &it), MPI_SUCCESS);
  int elements = 0, lowest = 0;
  MPI_Get_elements(&it.status, type, &elements);
  MPI_Type_free(&type);
  CHECK(it.status.MPI_SOURCE == 1 && it.status.MPI_TAG == 7 && elements == count);
  CHECK_EQ(it.count, count % 2 ? MPI_UNDEFINED : count / 2);
  CHECK_EQ(it.device, near_gpu && count ? gpu : OMPMEM_HOST);
  CHECK_EQ(it.buffer == NULL, count == 0);
  const ompmem_pointer_info info = info_of(it.buffer);
  CHECK(info.base == it.buffer && info.device == it.device);

  int* copy = malloc(info.size + 1);
  CHECK_OK(ompmem_copy(copy, it.buffer, info.size));
  for (int i = 0; i < count + count % 2; i++)
    if (index_of(layout, i) < lowest) lowest = index_of(layout, i);
  for (int i = 0; i < count; i++) {
    const size_t at = index_of(layout, i) - lowest;
    CHECK(at < info.size / sizeof *copy && copy[at] == numbers[i]);
  }
  free(copy);
  CHECK_OK(ompmem_free(it.buffer));
  return info.kind;
}

static void messages_arrive_whole(void) {
  static const struct layout layouts[] = {{0, 1, 2}, {0, 2, 5}, {3, 1, 4}, {-3, 1, 6}, {0, 1, -3}};
  // It spans 5 MB, which the budget would allow.
  check_message(layouts[3], MOST / 5, true);
  if (!on_mlock()) CHECK_EQ(stats_of(pool_of(OMPMEM_KIND_PINNED)).peak_reserved_bytes, 0);
  unsigned seed = 1;
  for (size_t i = 0; i < COUNT(layouts) * 8; i++) {
    const int count = i < COUNT(layouts) ? 0 : (int)random_size(&seed, 15);
    check_message(layouts[i % COUNT(layouts)], count, i % 2);
  }
  const ompmem_kind small = check_message(layouts[0], 2, false);
  const ompmem_kind large = check_message(layouts[0], MOST, false);
  if (rank == 0) CHECK(small == OMPMEM_KIND_PINNED && large == OMPMEM_KIND_PAGEABLE);
}

static void full_device_gives_host_memory(void) {
  if (on_mlock()) return;
  sim()->set_capacity(SIM_DEVICE, 0);
  struct received it;
  if (send_numbers(MOST, 0)) {
    CHECK_EQ(receive(MPI_INT, 1, 0, true, &it), MPI_SUCCESS);
    CHECK(it.device == OMPMEM_HOST && memcmp(it.buffer, numbers, sizeof numbers) == 0);
    CHECK_OK(ompmem_free(it.buffer));
  }
  sim()->set_capacity(SIM_DEVICE, SIZE_MAX);
}

static void* receive_some(void* seen) {
  for (int i = 0; i < MESSAGES_PER_THREAD; i++) {
    struct received it;
    CHECK_EQ(receive(MPI_INT, 1, MPI_ANY_TAG, false, &it), MPI_SUCCESS);
    CHECK_EQ(it.count, (it.status.MPI_TAG + 1) * 100);
    CHECK(memcmp(it.buffer, numbers, it.count * sizeof(int)) == 0);
    ((char*)seen)[it.status.MPI_TAG]++;
    CHECK_OK(ompmem_free(it.buffer));
  }
  return NULL;
}

static void threads_take_a_message_each(void) {
  char seen[THREADS * MESSAGES_PER_THREAD] = {0};
  pthread_t threads[THREADS];
  for (int tag = 0; rank == 1 && tag < (int)sizeof seen; tag++)
    MPI_Send(numbers, (tag + 1) * 100, MPI_INT, 0, tag, comm);
  if (rank != 0) return;
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, receive_some, seen);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  CHECK(holds(seen, sizeof seen, 1));
}

static void bad_arguments_leave_the_message(void) {
  if (!send_numbers(3, 0)) return;
  struct received it;
  MPI_Datatype uncommitted;
  MPI_Type_vector(2, 1, 2, MPI_INT, &uncommitted);
  CHECK_HANDLED(receive(uncommitted, 1, 0, false, &it), MPI_ERR_TYPE);
  MPI_Type_free(&uncommitted);
  CHECK_HANDLED(receive(MPI_DATATYPE_NULL, 1, 0, false, &it), MPI_ERR_TYPE);
  CHECK_HANDLED(receive(MPI_INT, 9, 0, false, &it), MPI_ERR_RANK);
  CHECK_HANDLED(
      ompmem_recv_alloc(MPI_INT, 1, 0, comm, NULL, 1, &it.buffer, &it.count, NULL, &it.status),
      MPI_ERR_ARG);
  CHECK_EQ(receive(MPI_INT, MPI_PROC_NULL, 0, true, &it), MPI_SUCCESS);
  CHECK(!it.buffer && it.count == 0 && it.status.MPI_SOURCE == MPI_PROC_NULL);
  CHECK_EQ(ompmem_recv_alloc(MPI_INT, 1, 0, comm, NULL, 0, &it.buffer, &it.count, NULL,
                             MPI_STATUS_IGNORE),
           MPI_SUCCESS);
  CHECK_EQ(it.count, 3);
  CHECK_OK(ompmem_free(it.buffer));
}

static void check_failure(MPI_Datatype type, int count, int expected) {
  if (!send_numbers(count, 5)) return;
  struct received it;
  CHECK_HANDLED(receive(type, 1, MPI_ANY_TAG, true, &it), expected);
  CHECK(!it.buffer && it.count == 0 && it.device == OMPMEM_HOST && it.status.MPI_TAG == 5);
}

static void check_failure_without_addresses(MPI_Datatype type, int count, int expected) {
  struct rlimit usual;
  CHECK_EQ(getrlimit(RLIMIT_AS, &usual), 0);
  const struct rlimit tight = {status_bytes("VmSize:") + MIB / 2, usual.rlim_max};
  if (rank == 0) CHECK_EQ(setrlimit(RLIMIT_AS, &tight), 0);
  check_failure(type, count, expected);
  CHECK_EQ(setrlimit(RLIMIT_AS, &usual), 0);
}

static void failures_release_the_sender(void) {
  MPI_Datatype sparse, empty;
  MPI_Type_create_resized(MPI_INT, 0, (MPI_Aint)1 << 42, &sparse);
  MPI_Type_contiguous(0, MPI_INT, &empty);
  MPI_Type_commit(&sparse);
  MPI_Type_commit(&empty);
  check_failure(sparse, 100001, MPI_ERR_NO_MEM);
  check_failure(empty, 1, MPI_ERR_COUNT);
  check_failure(empty, MOST - 1, MPI_ERR_COUNT);
  CHECK(!is_loaded("ompmem-discard"));
  check_failure_without_addresses(sparse, 4096, MPI_ERR_NO_MEM);
  check_failure_without_addresses(sparse, 100001, MPI_ERR_NO_MEM);
  MPI_Type_free(&sparse);
  MPI_Type_free(&empty);
  if (on_mlock()) return;
  const char* copy = on_hsa() ? "hsa_amd_memory_async_copy" : "cuMemcpyAsync";
  break_call(copy);
  check_failure(MPI_INT, 100000, MPI_ERR_OTHER);
  mend_call(copy);
}

int main(void) {
  start_ranks(MPI_THREAD_MULTIPLE);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  count_errors_of(comm);
  for (int i = 0; i < MOST; i++) numbers[i] = i + 1;
  ompmem_pool gpus_pool;
  if (!on_mlock()) gpu = 1;
  CHECK_OK(ompmem_get_pool(OMPMEM_KIND_DEVICE, gpu, &gpus_pool));
  void* data = take(gpus_pool, 100);
  on_gpu = (ompmem_range){data, 100};

  full_device_gives_host_memory();
  messages_arrive_whole();
  threads_take_a_message_each();
  bad_arguments_leave_the_message();
  failures_release_the_sender();

  CHECK_OK(ompmem_free(data));
  CHECK_EQ(stats_of(gpus_pool).live_bytes, 0);
  CHECK_EQ(stats_of(pool_of(OMPMEM_KIND_PINNED)).live_bytes, 0);
  CHECK_EQ(stats_of(pool_of(OMPMEM_KIND_PAGEABLE)).live_bytes, 0);
  // Though it is the default device.
  if (!on_mlock() && !on_hsa())
    CHECK_EQ(sim()->device(0).primary_retains + sim()->device(0).contexts_created, 0);
  MPI_Comm_free(&comm);
  return MPI_Finalize();
}
