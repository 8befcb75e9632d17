// The spaces and allocators for chosen devices give the memory that they name, or the null handle.
// test-links: linked without-libgomp
// test-backends: *-sim
// test-needs: gcn
// test-stderr: 0-1 ^ompmem: cannot get
// test-run: OMPMEM_SIM_DEVICES=3 select
// test-run: OMPMEM_SIM_DEVICES=3 OMPMEM_CHECK=1 lasting
// test-stderr: 1 ^ompmem: omp_destroy_allocator: .* is predefined
// test-run: OMPMEM_SIM_DEVICES=3 device-memory
// test-run: OMPMEM_SIM_DEVICES=3 refuse
// test-stderr: 8 ^ompmem: omp_get_device.*: there is no device (4|-3); use a number from 0 to 2
// test-stderr: 4 ^ompmem: omp_get_devices_.*(are no list|no device is listed)
// test-stderr: 4 ^ompmem: omp_get_.* is no predefined memory space
// test-stderr: 4 ^ompmem: omp_get_memspace_.*(omp_null_mem_space|4711 is no memory space)
// test-run: OMPMEM_SIM_DEVICES=3 OMPMEM_SIM_ATTRIBUTE=1:83=0,2:83=0,2:19=0 without-usm
// test-backends: cuda-sim
// test-stderr: 2 ^ompmem: omp_get_devices_all_.* reach neither
// test-run: host-alone
// test-backends: mlock
#include "testsuite/ompmem.six/six.h"

enum { HOST = 3 };
static const int two[] = {1, 2};

static void check_shared(omp_allocator_handle_t allocator, unsigned devices) {
  const struct sim_allocation memory = sample(allocator);
  CHECK_EQ(memory.kind, SIM_MANAGED);
  CHECK_EQ(memory.accessible & devices, devices);
  CHECK(on_hsa() || (devices >> memory.device & 1));
  CHECK(!grants(allocator, opaque(SIZE_MAX / 2)));
}

static void check_on_device(omp_allocator_handle_t allocator, int device) {
  const struct sim_allocation memory = sample(allocator);
  CHECK_EQ(memory.kind, SIM_DEVICE);
  CHECK_EQ(memory.device, device);
}

static void each_routine_selects(void) {
  check_shared(plain(omp_get_devices_memspace(2, two, BASE)), 6);
  check_shared(omp_get_devices_allocator(2, two, BASE), 6);
  check_shared(plain(omp_get_devices_and_host_memspace(1, two, BASE)), 2);
  check_shared(omp_get_devices_and_host_allocator(1, two, BASE), 2);
  check_shared(plain(omp_get_device_and_host_memspace(2, omp_high_bw_mem_space)), 4);
  check_shared(omp_get_device_and_host_allocator(2, BASE), 4);
  check_shared(plain(omp_get_devices_all_memspace(BASE)), 7);
  check_shared(omp_get_devices_all_allocator(BASE), 7);
  const int with_host[] = {HOST, 1, 1};
  CHECK_EQ(omp_get_devices_memspace(3, with_host, BASE), omp_get_device_and_host_memspace(1, BASE));
  CHECK_EQ(sample(omp_get_device_allocator(HOST, BASE)).kind, SIM_PAGEABLE);
  CHECK_EQ(sample(plain(omp_get_device_memspace(-1, BASE))).kind, SIM_PAGEABLE);

  // The memory stays that of its device, whatever the default is.
  omp_set_default_device(HOST);
  check_shared(omp_get_device_and_host_allocator(2, BASE), 4);

  const int nodes = omp_get_memspace_num_resources(BASE);
  CHECK(nodes >= 1);
  CHECK_EQ(omp_get_memspace_num_resources(omp_get_device_memspace(1, BASE)), 1);
  CHECK_EQ(omp_get_memspace_num_resources(omp_get_devices_memspace(2, two, BASE)), nodes + 2);
  CHECK_EQ(omp_get_memspace_num_resources(ompx_unified_shared_mem_space), nodes + 3);
  CHECK_EQ(omp_get_memspace_pagesize(omp_get_devices_all_memspace(BASE)), getpagesize());

  // The fallback is null_fb unless another is named.
  const omp_memspace_handle_t space = omp_get_device_and_host_memspace(0, BASE);
  CHECK(has_left(ALLOCATOR_IN(space, POOL_SIZE(1000)), 1000));
  CHECK(grants(ALLOCATOR_IN(space, POOL_SIZE(1000), {omp_atk_fallback, omp_atv_default_mem_fb}),
               2000));
  CHECK_EQ(sample(ALLOCATOR_IN(space, PINNED)).kind, SIM_PINNED);
}

static void allocators_last(void) {
  const omp_allocator_handle_t allocator = omp_get_devices_all_allocator(BASE);
  omp_destroy_allocator(allocator);
  CHECK(grants(allocator, 100));
  CHECK_EQ(omp_get_devices_all_allocator(BASE), allocator);
}

static bool device_holds(void* block, size_t size, int byte) {
  static char bytes[MIB];
  sim()->copy(bytes, block, size);
  return holds(bytes, size, byte);
}

static void device_memory_goes_through_the_driver(void) {
  // The HSA runtime offers libgomp the memory of the first GPU only.
  if (on_hsa() && dlsym(RTLD_DEFAULT, "omp_get_num_devices") != NULL) {
    check_on_device(omp_get_device_allocator(0, BASE), 0);
    return;
  }
  const omp_allocator_handle_t allocator = omp_get_device_allocator(1, BASE);
  const omp_memspace_handle_t space = omp_get_device_memspace(2, BASE);
  check_on_device(allocator, 1);
  check_on_device(plain(space), 2);

  void* block = filled(omp_alloc(5000, omp_default_mem_alloc), 5000, 7);
  block = omp_realloc(block, 6000, allocator, omp_null_allocator);
  CHECK(sim_has(sim(), SIM_DEVICE, block, 6000) && device_holds(block, 5000, 7));
  const uintptr_t dirty = address_of(block);
  block = omp_realloc(block, MIB, omp_null_allocator, omp_null_allocator);
  CHECK(sim_has(sim(), SIM_DEVICE, block, MIB) && device_holds(block, 5000, 7));
  void* zeroed = omp_calloc(6000, 1, allocator);
  CHECK(address_of(zeroed) == dirty && device_holds(zeroed, 6000, 0));
  omp_free(zeroed, allocator);
  block = omp_realloc(block, 5000, plain(space), omp_null_allocator);
  CHECK(sim()->query(block).device == 2 && device_holds(block, 5000, 7));
  block = omp_realloc(block, 4000, omp_default_mem_alloc, omp_null_allocator);
  CHECK(is_plain(block, 4000) && holds(block, 4000, 7));
  omp_free(block, omp_null_allocator);

  // What the scratch pool cannot do, shared memory does.
  const omp_allocator_handle_t capped = ALLOCATOR_IN(space, POOL_SIZE(1000));
  CHECK(has_left(capped, 1000) && sample(capped).kind == SIM_MANAGED);
  CHECK(aligns_to(ALLOCATOR_IN(space, ALIGNED(4096)), 4096));
  CHECK_EQ(sample(ALLOCATOR_IN(space, ALIGNED(256))).kind, SIM_DEVICE);
}

static void each_routine_refuses(void) {
  const int bad[] = {0, 4};
  CHECK(omp_null_mem_space != omp_default_mem_space);
  CHECK_EQ(omp_get_devices_memspace(2, bad, BASE), omp_null_mem_space);
  CHECK_EQ(omp_get_devices_and_host_memspace(2, bad, BASE), omp_null_mem_space);
  CHECK_EQ(omp_get_device_memspace(-3, BASE), omp_null_mem_space);
  CHECK_EQ(omp_get_device_and_host_memspace(4, BASE), omp_null_mem_space);
  CHECK_EQ(omp_get_devices_allocator(2, bad, BASE), omp_null_allocator);
  CHECK_EQ(omp_get_devices_and_host_allocator(2, bad, BASE), omp_null_allocator);
  CHECK_EQ(omp_get_device_allocator(-3, BASE), omp_null_allocator);
  CHECK_EQ(omp_get_device_and_host_allocator(4, BASE), omp_null_allocator);

  CHECK_EQ(omp_get_devices_memspace(0, two, BASE), omp_null_mem_space);
  CHECK_EQ(omp_get_devices_memspace(-1, two, BASE), omp_null_mem_space);
  CHECK_EQ(omp_get_devices_allocator(1, NULL, BASE), omp_null_allocator);
  CHECK_EQ(omp_get_devices_and_host_allocator(1, NULL, BASE), omp_null_allocator);

  const omp_memspace_handle_t unknown = (omp_memspace_handle_t)4711;
  CHECK_EQ(omp_get_devices_all_memspace(unknown), omp_null_mem_space);
  CHECK_EQ(omp_get_devices_all_allocator(unknown), omp_null_allocator);
  CHECK_EQ(omp_get_devices_all_allocator(omp_null_mem_space), omp_null_allocator);
  CHECK_EQ(omp_get_device_memspace(0, omp_get_device_memspace(0, BASE)), omp_null_mem_space);

  CHECK_EQ(omp_get_memspace_num_resources(unknown), 0);
  CHECK_EQ(omp_get_memspace_num_resources(omp_null_mem_space), 0);
  CHECK_EQ(omp_get_memspace_pagesize(unknown), 0);
  CHECK_EQ(omp_get_memspace_pagesize(omp_null_mem_space), 0);
}

// Device 1 has no USM, and device 2 cannot reach pinned memory either.
static void pinned_memory_stands_in(void) {
  const struct sim_allocation memory = sample(omp_get_device_and_host_allocator(1, BASE));
  CHECK(memory.kind == SIM_PINNED && memory.device == 1);
  CHECK_EQ(omp_get_memspace_num_resources(omp_get_device_and_host_memspace(1, BASE)),
           omp_get_memspace_num_resources(BASE));
  CHECK_EQ(sample(omp_get_device_and_host_allocator(0, BASE)).kind, SIM_MANAGED);
  CHECK_EQ(omp_get_devices_all_memspace(BASE), omp_null_mem_space);
  CHECK_EQ(omp_get_devices_all_allocator(BASE), omp_null_allocator);
}

static void the_host_alone_is_ordinary(void) {
  const omp_memspace_handle_t space = omp_get_devices_all_memspace(BASE);
  CHECK_EQ(space, omp_get_device_memspace(0, BASE));
  CHECK(is_plain(omp_alloc(100, plain(space)), 100));
  CHECK(is_plain(omp_alloc(100, omp_get_devices_all_allocator(BASE)), 100));
  CHECK(grants(ALLOCATOR_IN(space, POOL_SIZE(1000)), 2000));
  CHECK(is_plain(omp_alloc(100, omp_init_allocator(omp_null_mem_space, 0, NULL)), 100));
  CHECK_EQ(omp_get_memspace_pagesize(BASE), getpagesize());
}

int main(int argc, char** argv) {
  const char* what = argument(argc, argv, 1);
  require_device();
  if (equals(what, "select"))
    each_routine_selects();
  else if (equals(what, "lasting"))
    allocators_last();
  else if (equals(what, "device-memory"))
    device_memory_goes_through_the_driver();
  else if (equals(what, "refuse"))
    each_routine_refuses();
  else if (equals(what, "without-usm"))
    pinned_memory_stands_in();
  else
    the_host_alone_is_ordinary();
  return 0;
}
