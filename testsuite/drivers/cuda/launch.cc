// Kernel launches, and the queries that size them.

#include <algorithm>
#include <cstring>

#include "testsuite/drivers/cuda/capture.h"
#include "testsuite/drivers/cuda/device.h"
#include "testsuite/drivers/cuda/resident.h"
#include "testsuite/drivers/cuda/stream.h"

using namespace sim::cuda;

namespace {

constexpr int registers_per_thread = 64;

int attribute_for(const Call& call, const Function& function, int attribute) {
  return device_attribute(call.machine(), function.context->device, attribute);
}

int largest_block(const Call& call, const Function& function) {
  return attribute_for(call, function, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
}

// The place of the first parameter, or null if the launch does not supply a whole word for it.
const void* first_parameter(void** parameters, void** extra) {
  if (parameters != nullptr) return parameters[0];
  const void* buffer = nullptr;
  size_t size = 0;
  for (; extra != nullptr && extra[0] != nullptr; extra += 2) {
    const auto key = reinterpret_cast<uintptr_t>(extra[0]);
    if (key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) buffer = extra[1];
    if (key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) size = *static_cast<const size_t*>(extra[1]);
  }
  return size >= sizeof(uintptr_t) ? buffer : nullptr;
}

}  // namespace

CUresult cuFuncGetAttribute(int* value, int attribute, CUfunction handle) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (value == nullptr) return call.null_argument();
  const Function* function = objects().functions.find(handle);
  if (function == nullptr) return call.bad_handle();
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = largest_block(call, *function); break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: *value = registers_per_thread; break;
    default:
      return call.misuse(CUDA_ERROR_INVALID_VALUE, "the attribute is unknown or not modelled");
  }
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, CUfunction handle,
                                          CUoccupancyB2DSize /*shared_size_for*/,
                                          size_t /*shared_size*/, int block_limit) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (grid_size == nullptr || block_size == nullptr) return call.null_argument();
  const Function* function = objects().functions.find(handle);
  if (function == nullptr) return call.bad_handle();
  const int largest = largest_block(call, *function);
  *grid_size = attribute_for(call, *function, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  *block_size = block_limit > 0 ? std::min(block_limit, largest) : largest;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z,
                        unsigned /*shared_size*/, CUstream stream_handle, void** parameters,
                        void** extra) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  const Function* function = objects().functions.find(handle);
  Stream* stream = find_stream(stream_handle);
  if (function == nullptr || stream == nullptr || function->context != stream->context)
    return call.bad_handle();
  if (const CUresult error = check_use(call, *stream)) return error;

  const double threads = 1.0 * block_x * block_y * block_z;  // Cannot overflow.
  if (std::min({grid_x, grid_y, grid_z, block_x, block_y, block_z}) == 0 ||
      threads > largest_block(call, *function))
    return call.misuse(CUDA_ERROR_INVALID_VALUE, "invalid dimensions");
  if (parameters != nullptr && extra != nullptr)
    return call.misuse(CUDA_ERROR_INVALID_VALUE, "parameters are given in both ways");

  const bool resident = is_resident(function->kernel);
  uintptr_t argument = 0;
  if (function->kernel.is_region || resident) {
    const void* parameter = first_parameter(parameters, extra);
    if (parameter == nullptr) return call.misuse(CUDA_ERROR_INVALID_VALUE, "no parameters");
    std::memcpy(&argument, parameter, sizeof argument);
  }
  if (resident) return launch_resident(call, *stream, {grid_x, block_x}, argument);
  enqueue(call.state, *stream,
          sim::begin_launch(call.state, function->kernel, stream->context->device, argument));
  return CUDA_SUCCESS;
}
