// What the tests of the CUDA model share.

#ifndef OMPMEM_TESTSUITE_DRIVERS_CUDA_MODEL_TEST_H
#define OMPMEM_TESTSUITE_DRIVERS_CUDA_MODEL_TEST_H

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "testsuite/drivers/cuda/api.h"
#include "testsuite/drivers/sim.h"

inline const struct sim_driver& control() { return *sim_driver(); }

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
          "OMPMEM_SIM_MISALIGN", "CUDA_VISIBLE_DEVICES"})
      unsetenv(variable);
    body();
    EXPECT_EQ(control().violations(), 0U) << "a violation that the test did not expect";
  });
}

// A driver cannot be uninitialised, so each test gets a process of its own.
#define MODEL_TEST(suite, name)                      \
  static void suite##name();                         \
  TEST(suite, name) { run_model_test(suite##name); } \
  static void suite##name()

#define EXPECT_OK(call) EXPECT_EQ(call, CUDA_SUCCESS)

// Also resets the counts.
#define EXPECT_VIOLATION(call, error)      \
  do {                                     \
    EXPECT_EQ(call, error);                \
    EXPECT_EQ(control().violations(), 1U); \
    control().reset_counts();              \
  } while (false)

inline CUcontext enter_primary(CUdevice device = 0) {
  CUcontext context = nullptr;
  EXPECT_OK(cuInit(0));
  EXPECT_OK(cuDevicePrimaryCtxRetain(&context, device));
  EXPECT_OK(cuCtxPushCurrent_v2(context));
  return context;
}

inline CUdeviceptr address_of(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}

inline char* new_pinned(size_t size, unsigned flags = 0) {
  void* pointer = nullptr;
  EXPECT_OK(cuMemHostAlloc(&pointer, size, flags));
  return static_cast<char*>(pointer);
}

inline char* new_managed(size_t size) {
  CUdeviceptr address = 0;
  EXPECT_OK(cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL));
  return reinterpret_cast<char*>(address);
}

inline CUdeviceptr new_device(size_t size) {
  CUdeviceptr address = 0;
  EXPECT_OK(cuMemAlloc_v2(&address, size));
  return address;
}

// Lets the kernel try the read, since it reports a fault instead of raising a signal.
inline bool host_can_read(CUdeviceptr address) {
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  const bool readable = write(ends[1], reinterpret_cast<const void*>(address), 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return readable;
}

#endif
