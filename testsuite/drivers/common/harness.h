// How the tests of every model are run.

#ifndef OMPMEM_TESTSUITE_DRIVERS_COMMON_HARNESS_H
#define OMPMEM_TESTSUITE_DRIVERS_COMMON_HARNESS_H

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "testsuite/drivers/sim.h"

// Of the driver under test.  Each vendor's model_test.h defines it.
inline const struct sim_driver& control();

// Runs the body in a forked child, and fails if it fails or hangs there.
template <class Body>
void in_child(Body body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(120);
    body();
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

inline void run_model_test(void (*body)()) {
  in_child([=] {
    for (const char* variable :
         {"OMPMEM_SIM_DRIVER", "OMPMEM_SIM_DEVICES", "OMPMEM_SIM_FAIL", "OMPMEM_SIM_ATTRIBUTE",
          "OMPMEM_SIM_MISALIGN", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
          "OMPMEM_SIM_HSA_DEVICES", "OMPMEM_SIM_HSA_CPUS", "OMPMEM_SIM_HSA_SVM",
          "OMPMEM_SIM_HSA_NO_FINE_POOL", "OMPMEM_SIM_HSA_BARRED_DEVICE",
          "OMPMEM_SIM_HSA_ALIASED_LOCKS", "OMPMEM_SIM_HSA_ISAS", "OMPMEM_SIM_HSA_BUSY_FREES",
          "OMPMEM_SIM_CUDA_VERSION", "OMPMEM_SIM_CUDA_EXCLUSIVE_PAGES", "HSA_XNACK"})
      unsetenv(variable);
    body();
    EXPECT_EQ(control().violations(), 0U) << "a violation that the test did not expect";
  });
}

// A driver's state lasts as long as the process, so each test gets its own.
#define MODEL_TEST(suite, name)                      \
  static void suite##name();                         \
  TEST(suite, name) { run_model_test(suite##name); } \
  static void suite##name()

// Also resets the counts.
#define EXPECT_VIOLATION(call, error)      \
  do {                                     \
    EXPECT_EQ(call, error);                \
    EXPECT_EQ(control().violations(), 1U); \
    control().reset_counts();              \
  } while (false)

// Lets the kernel try the read, since it reports a fault instead of raising a signal.
inline bool host_can_read(uintptr_t address) {
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  const bool readable = write(ends[1], reinterpret_cast<const void*>(address), 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return readable;
}

#endif
