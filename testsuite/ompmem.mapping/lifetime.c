// libgomp forgets a chunk when it is released, and chunks may come and go during other regions, in
// a forked child and after libgomp has closed the device.
// test-needs: nvptx
// test-backends: mlock cuda-*
// test-run: OMPMEM_SIM_DEVICES=2 sizes
// test-run: OMPMEM_SIM_DEVICES=2 threads
// test-run: OMPMEM_SIM_DEVICES=2 exit
// test-run: OMPMEM_SIM_DEVICES=2 address
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=2 fork
// test-backends: cuda-sim
#include "testsuite/support/offload.h"
#include "testsuite/support/process.h"

static int* lasting;

static void use_on_every_device(int* items, bool shared) {
  numbered(items);
  for (int device = 0; device < devices_to_test(); device++) {
    uintptr_t seen = 0;
#pragma omp target device(device) map(items[:ITEMS]) map(from : seen)
    {
      for (int i = 0; i < ITEMS; i++) items[i]++;
      seen = (uintptr_t)items;
    }
    CHECK(grew_by(items, device + 1) && saw(seen, device, items, shared));
  }
}

static void release(void* block) {
  omp_free(block, omp_null_allocator);
  CHECK_EQ(omp_pause_resource(omp_pause_soft, omp_get_initial_device()), 0);
}

// Successive chunks overlap in all manner of ways.
static void* use_chunks_of_many_sizes(void* unused) {
  for (size_t round = 0; round < 12; round++) {
    const size_t size = (1 + round * 7 % 5) * MIB;
    char* block = new_block(size, true);
    use_on_every_device((int*)block, true);
    use_on_every_device((int*)(block + size - PAYLOAD), true);
    release(block);
  }
  return unused;
}

static void reuse_the_address_for_ordinary_memory(void) {
  int* block = new_block(4 * MIB, true);
  use_on_every_device(block, true);
  const struct sim_allocation chunk = sim()->query(block);
  release(block);
  CHECK_EQ(usm_bytes(), 0);

  int* items = mmap(chunk.base, chunk.size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  CHECK(items == chunk.base && !omp_target_is_present(items, 0) &&
        !omp_target_is_present(items, 1));
  CHECK(copied(0, 0));
  use_on_every_device(items, false);
  CHECK(copied(2, 2));
}

static void release_after_libgomp(void) {
  CHECK(grew_by(lasting, devices_to_test()));
  release(lasting);
}

// libgomp's own exit handler would call the driver.
static void release_in_the_child(void) {
  const uint64_t driver_calls = sim()->call_count(NULL);
  release(lasting);
  CHECK_EQ(sim()->call_count(NULL), driver_calls);
  _exit(0);
}

int main(int argc, char** argv) {
  const char* scenario = argument(argc, argv, 1);
  if (equals(scenario, "sizes")) {
    use_chunks_of_many_sizes(NULL);
    CHECK(copied(0, 0));
  } else if (equals(scenario, "threads")) {
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT(threads); i++)
      threads[i] = start_thread(use_chunks_of_many_sizes, NULL);
    for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
    CHECK(copied(0, 0));
  } else if (equals(scenario, "address")) {
    reuse_the_address_for_ordinary_memory();
  } else {
    if (equals(scenario, "exit")) CHECK_EQ(atexit(release_after_libgomp), 0);
    lasting = new_block(4 * MIB, true);
    use_on_every_device(lasting, true);
    if (equals(scenario, "fork")) run_in_child(release_in_the_child);
    use_on_every_device(lasting, true);
  }
  return 0;
}
