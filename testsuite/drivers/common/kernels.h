// Runs an offloaded region by calling the host version that GCC compiles beside it, which takes the
// same argument array.  What that cannot show:
//  - The region sees the host's copy of a `declare target` or `acc declare` variable.
//  - It believes itself on the host: omp_is_initial_device() is true, and teams run one after
//    another.  It must not call anything that waits for the device.
//  - It can follow a pointer to pageable memory, which a GPU could not.  A null pointer, or one to
//    another device's memory, crashes the process instead of failing the launch.
//  - While it runs, every host thread can read that device's memory.
//  - It is skipped if the program is stripped, or has two static functions of its name.

#ifndef OMPMEM_TESTSUITE_DRIVERS_COMMON_KERNELS_H
#define OMPMEM_TESTSUITE_DRIVERS_COMMON_KERNELS_H

#include <cstdint>
#include <string>
#include <string_view>

#include "testsuite/drivers/common/work.h"

namespace sim {

struct Kernel {
  std::string name;
  bool is_region = false;  // Made by GCC, so its first parameter is an argument array.
  void (*host_version)(void*) = nullptr;
};

Kernel describe_kernel(std::string_view name);

// Records a launch, and returns the work that carries it out.
WorkQueue::Action begin_launch(LockedState& state, const Kernel& kernel, int device,
                               uintptr_t argument_array);

}  // namespace sim

#endif
