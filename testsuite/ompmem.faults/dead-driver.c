// When a driver dies or shuts down mid-run, live blocks stay whole, cached ones are still handed
// out, new chunks come from the fallback, and each trouble is told once.
// test-links: without-libgomp
// test-backends: *-sim
// test-stderr: 1 ^ompmem: (cuda|hsa) device 0 cannot allocate pinned memory
// test-stderr: 0-2 ^ompmem: (cuda|hsa) device 0 cannot free
// test-stderr: 0-2 ^ompmem: cannot (pin|get)
// test-run: dies
// test-run: shuts-down
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"

static void for_each_call(void (*action)(const char*)) {
  const char* purposes[] = {"pin", "unpin", "share", "unshare"};
  for (size_t i = 0; i < COUNT(purposes); i++)
    if (call_to(purposes[i]) != NULL) action(call_to(purposes[i]));
  action(on_hsa() ? "hsa_amd_pointer_info" : "cuPointerGetAttributes");
}

static void check_requests(omp_allocator_handle_t allocator, enum sim_kind kind) {
  void* cached = omp_alloc(100, allocator);
  CHECK(sim_has(sim(), kind, cached, 100));
  omp_free(cached, allocator);

  const uint64_t calls = sim()->call_count(NULL);
  void* fresh = omp_alloc(64 * MIB, allocator);
  CHECK(is_plain(fresh, 64 * MIB));
  CHECK(sim()->call_count(NULL) > calls);
  omp_free(fresh, allocator);
}

int main(int argc, char** argv) {
  const bool dies = equals(argument(argc, argv, 1), "dies");
  const omp_allocator_handle_t allocators[] = {ALLOCATOR(PINNED), ompx_unified_shared_mem_alloc};
  const size_t sizes[] = {100, 3 * MIB};
  void* live[4];
  for (size_t i = 0; i < COUNT(live); i++)
    live[i] = filled(omp_alloc(sizes[i / 2], allocators[i % 2]), sizes[i / 2], 'l');
  for (size_t i = 0; i < COUNT(allocators); i++) CHECK(grants(allocators[i], 8 * MIB));

  dies ? for_each_call(break_call) : sim()->shut_down();
  for (int round = 0; round < 5; round++) {
    check_requests(allocators[0], SIM_PINNED);
    check_requests(allocators[1], usm_kind());
    CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  }
  for (size_t i = 0; i < COUNT(live); i++) {
    CHECK(holds(live[i], sizes[i / 2], 'l'));
    omp_free(live[i], allocators[i % 2]);
  }
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(locked_bytes() + sim()->violations(), 0);
  if (!dies) return 0;

  for_each_call(mend_call);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(pinned_bytes() + usm_bytes(), 0);
  return 0;
}
