// Modules, with their functions and variables.

#include <fstream>
#include <string>

#include "testsuite/drivers/cuda/call.h"

using namespace sim::cuda;

namespace {

CUresult load(Call& call, CUmodule* handle, std::string_view image) {
  if (!is_ptx(image)) return CUDA_ERROR_INVALID_PTX;
  *handle = objects().modules.add({.context = &call.context(), .symbols = read_ptx_symbols(image)});
  return CUDA_SUCCESS;
}

// Returns 0 when out of memory.
uintptr_t place_variable(Call& call, Context& context, const PtxVariable& variable) {
  sim::Memory& memory = call.state->memory;
  const sim::Allocation* allocation = memory.allocate({.kind = SIM_DEVICE,
                                                       .size = variable.size,
                                                       .device = context.device,
                                                       .owner = &context,
                                                       .freeable = false},
                                                      call.machine().misalign);
  if (allocation == nullptr) return 0;
  std::string contents = variable.leading_bytes;
  contents.resize(variable.size);
  memory.copy(allocation->base, reinterpret_cast<uintptr_t>(contents.data()), contents.size());
  return allocation->base;
}

}  // namespace

CUresult cuModuleLoad(CUmodule* handle, const char* path) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (handle == nullptr || path == nullptr) return call.null_argument();
  std::ifstream file(path);
  if (!file) return CUDA_ERROR_FILE_NOT_FOUND;
  std::string image;
  std::getline(file, image, '\0');
  return load(call, handle, image);
}

CUresult cuModuleLoadData(CUmodule* handle, const void* image) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (handle == nullptr || image == nullptr) return call.null_argument();
  return load(call, handle, static_cast<const char*>(image));
}

CUresult cuModuleUnload(CUmodule handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (const Module* in_use = objects().modules.find(handle))
    call.state->work.wait(call.state, in_use->context->work);

  const Module* module = objects().modules.find(handle);
  if (module == nullptr) return call.bad_handle();
  for (const auto& [name, function] : module->functions) objects().functions.remove(function);
  for (const auto& [name, address] : module->variable_addresses)
    call.state->memory.release(address);
  objects().modules.remove(handle);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (function == nullptr || name == nullptr) return call.null_argument();
  Module* module = objects().modules.find(handle);
  if (module == nullptr) return call.bad_handle();
  if (!module->symbols.entries.contains(name)) return CUDA_ERROR_NOT_FOUND;

  CUfunction& known = module->functions[name];
  if (known == nullptr)
    known = objects().functions.add({module->context, sim::describe_kernel(name)});
  *function = known;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* size, CUmodule handle,
                              const char* name) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if ((address == nullptr && size == nullptr) || name == nullptr) return call.null_argument();
  Module* module = objects().modules.find(handle);
  if (module == nullptr) return call.bad_handle();
  const auto variable = module->symbols.variables.find(name);
  if (variable == module->symbols.variables.end()) return CUDA_ERROR_NOT_FOUND;

  if (!module->variable_addresses.contains(name)) {
    const uintptr_t placed = place_variable(call, *module->context, variable->second);
    if (placed == 0) return CUDA_ERROR_OUT_OF_MEMORY;
    module->variable_addresses[name] = placed;
  }
  if (address != nullptr) *address = module->variable_addresses[name];
  if (size != nullptr) *size = variable->second.size;
  return CUDA_SUCCESS;
}
