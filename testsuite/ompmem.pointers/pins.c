// ompmem_pin and ompmem_unpin at their edges: bad ranges, memory that is pinned already, limits,
// driver errors, threads, fork and exit.
// test-links: without-libgomp
// test-prepare: module older.so mock-plugin.c -DNAME=older
// test-run: ordinary
// test-run: OMPMEM_PINNED_LIMIT=4M OMPMEM_KEEP=4M limit
// test-backends: mlock *-sim
// test-run: locked-later
// test-backends: mlock
// test-run: reset
// test-backends: cuda-*
// test-run: OMPMEM_PLUGIN=$PWD/older.so older-plugin
// test-backends: mlock
#include "testsuite/ompmem.pointers/pointers.h"
#include "testsuite/support/process.h"

#include <errno.h>

static char* pages;
static pid_t exiting_process;
enum { PAGES = 8 };

static const char* pin_call(void) {
  return on_hsa() ? "hsa_amd_memory_lock_to_pool" : "cuMemHostRegister";
}
static const char* unpin_call(void) {
  return on_hsa() ? "hsa_amd_memory_unlock" : "cuMemHostUnregister";
}
static int driver_error(void) { return on_hsa() ? 0x1000 : CUDA_OPERATING_SYSTEM_ERROR; }

static void bad_ranges_are_refused(void) {
  void* mapped = pages;
  FAILS(ompmem_pin(NULL, 1, &mapped), INVALID_ARGUMENT, "null");
  CHECK(mapped == NULL);
  FAILS(ompmem_pin(pages, 0, NULL), INVALID_ARGUMENT, "not be 0");
  FAILS(ompmem_pin(pages, SIZE_MAX, NULL), INVALID_ARGUMENT, "wrap");
  FAILS(ompmem_pin(pages, UINTPTR_MAX - address_of(pages), NULL), INVALID_ARGUMENT, "wrap");
  FAILS(ompmem_unpin(pages, SIZE_MAX), INVALID_ARGUMENT, "wrap");
  FAILS(ompmem_unpin(pages, 1), INVALID_ARGUMENT, "not pinned");

  char* holed = map_pages(3);
  CHECK_EQ(mprotect(holed + PAGE, PAGE, PROT_NONE), 0);
  if (on_mlock()) FAILS(ompmem_pin(holed, 3 * PAGE, NULL), INVALID_ARGUMENT, "inaccessible");
  CHECK_EQ(munmap(holed + PAGE, PAGE), 0);
  FAILS(ompmem_pin(holed, 3 * PAGE, NULL), INVALID_ARGUMENT, "mapped");
  CHECK(pinned_total_is(0));
}

static void pins_are_counted(void) {
  for (int i = 0; i < 3; i++) SUCCEEDS(ompmem_pin(pages + 100, PAGE, NULL));
  if (on_simulator()) {
    CHECK_EQ(sim()->call_count(pin_call()), 1);
    CHECK(!is_pinned(pages + 99, 1) && !is_pinned(pages + 100 + PAGE, 1));
    CHECK(sim()->current_context().handle == NULL);
  }
  FAILS(ompmem_unpin(pages + 100, PAGE - 1), INVALID_ARGUMENT, "same address and size");
  for (int i = 0; i < 3; i++) {
    CHECK(is_pinned(pages + 100, PAGE));
    SUCCEEDS(ompmem_unpin(pages + 100, PAGE));
  }
  CHECK(pinned_total_is(0) && is_unpinned(pages + 100));
  FAILS(ompmem_unpin(pages + 100, PAGE), INVALID_ARGUMENT, "not pinned");
}

// The range has a gap on each side of an earlier pin, and the second does not fit.
static void a_refusal_is_undone(void) {
  limit_pinned_memory(4 * PAGE);
  SUCCEEDS(ompmem_pin(pages + PAGE, PAGE, NULL));
  FAILS(ompmem_pin(pages, PAGES * PAGE, NULL), OUT_OF_MEMORY, on_mlock() ? "ulimit -l" : "driver");
  CHECK_EQ(ompmem_last_driver_error(), on_mlock() ? ENOMEM : on_hsa() ? 0x1008 : 2);
  CHECK(pinned_bytes() == PAGE && is_pinned(pages + PAGE, PAGE));
  FAILS(ompmem_unpin(pages, PAGES * PAGE), INVALID_ARGUMENT, "not pinned");
  SUCCEEDS(ompmem_unpin(pages + PAGE, PAGE));
  limit_pinned_memory(4 * MIB);
}

static void driver_errors_lose_nothing(void) {
  sim()->fail_call(pin_call(), driver_error(), 0, 1);
  FAILS(ompmem_pin(pages, PAGE, NULL), DRIVER, pin_call());
  CHECK_EQ(ompmem_last_driver_error(), driver_error());
  SUCCEEDS(ompmem_pin(pages, PAGE, NULL));
  sim()->fail_call(unpin_call(), driver_error(), 0, 1);
  FAILS(ompmem_unpin(pages, PAGE), DRIVER, unpin_call());
  CHECK(is_pinned(pages, PAGE));
  SUCCEEDS(ompmem_unpin(pages, PAGE));
  CHECK(pinned_total_is(0));
}

static void* pin_beside_others(void* start) {
  for (int i = 0; i < 50; i++) {
    SUCCEEDS(ompmem_pin(start, PAGE, NULL));
    CHECK(query(start).kind == OMPMEM_KIND_PINNED && is_pinned(start, 1));
    SUCCEEDS(ompmem_unpin(start, PAGE));
  }
  return NULL;
}

static void threads_keep_their_pins(void) {
  pthread_t threads[3];
  for (size_t i = 0; i < COUNT(threads); i++)
    threads[i] = start_thread(pin_beside_others, pages + i * 1000);
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
  CHECK(pinned_total_is(0));
}

static void start_afresh_with_mlock(void) {
  CHECK_EQ(query(pages).kind, OMPMEM_KIND_PAGEABLE);
  FAILS(ompmem_unpin(pages, PAGE), INVALID_ARGUMENT, "not pinned");
  SUCCEEDS(ompmem_pin(pages, PAGE, NULL));
  CHECK(is_locked(pages, PAGE));
  SUCCEEDS(ompmem_unpin(pages, PAGE));
  CHECK_EQ(locked_bytes(), 0);
}

static void* pin_last_page(void* unused) {
  SUCCEEDS(ompmem_pin(pages + (PAGES - 1) * PAGE, PAGE, NULL));
  SUCCEEDS(ompmem_unpin(pages + (PAGES - 1) * PAGE, PAGE));
  return unused;
}

// Neither the fork nor the child waits for a thread that is inside the driver.
static void a_child_has_no_pins(void) {
  SUCCEEDS(ompmem_pin(pages, PAGE, NULL));
  if (on_simulator()) sim()->block_call(pin_call());
  const pthread_t thread = start_thread(pin_last_page, NULL);
  CHECK(!on_simulator() || sim()->wait_until_blocked(pin_call(), 60000));
  run_in_child(start_afresh_with_mlock);
  if (on_simulator()) sim()->release_call(pin_call());
  join_thread(thread);
  CHECK(is_pinned(pages, PAGE));
  SUCCEEDS(ompmem_unpin(pages, PAGE));
}

static void pinned_blocks_stay_pinned(void) {
  char* block = allocate(OMPMEM_KIND_PINNED, OMPMEM_HOST, 3 * PAGE);
  const size_t before = on_real_gpu() ? 0 : pinned_bytes();
  void* mapped = NULL;
  SUCCEEDS(ompmem_pin(block + 8, 2 * PAGE, &mapped));
  CHECK(mapped == block + 8 && pinned_total_is(before));
  SUCCEEDS(ompmem_unpin(block + 8, 2 * PAGE));
  FAILS(ompmem_unpin(block + 8, 2 * PAGE), INVALID_ARGUMENT, "not pinned");
  CHECK(is_pinned(block, 3 * PAGE) && pinned_total_is(before));
}

static void gpu_memory_is_refused(void) {
  FAILS(ompmem_pin(allocate(OMPMEM_KIND_USM, 0, 100), 100, NULL), INVALID_ARGUMENT, "USM");
  FAILS(ompmem_pin(allocate(OMPMEM_KIND_DEVICE, 0, 100), 100, NULL), INVALID_ARGUMENT,
        "device memory");
}

// It is registered first, so it runs once ompmem has heard of the exit.
static void unpin_at_exit(void) {
  if (getpid() != exiting_process) return;
  const uint64_t calls = on_simulator() ? sim()->call_count(NULL) : 0;
  SUCCEEDS(ompmem_unpin(pages, PAGE));
  CHECK(!is_locked(pages, PAGE));
  if (on_simulator()) CHECK_EQ(sim()->call_count(NULL), calls);
}

static void the_limit_is_shared_with_the_pools(void) {
  char* big = map_pages(5 * MIB / PAGE);
  FAILS(ompmem_pin(big, 5 * MIB, NULL), OUT_OF_MEMORY, "OMPMEM_PINNED_LIMIT");
  char* block = allocate(OMPMEM_KIND_PINNED, OMPMEM_HOST, 2 * MIB);
  FAILS(ompmem_pin(big, 3 * MIB, NULL), OUT_OF_MEMORY, "OMPMEM_PINNED_LIMIT");
  SUCCEEDS(ompmem_free(block));
  CHECK_EQ(pinned_bytes(), 2 * MIB);  // The pool keeps it until the pin needs the room.
  SUCCEEDS(ompmem_pin(big, 4 * MIB, NULL));
  CHECK_EQ(pinned_bytes(), 4 * MIB);
}

// Only future mappings, since the present ones may be more than the lock limit.
static void a_later_mlockall_keeps_its_pages(void) {
  SUCCEEDS(ompmem_pin(pages, PAGE, NULL));
  CHECK_EQ(mlockall(MCL_FUTURE), 0);
  SUCCEEDS(ompmem_unpin(pages, PAGE));
  CHECK(is_locked(pages, PAGE));
}

static void a_reset_is_survived(void) {
  SUCCEEDS(ompmem_pin(pages, PAGE, NULL));
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxReset_v2, (int), 0), 0);
  enter_cuda(0);
  SUCCEEDS(ompmem_unpin(pages, PAGE));
  SUCCEEDS(ompmem_pin(pages, PAGE, NULL));
  CHECK(is_pinned(pages, PAGE));
}

static void ordinary(void) {
  CHECK_EQ(atexit(unpin_at_exit), 0);
  bad_ranges_are_refused();
  pins_are_counted();
  if (!on_real_gpu()) a_refusal_is_undone();
  if (on_simulator()) driver_errors_lose_nothing();
  threads_keep_their_pins();
  a_child_has_no_pins();
  pinned_blocks_stay_pinned();
  if (!on_mlock()) gpu_memory_is_refused();
  SUCCEEDS(ompmem_pin(pages, PAGE, NULL));
  exiting_process = getpid();
}

int main(int argc, char** argv) {
  const char* part = argument(argc, argv, 1);
  pages = map_pages(PAGES);
  if (equals(part, "ordinary")) {
    ordinary();
  } else if (equals(part, "limit")) {
    the_limit_is_shared_with_the_pools();
  } else if (equals(part, "locked-later")) {
    a_later_mlockall_keeps_its_pages();
  } else if (equals(part, "reset")) {
    a_reset_is_survived();
  } else {
    FAILS(ompmem_pin(pages, PAGE, NULL), UNSUPPORTED, "older plugin");
  }
  return 0;
}
