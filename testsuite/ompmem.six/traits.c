// Each trait of OpenMP 6.0 selects memory that honours it, or gives the null allocator.
// test-links: linked preloaded without-libgomp
// test-backends: *-sim
// test-needs: gcn
// test-run: OMPMEM_SIM_DEVICES=3 pin
// test-stderr: 1 ^ompmem: omp_init_allocator: pin_device is 1, but .* through (cuda|hsa) device 2
// test-run: OMPMEM_SIM_DEVICES=3 prefer
// test-run: OMPMEM_SIM_DEVICES=3 refuse
// test-stderr: 2 ^ompmem: omp_init_allocator: there is no device 9
// test-stderr: 2 ^ompmem: omp_init_allocator: .*_device is [03], but must be one of the devices
// test-stderr: 1 ^ompmem: omp_init_allocator: preferred_device names a GPU
// test-stderr: 3 ^ompmem: omp_init_allocator: (target_access|atomic_scope|part_size) is .*must be
// test-stderr: 1 ^ompmem: omp_init_allocator: .*access must be all or memspace
// test-run: coherent managed managed
// test-run: OMPMEM_HSA_COARSE_GRAINED=1 coherent pinned pinned
// test-backends: hsa-sim
// test-run: OMPMEM_HSA_COARSE_GRAINED=1 OMPMEM_SIM_HSA_NO_FINE_POOL=1 coherent none none
// test-backends: hsa-sim
// test-stderr: 3 ^ompmem: omp_init_allocator: no memory here gives
// test-run: OMPMEM_QUIET=1 OMPMEM_SIM_ATTRIBUTE=0:89=0,0:86=1 coherent pinned pinned
// test-backends: cuda-sim
// test-run: OMPMEM_QUIET=1 OMPMEM_SIM_ATTRIBUTE=0:89=0 coherent pinned none
// test-backends: cuda-sim
// test-stderr: 2 ^ompmem: omp_init_allocator: no memory here gives
// test-run: OMPMEM_SIM_DEVICES=3 OMPMEM_ALLOCATOR=omp_default_mem_space:pinned=true,pin_device=2,target_access=multiple,atomic_scope=device,part_size=4096 default pinned
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=3 OMPMEM_ALLOCATOR=ompx_unified_shared_mem_space:preferred_device=2,atomic_scope=all default managed
// test-run: OMPMEM_ALLOCATOR=omp_default_mem_space:pinned=true,pin_device=7 default pageable
// test-stderr: 1 ^ompmem: OMPMEM_ALLOCATOR=.*there is no device 7.*using omp_default_mem_alloc
#include "testsuite/ompmem.six/six.h"

// clang-format off
#define PIN_ON(device) {omp_atk_pin_device, (device)}
#define PREFER(device) {omp_atk_preferred_device, (device)}
#define MULTIPLE {omp_atk_target_access, omp_atv_multiple}
#define ATOMIC(scope) {omp_atk_atomic_scope, (scope)}
// clang-format on

// A program that has ompmem preloaded is not linked with the routine.
#define SPACE_OF(device) FUNCTION_IN(RTLD_DEFAULT, omp_get_device_memspace)(device, BASE)

enum { HOST = 3, ALL_SINCE_6 = 19 };

static void pins_through_the_device(void) {
  CHECK_EQ(sample(ALLOCATOR(PIN_ON(1))).kind, SIM_PAGEABLE);
  const struct sim_allocation memory = sample(ALLOCATOR(PINNED, PIN_ON(2)));
  CHECK(memory.kind == SIM_PINNED && (on_hsa() || memory.device == 2));
  CHECK_EQ(TRY_ALLOCATOR(PINNED, PIN_ON(1)), omp_null_allocator);
  CHECK_EQ(sample(ALLOCATOR(PINNED, PIN_ON(HOST))).kind, SIM_PINNED);
  CHECK_EQ(sample(ALLOCATOR(PINNED, PREFER(1))).kind, SIM_PINNED);
}

static void prefers_the_device(void) {
  const struct sim_allocation memory = sample(USM_ALLOCATOR(PREFER(2)));
  CHECK(memory.kind == SIM_MANAGED && memory.device == 2);
  if (on_hsa()) return;
  CHECK_EQ(sim()->call_count("cuMemAdvise"), 1);
  CHECK_EQ(sample(ompx_unified_shared_mem_alloc).device, 0);
  CHECK_EQ(sim()->call_count("cuMemAdvise"), 1);
  CHECK_EQ(sample(USM_ALLOCATOR(PREFER(HOST))).kind, SIM_MANAGED);
  CHECK_EQ(sim()->call_count("cuMemAdvise"), 2);
  CHECK_EQ(sample(ALLOCATOR(PINNED, PREFER(1))).device, 1);
}

static void refuses(void) {
  CHECK(!TRY_ALLOCATOR(PINNED, PIN_ON(9)) && !TRY_ALLOCATOR(PINNED, PREFER(9)));
  CHECK(!TRY_ALLOCATOR_IN(SPACE_OF(1), PINNED, PIN_ON(0)));
  CHECK(!TRY_ALLOCATOR_IN(SPACE_OF(1), PREFER(HOST)));
  CHECK(!TRY_ALLOCATOR(PREFER(1)));
  CHECK(!TRY_ALLOCATOR({omp_atk_target_access, omp_atv_all}));
  CHECK(!TRY_ALLOCATOR(ATOMIC(omp_atv_single)));
  CHECK(!TRY_ALLOCATOR({omp_atk_part_size, 0}));
  CHECK(!TRY_ALLOCATOR_IN(SPACE_OF(1), {omp_atk_access, omp_atv_thread}));
  CHECK_EQ(sample(ALLOCATOR_IN(SPACE_OF(1), {omp_atk_access, ALL_SINCE_6})).kind, SIM_MANAGED);
  CHECK(ALLOCATOR({omp_atk_access, omp_atv_device}) ==
        ALLOCATOR({omp_atk_access, omp_atv_memspace}));
}

static void check_gives(omp_allocator_handle_t allocator, const char* kind) {
  static const char* const kinds[] = {"pageable", "pinned", "managed", "device"};
  CHECK(equals(allocator == omp_null_allocator ? "none" : kinds[sample(allocator).kind], kind));
}

static void selects_coherent_memory(const char* if_multiple, const char* if_atomic) {
  const omp_memspace_handle_t usm = ompx_unified_shared_mem_space;
  check_gives(TRY_ALLOCATOR_IN(usm, MULTIPLE), if_multiple);
  check_gives(TRY_ALLOCATOR_IN(usm, ATOMIC(omp_atv_all)), if_atomic);
  check_gives(TRY_ALLOCATOR_IN(SPACE_OF(0), ATOMIC(ALL_SINCE_6)), if_atomic);
  check_gives(
      TRY_ALLOCATOR_IN(usm, ATOMIC(omp_atv_device), {omp_atk_target_access, omp_atv_single}),
      "managed");
  check_gives(TRY_ALLOCATOR(MULTIPLE, ATOMIC(omp_atv_all)), "pageable");
}

int main(int argc, char** argv) {
  const char* what = argument(argc, argv, 1);
  require_device();
  if (equals(what, "pin")) {
    pins_through_the_device();
  } else if (equals(what, "prefer")) {
    prefers_the_device();
  } else if (equals(what, "refuse")) {
    refuses();
  } else if (equals(what, "coherent")) {
    selects_coherent_memory(argument(argc, argv, 2), argument(argc, argv, 3));
  } else {
    check_gives(omp_get_default_allocator(), argument(argc, argv, 2));
    const struct sim_allocation memory = sample(omp_get_default_allocator());
    CHECK(memory.kind == SIM_PAGEABLE || memory.device == 2);
  }
  return 0;
}
