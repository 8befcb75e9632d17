// How the HSA plugin's memory is prepared and how it ends.
// test-links: unlinked
// test-backends: hsa-sim
// test-run: prepared
// test-run: prefetched
// test-run: OMPMEM_SIM_HSA_BUSY_FREES=1 forgotten
#include "testsuite/ompmem.plugin/plugins.h"
#include "testsuite/support/driver_calls.h"

static void svm_has_huge_pages(void) {
  const size_t size = 5 * MIB + 16;
  char* memory = share(0, size);
  // A child of the unified mode may pass strings of the heap to exec.
  CHECK_EQ(bytes_with_flag(memory, size, " dc "), 0);
  CHECK_EQ(address_of(memory) % (2 * MIB), 0);
  if (access("/sys/kernel/mm/transparent_hugepage", F_OK) == 0)
    CHECK_EQ(bytes_with_flag(memory, size, " hg "), size);
}

static void a_free_waits_for_prefetches(void) {
  char* memory = share(0, MIB);
  sim()->fail_call("hsa_amd_svm_prefetch_async", HSA_GENERIC_ERROR, 0, 1);
  CHECK(!HOOK(prefetch)(0, memory, MIB, 0));
  CHECK(HOOK(prefetch)(0, memory, MIB, 0) && HOOK(prefetch)(0, memory, MIB, -1));
  CHECK_EQ(sim()->pending_work(), 2);
  CHECK(HOOK(usm_free)(0, memory));
  sim()->complete_all();
  CHECK_EQ(sim()->violations(), 0);
}

// After false, ompmem would go on handing out memory that no GPU can reach.
static void a_free_that_loses_the_memory_counts_as_done(void) {
  char* memory = pin(MIB);
  CHECK(HOOK(page_locked_host_free)(memory));
  CHECK_EQ(sim()->query(memory).accessible, 0);
}

int main(int argc, char** argv) {
  const char* part = argument(argc, argv, 1);
  open_plugin_of_backend();
  if (equals(part, "prepared")) {
    svm_has_huge_pages();
  } else if (equals(part, "prefetched")) {
    a_free_waits_for_prefetches();
  } else {
    a_free_that_loses_the_memory_counts_as_done();
  }
  return 0;
}
