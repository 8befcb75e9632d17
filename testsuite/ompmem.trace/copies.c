// The trace's copies are those that the driver sees, by direction and kind of memory.
// test-needs: nvptx
// test-backends: cuda-sim
// test-run: OMPMEM_TRACE=$PWD/copies.trace
// test-run: OMPMEM_TRACE=$PWD/copies.trace OMPMEM_DEVICE_POOL=1
#include "testsuite/ompmem.trace/reader.h"
#include "testsuite/support/offload.h"

enum { TARGET, TARGET_DATA, ENTER_DATA, EXIT_DATA, UPDATE, MEMCPY };

static int resident[ITEMS];
#pragma omp declare target(resident)

// Of all since the last call. Returns the payloads that went either way.
static size_t agreed_payloads(void) {
  static struct trace before;
  const struct trace now = own_trace();
  size_t sum = 0;
  for (int back = 0; back < 2; back++) {
    for (int kind = 0; kind <= USM_KIND; kind++) {
      const size_t traced = now.copied[back][kind] - before.copied[back][kind];
      const size_t seen = sim()->bytes_copied((enum sim_direction)back, (enum sim_kind)kind);
      CHECK_EQ(traced, seen);
      sum += traced;
    }
  }
  before = now;
  sim()->reset_counts();
  return sum / PAYLOAD;
}

static void check_last_copy(int construct, int flags) {
  const struct trace trace = own_trace();
  CHECK_EQ(trace.last[COPY].detail, construct);
  CHECK_EQ(trace.last[COPY].flags, flags | FIRST_COPY);
  CHECK(trace.last[COPY].device == 0 && last_site_is_ours(&trace));
}

static void region(int* items) {
#pragma omp target map(items[:ITEMS])
  items[0]++;
}

static void structured(int* items) {
  region(items);
  check_last_copy(TARGET, FROM_DEVICE);
  CHECK_EQ(agreed_payloads(), 2);
#pragma omp target data map(items[:ITEMS])
  {
    region(items);
#pragma omp target data map(items[:ITEMS / 2]) if (0)
    CHECK_EQ(agreed_payloads(), 1);
#pragma omp target map(always, to : items[:ITEMS])
    items[0]++;
#pragma omp target update from(items[:ITEMS])
    check_last_copy(UPDATE, FROM_DEVICE);
    CHECK_EQ(agreed_payloads(), 2);
  }
  check_last_copy(TARGET_DATA, FROM_DEVICE);
  CHECK_EQ(agreed_payloads(), 1);
#pragma omp target map(items[:ITEMS]) if (0)
  items[0]++;
  CHECK_EQ(agreed_payloads(), 0);
}

static void act(int action, int* items, size_t count) {
  // clang-format off
  // NOLINTBEGIN(bugprone-branch-clone): the directives differ.
  if (action == 0) {
#pragma omp target enter data map(to : items[:count])
  } else if (action == 1) {
#pragma omp target enter data map(always, to : items[:count])
  } else if (action == 2) {
#pragma omp target exit data map(from : items[:count])
  } else if (action == 3) {
#pragma omp target exit data map(always, from : items[:count])
  } else if (action == 4) {
#pragma omp target exit data map(release : items[:count])
  } else if (action == 5) {
#pragma omp target exit data map(delete : items[:count])
  } else if (action == 6) {
#pragma omp target update to(items[:count])
  } else if (action == 7) {
#pragma omp target enter data map(alloc : items[:count])
  } else {
    region(items);
  }
  // NOLINTEND(bugprone-branch-clone)
  // clang-format on
}

static void random_constructs(int* const arrays[3]) {
  unsigned seed = 7;
  size_t payloads = 0;
  for (int i = 0; i < 400; i++) {
    act(rand_r(&seed) % 9, arrays[rand_r(&seed) % 3], i % 11 == 0 ? 0 : ITEMS);
    payloads += agreed_payloads();
  }
  CHECK_LE(100, payloads);
  for (int i = 0; i < 3; i++) act(5, arrays[i], ITEMS);
}

static void members_and_privates(void) {
  static struct { int in[ITEMS], unmapped[ITEMS], out[ITEMS]; } whole;
  static int table[ITEMS];
#pragma omp target map(to : whole.in) map(from : whole.out) firstprivate(table)
  whole.out[0] = whole.in[0] + table[0] + resident[0];
  CHECK_EQ(agreed_payloads(), 3);
}

static void deferred(int* items) {
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int i = 0; i < 2; i++) {
    // clang-format off
#pragma omp target enter data map(to : items[:ITEMS]) nowait depend(inout : items[0])
#pragma omp target map(items[:ITEMS]) nowait depend(inout : items[0])
    items[0]++;
#pragma omp target exit data map(from : items[:ITEMS]) nowait depend(inout : items[0])
    // clang-format on
  }
  CHECK_EQ(agreed_payloads(), 4);
}

static void routines(int* items) {
  const int host = omp_get_initial_device();
  const size_t volume[] = {2, ITEMS / 2}, zeroes[] = {0, 0};
  void* on_device = omp_target_alloc(PAYLOAD, 0);
  CHECK_EQ(omp_target_memcpy(on_device, items, PAYLOAD, 0, 0, 0, host), 0);
  check_last_copy(MEMCPY, 0);
  CHECK_EQ(omp_target_memcpy_rect(items, on_device, sizeof(int), 2, volume, zeroes, zeroes, volume,
                                  volume, host, 0),
           0);
  CHECK_EQ(omp_target_memcpy(items, resident, PAYLOAD, 0, 0, host, host), 0);
  CHECK_EQ(agreed_payloads(), 2);
  omp_target_free(on_device, 0);
}

int main(void) {
  int* const arrays[] = {calloc(1, PAYLOAD), omp_calloc(1, PAYLOAD, ompx_pinned_mem_alloc),
                         resident};
  int* const shared = new_items(true);
  region(shared);
  CHECK(agreed_payloads() == 0 && own_trace().spared == 2 * PAYLOAD);
  for (int i = 0; i < 2; i++) {
    structured(arrays[i]);
    deferred(arrays[i]);
    routines(arrays[i]);
  }
  routines(shared);
  random_constructs(arrays);
  const struct trace trace = own_trace();
  CHECK(trace.live[DEVICE_KIND] == 0 && trace.last[FREE].flags == MAPPED &&
        trace.counts[ON_HOST] == 0);
  members_and_privates();  // GCC 12 never frees that struct.
  free(arrays[0]);
  return 0;
}
