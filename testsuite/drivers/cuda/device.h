// The properties of the simulated GPUs.

#ifndef OMPMEM_TESTSUITE_DRIVERS_CUDA_DEVICE_H
#define OMPMEM_TESTSUITE_DRIVERS_CUDA_DEVICE_H

#include "testsuite/drivers/common/settings.h"
#include "testsuite/drivers/cuda/api.h"

namespace sim::cuda {

// Zero for every feature that the model lacks.
int device_attribute(const Machine& machine, CUdevice device, int attribute);

int driver_version();

// Some kernels and drivers refuse to pin much at once, and call the size invalid.
bool is_too_large_to_pin(size_t size);

}  // namespace sim::cuda

#endif
