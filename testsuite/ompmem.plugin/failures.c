// Hooks tell a shortage from an error, give the reason, lose nothing, and survive the driver.
// test-links: unlinked
// test-backends: *-sim
// test-run:
// test-run: OMPMEM_SIM_HSA_SVM=none
// test-backends: hsa-sim
#include "testsuite/ompmem.plugin/plugins.h"
#include "testsuite/support/process.h"

static bool blames(const char* call) {
  return gives_a_reason() && strstr(HOOK(last_error)(), call) != NULL;
}

static void a_shortage_is_no_error(void) {
  void* memory = &memory;
  sim()->set_capacity(SIM_PINNED, 0);
  sim()->set_capacity(SIM_MANAGED, 0);
  CHECK(HOOK(page_locked_host_alloc)(&memory, MIB) && memory == NULL);
  CHECK(HOOK(usm_alloc)(0, MIB) == NULL && gives_a_reason());
  sim()->set_capacity(SIM_PINNED, SIZE_MAX);
  sim()->set_capacity(SIM_MANAGED, SIZE_MAX);

  memory = &memory;
  CHECK(HOOK(page_locked_host_alloc)(&memory, SIZE_MAX / 4) && memory == NULL);
  CHECK(HOOK(usm_alloc)(0, SIZE_MAX / 4) == NULL && HOOK(usm_alloc)(0, SIZE_MAX) == NULL);
}

static void* check_has_no_error(void* unused) {
  CHECK(!gives_a_reason());
  return unused;
}

static void pinning_fails_with(const char* call) {
  void* memory = NULL;
  break_call(call);
  CHECK(!HOOK(page_locked_host_alloc)(&memory, MIB) && blames(call));
  run_in_thread(check_has_no_error, NULL);
  mend_call(call);
}

static void sharing_fails_with(const char* call) {
  break_call(call);
  CHECK(HOOK(usm_alloc)(0, MIB) == NULL && blames(call));
  mend_call(call);
}

static bool unshare_memory(void* memory) { return HOOK(usm_free)(0, memory); }

static void a_refused_free_keeps(void* memory, bool (*release)(void*), const char* call) {
  const enum ompmem_plugin_memory kind = query(memory).memory;
  break_call(call);
  CHECK(!release(memory) && blames(call) && holds(memory, MIB, 1));
  check_is_known_as(kind, memory, MIB);
  mend_call(call);
  CHECK(release(memory));
}

static void freeing_after_the_driver_succeeds(void) {
  void* pinned = pin(MIB);
  void* shared = share(0, MIB);
  sim()->shut_down();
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
  CHECK_EQ(pinned_bytes() + usm_bytes(), 0);
  freeing_after_the_driver_succeeds();
  return 0;
}
