// Runs the scenario in one child after another, failing each call of a function in turn.
#ifndef OMPMEM_TESTSUITE_FAULTS_SWEEP_H
#define OMPMEM_TESTSUITE_FAULTS_SWEEP_H

#include "testsuite/ompmem.faults/scenario.h"

struct injector {
  // As the simulated drivers' entries of these names.
  void (*fail_call)(const char* name, int error, int skip, int times);
  uint64_t (*call_count)(const char* name);
  void (*check_afterwards)(void);
};

static struct {
  const struct injector* injector;
  const char* call;
  int error, skip, times;
} fault;

static inline uint64_t injected_faults(void) {
  const uint64_t calls = fault.injector->call_count(fault.call);
  const uint64_t beyond = calls > (uint64_t)fault.skip ? calls - fault.skip : 0;
  return fault.times == SIM_FOREVER || beyond < (uint64_t)fault.times ? beyond : fault.times + 0UL;
}

// The number of calls that the scenario made, or -1 if it failed.
static inline int run_with_fault(void) {
  enum { SECONDS_UNTIL_DEADLOCKED = 60 };
  int* calls = mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(calls != MAP_FAILED);
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    alarm(SECONDS_UNTIL_DEADLOCKED);
    rules.faults_so_far = injected_faults;
    fault.injector->fail_call(fault.call, fault.error, fault.skip, fault.times);
    run_scenario();
    *calls = (int)fault.injector->call_count(fault.call);
    if (fault.times != 0) CHECK(injected_faults() > 0);
    fault.injector->fail_call(fault.call, 0, 0, 0);
    check_recovery();
    fault.injector->check_afterwards();
    exit(0);
  }
  int wait_status = -1;
  CHECK_EQ(waitpid(child, &wait_status, 0), child);
  const int result = wait_status == 0 ? *calls : -1;
  CHECK_EQ(munmap(calls, sizeof(int)), 0);
  if (result < 0)
    printf("wait status %#x: %s fails with %d after %d calls, %s\n", wait_status, fault.call,
           fault.error, fault.skip, fault.times == SIM_FOREVER ? "for ever" : "once");
  CHECK_EQ(fflush(stdout), 0);
  return result;
}

// `once` is what a single failure excuses. Returns the number of runs that went wrong. The caller
// must not have allocated, so that each child starts afresh.
static inline int sweep(const struct injector* injector, const char* call, int error,
                        enum excuse once) {
  fault.injector = injector;
  fault.call = call;
  fault.error = error;
  fault.skip = fault.times = 0;
  rules.excuse = NEVER;
  const int calls = run_with_fault();
  if (calls <= 0) FAIL("the scenario fails by itself, or never calls %s", call);

  int wrong = 0;
  for (fault.skip = 0; fault.skip < calls; fault.skip++) {
    fault.times = 1;
    rules.excuse = once;
    wrong += run_with_fault() < 0;
    fault.times = SIM_FOREVER;
    rules.excuse = once == DEVICE_MAY_BE_LOST ? once : ONCE_ANY_WAS_HIT;
    wrong += run_with_fault() < 0;
  }
  return wrong;
}

#endif
