// Pins in place on AMD GPUs. Where the kernel has SVM, the runtime keeps no record of a lock, and
// the unlock leaves the pages open.
// test-links: without-libgomp
// test-backends: hsa-sim
// test-run: any
// test-backends: hsa-gpu
// test-run: OMPMEM_SIM_DEVICES=2 svm
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_SVM=default svm
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_ALIASED_LOCKS=1 aliased
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_SVM=none aliased
#include "testsuite/ompmem.pointers/pointers.h"
#include "testsuite/support/gpu_work.h"

static bool by_svm;

static void a_pin_is_coherent_and_has_an_address(void) {
  char* range = map_pages(3) + 100;
  void *whole = NULL, *part = NULL;
  SUCCEEDS(ompmem_pin(range, 2 * PAGE, &whole));
  CHECK(whole == address_on_device(range) && is_pinned(range, 2 * PAGE));
  if (on_simulator()) {
    CHECK_EQ(whole == range, by_svm);
    CHECK_EQ(sim()->query(range).flags, SIM_FINE_GRAINED);
    CHECK_EQ(sim()->query(range).accessible, 3);
  }
  SUCCEEDS(ompmem_pin(range + PAGE, 8, &part));
  CHECK(part == (char*)whole + PAGE);
}

static bool device_holds(char* device, size_t size, int byte) {
  char* copy = map_pages(2);
  CHECK_EQ(HSA_CALL(hsa_memory_copy, (void*, void*, size_t), copy, device, size), 0);
  return holds(copy, size, byte);
}

static void copies_run_by_themselves(void) {
  char *device = allocate(OMPMEM_KIND_DEVICE, ompmem_device_count() - 1, 2 * PAGE),
       *host = map_pages(2);
  SUCCEEDS(ompmem_pin(filled(host, 2 * PAGE, 5), PAGE, NULL));
  ompmem_transfer transfer = NULL;
  SUCCEEDS(ompmem_copy_start(device, host + 8, PAGE - 8, &transfer));
  if (on_simulator()) CHECK_EQ(sim()->pending_work(), 1);
  SUCCEEDS(ompmem_copy_wait(transfer));
  CHECK(device_holds(device, PAGE - 8, 5));

  // One pin in two pieces, which need not be adjacent on the device.
  SUCCEEDS(ompmem_pin(filled(host, 2 * PAGE, 6), 2 * PAGE, NULL));
  SUCCEEDS(ompmem_copy(device, host, 2 * PAGE));
  CHECK(device_holds(device, 2 * PAGE, 6));
}

static void an_unpin_leaves_the_programs_lock_open(void) {
  char* pages = map_pages(9);
  pin_directly(pages + 5 * PAGE + 8, 8);
  SUCCEEDS(ompmem_pin(pages, 9 * PAGE, NULL));
  SUCCEEDS(ompmem_unpin(pages, 9 * PAGE));
  CHECK(hsa_has_pinned(pages + 5 * PAGE + 8, 8));
}

// As hsa_memory_copy and hipMemcpy leave every buffer that they have copied.
static void pages_that_were_once_locked_are_pageable(void) {
  char* pages = map_pages(1);
  pin_directly(pages, PAGE);
  CHECK_EQ(HSA_CALL(hsa_amd_memory_unlock, (void*), pages), 0);
  CHECK_EQ(query(pages).kind, OMPMEM_KIND_PAGEABLE);
  SUCCEEDS(ompmem_pin(pages, PAGE, NULL));
  if (on_simulator()) CHECK_EQ(sim()->query(pages).flags, SIM_FINE_GRAINED);
}

int main(int argc, char** argv) {
  by_svm = equals(argument(argc, argv, 1), "svm");
  a_pin_is_coherent_and_has_an_address();
  copies_run_by_themselves();
  pages_that_were_once_locked_are_pageable();
  an_unpin_leaves_the_programs_lock_open();
  return 0;
}
