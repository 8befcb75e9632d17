// Hooks tell a shortage from an error, give the reason, lose nothing, and survive the driver.
// test-links: unlinked
// test-backends: *-sim
// test-run:
// test-run: OMPMEM_SIM_HSA_SVM=none
// test-backends: hsa-sim
#include "testsuite/ompmem.plugin/plugins.h"
#include "testsuite/support/process.h"

// For the error that break_call plans.
static bool reports(const char* call) {
  bool is_shortage = true;
  const int code = HOOK(last_error_code)(&is_shortage);
  return blames(call) && !is_shortage &&
         code == (on_hsa() ? (int)HSA_GENERIC_ERROR : (int)CUDA_OPERATING_SYSTEM_ERROR);
}

static void a_shortage_is_no_error(void) {
  void* memory = &memory;
  sim()->set_capacity(SIM_PINNED, 0);
  sim()->set_capacity(SIM_MANAGED, 0);
  sim()->set_capacity(SIM_DEVICE, 0);
  CHECK(HOOK(page_locked_host_alloc)(&memory, MIB) && memory == NULL && is_out_of_memory());
  CHECK(HOOK(usm_alloc)(0, MIB) == NULL && gives_a_reason() && is_out_of_memory());
  CHECK(HOOK(device_alloc)(0, MIB) == NULL && gives_a_reason() && is_out_of_memory());
  sim()->set_capacity(SIM_DEVICE, SIZE_MAX);
  sim()->set_capacity(SIM_PINNED, SIZE_MAX);
  sim()->set_capacity(SIM_MANAGED, SIZE_MAX);

  memory = &memory;
  CHECK(HOOK(page_locked_host_alloc)(&memory, SIZE_MAX / 4) && memory == NULL);
  CHECK(HOOK(usm_alloc)(0, SIZE_MAX / 4) == NULL && is_out_of_memory());
  CHECK(HOOK(usm_alloc)(0, SIZE_MAX) == NULL && is_out_of_memory());
  CHECK(HOOK(device_alloc)(0, SIZE_MAX / 4) == NULL && is_out_of_memory());
}

static void* check_has_no_error(void* unused) {
  bool is_shortage = true;
  CHECK(!gives_a_reason() && HOOK(last_error_code)(&is_shortage) == 0 && !is_shortage);
  return unused;
}

static void pinning_fails_with(const char* call) {
  void* memory = NULL;
  break_call(call);
  CHECK(!HOOK(page_locked_host_alloc)(&memory, MIB) && reports(call));
  run_in_thread(check_has_no_error, NULL);
  mend_call(call);
}

static void sharing_fails_with(const char* call) {
  break_call(call);
  CHECK(HOOK(usm_alloc)(0, MIB) == NULL && reports(call));
  mend_call(call);
}

static bool unshare_memory(void* memory) { return HOOK(usm_free)(0, memory); }

static void a_refused_free_keeps(void* memory, bool (*release)(void*), const char* call) {
  const enum ompmem_plugin_memory kind = query(memory).memory;
  break_call(call);
  CHECK(!release(memory) && reports(call) && holds(memory, MIB, 1));
  check_is_known_as(kind, memory, MIB);
  mend_call(call);
  CHECK(release(memory));
}

#define CHECK_FAILS_WITH(call, success)                \
  do {                                                 \
    break_call(call);                                  \
    CHECK(!(success) && reports(call));                \
    mend_call(call);                                   \
    CHECK_EQ(sim()->current_context().stack_depth, 0); \
  } while (0)

static void device_memory_survives_errors(void) {
  char byte = 0;
  void* memory = HOOK(device_alloc)(0, MIB);
  CHECK_FAILS_WITH(on_hsa() ? call_to("pin") : "cuMemAlloc", HOOK(device_alloc)(0, MIB));
  CHECK_FAILS_WITH(on_hsa() ? call_to("unpin") : "cuMemFree", HOOK(device_free)(0, memory));
  CHECK_FAILS_WITH(on_hsa() ? "hsa_amd_memory_fill" : "cuMemsetD8Async",
                   HOOK(device_zero)(0, memory, MIB));
  CHECK_FAILS_WITH(on_hsa() ? "hsa_memory_copy" : "cuMemcpy",
                   HOOK(device_copy)(0, &byte, memory, 1));
  CHECK(HOOK(device_free)(0, memory));
  CHECK_EQ(sim()->live(SIM_DEVICE).bytes, 0);
}

// A wait that fails must never pass for one that has ended.
static void waits_survive_errors(void) {
  static const char* const fence_calls[] = {"cuDevicePrimaryCtxGetState", "cuCtxGetId",
                                            "cuCtxPushCurrent", "cuCtxSynchronize"};
  static const char* const mark_calls[] = {"cuStreamGetCtx", "cuCtxGetId", "cuStreamIsCapturing",
                                           "cuEventCreate", "cuEventRecord"};
  for (size_t i = 0; i < COUNT(fence_calls); i++)
    CHECK_FAILS_WITH(fence_calls[i], HOOK(fence)(0, NULL, 0));

  char byte = 0;
  bool reached = false;
  struct ompmem_plugin_marker marker;
  void* stream = new_stream(primary_context(0));
  sim()->submit((uintptr_t)stream, &byte, 1, 1);
  for (size_t i = 0; i < COUNT(mark_calls); i++)
    CHECK_FAILS_WITH(mark_calls[i], HOOK(mark_stream)(0, stream, &marker));
  CHECK(HOOK(mark_stream)(0, stream, &marker));
  CHECK_FAILS_WITH("cuEventQuery", HOOK(test_marker)(&marker, false, &reached) || reached);
  CHECK_FAILS_WITH("cuEventSynchronize", HOOK(test_marker)(&marker, true, &reached) || reached);
  CHECK(HOOK(test_marker)(&marker, true, &reached) && reached && byte == 1);
}

static void freeing_after_the_driver_succeeds(void) {
  void* pinned = pin(MIB);
  void* shared = share(0, MIB);
  void* on_device = HOOK(device_alloc)(0, MIB);
  struct ompmem_plugin_marker marker = mark(new_queue(0));
  sim()->shut_down();
  CHECK(HOOK(device_free)(0, on_device) && is_reached(&marker));
  if (!on_hsa()) {
    marker = mark(0);
    CHECK(is_reached(&marker) && HOOK(fence)(0, NULL, 0));
  }
  CHECK(HOOK(page_locked_host_free)(pinned) && unshare_memory(shared));
  CHECK(HOOK(usm_alloc)(0, MIB) == NULL);
}

int main(void) {
  CHECK_EQ(open_plugin_of_backend(), 1);
  init_device(0);
  a_shortage_is_no_error();
  pinning_fails_with(call_to("pin"));
  sharing_fails_with(call_to("share"));
  if (on_hsa()) pinning_fails_with("hsa_amd_agents_allow_access");
  if (usm_kind() == SIM_PINNED) sharing_fails_with("hsa_amd_agents_allow_access");
  a_refused_free_keeps(pin(MIB), HOOK(page_locked_host_free), call_to("unpin"));
  if (call_to("unshare") != NULL)
    a_refused_free_keeps(share(0, MIB), unshare_memory, call_to("unshare"));
  device_memory_survives_errors();
  if (!on_hsa()) waits_survive_errors();
  CHECK_EQ(pinned_bytes() + usm_bytes(), 0);
  freeing_after_the_driver_succeeds();
  return 0;
}
