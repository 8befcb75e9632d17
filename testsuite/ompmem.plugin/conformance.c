// Every installed plugin keeps the contract: the backend's with its devices, the others with none.
// On mlock each meets the machine's real driver, or its absence.
// test-links: unlinked
// test-run: OMPMEM_SIM_DEVICES=3
// test-run: OMPMEM_SIM_MISALIGN=1
// test-backends: *-sim
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_SVM=none
// test-backends: hsa-sim
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_SVM=default
// test-backends: hsa-sim
#include "testsuite/ompmem.plugin/plugins.h"
#include "testsuite/support/process.h"

#include <glob.h>

static const size_t sizes[] = {1, 4097, MIB};

static int devices;

static void questions_open_no_device(void) {
  for (int device = 0; device < devices; device++) {
    CHECK(HOOK(can_page_lock)(device) && HOOK(can_share)(device));
    if (on_simulator()) CHECK_EQ(sim()->device(device).primary_retains, 0);
  }
}

static void check_is_unknown(void* address) {
  CHECK(query(address).memory == OMPMEM_PLUGIN_UNKNOWN && !HOOK(is_usm_ptr)(address));
}

static void other_memory_is_unknown(void) {
  int on_stack = 0;
  void* on_heap = filled(malloc(MIB), MIB, 0);
  check_is_unknown(&on_stack);
  check_is_unknown(on_heap);
  check_is_unknown(NULL);
  free(on_heap);
}

static void* use_usm(void* unused) {
  for (int device = 0; device < devices && device < 3; device++) {
    for (size_t i = 0; i < COUNT(sizes); i++) {
      void* memory = share(device, sizes[i]);
      CHECK(is_usm(memory, sizes[i]));
      check_is_known_as(OMPMEM_PLUGIN_USM, memory, sizes[i]);
      CHECK(query(memory).device == device || query(memory).device == -1);
      CHECK(HOOK(usm_free)(device, memory));
    }
  }
  return unused;
}

static void* use_pinned_memory(void* unused) {
  for (size_t i = 0; i < COUNT(sizes); i++) {
    void* memory = pin(sizes[i]);
    CHECK(is_pinned(memory, sizes[i]));
    check_is_known_as(OMPMEM_PLUGIN_PINNED, memory, sizes[i]);
    CHECK(HOOK(page_locked_host_free)(memory));
  }
  return unused;
}

static void freed_memory_is_unknown(void) {
  void* memory = share(0, MIB);
  CHECK(HOOK(usm_free)(0, memory));
  check_is_unknown(memory);
  memory = pin(MIB);
  CHECK(HOOK(page_locked_host_free)(memory));
  check_is_unknown(memory);
}

static void hooks_run_at_once(void) {
  pthread_t threads[4];
  for (size_t i = 0; i < COUNT(threads); i++)
    threads[i] = start_thread(i % 2 ? use_usm : use_pinned_memory, NULL);
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
}

static void check_devices(void) {
  if (on_simulator()) CHECK_EQ(devices, sim()->device_count());
  questions_open_no_device();
  other_memory_is_unknown();
  use_usm(NULL);
  init_device(devices - 1);
  use_pinned_memory(NULL);
  freed_memory_is_unknown();
  hooks_run_at_once();
  if (!on_simulator()) return;
  CHECK_EQ(pinned_bytes() + usm_bytes(), 0);
  CHECK_EQ(sim()->current_context().stack_depth, 0);
}

int main(void) {
  enum { TYPE_NVIDIA = 5, TYPE_RADEON = 8 };
  glob_t paths;
  CHECK_EQ(chdir(setting("TEST_LIBDIR")), 0);
  CHECK_EQ(glob("./libompmem-plugin-*.so", 0, NULL, &paths), 0);
  bool found_devices = false;
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    devices = open_plugin(paths.gl_pathv[i]);
    const char* name = HOOK(get_name)();
    CHECK(*name != '\0' && strstr(paths.gl_pathv[i], name) != NULL);
    if (on_mlock() || !equals(name, vendor_of_backend())) {
      CHECK(devices == 0 && gives_a_reason());
      continue;
    }
    CHECK_EQ(HOOK(get_type)(), on_hsa() ? TYPE_RADEON : TYPE_NVIDIA);
    found_devices = devices > 0;
    check_devices();
  }
  CHECK(found_devices || on_mlock());
  return 0;
}
