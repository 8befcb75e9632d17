// The linker.  Its image is just the PTX of its inputs, joined.

#include <cstring>

#include "testsuite/drivers/cuda/call.h"

using namespace sim::cuda;

namespace {

CUresult create(const char* symbol, unsigned count, const int* options, void** values,
                CUlinkState* handle) {
  Call call(symbol, Needs::context);
  if (call.refused()) return call.refusal();
  if (handle == nullptr || (count > 0 && (options == nullptr || values == nullptr)))
    return call.null_argument();
  for (unsigned i = 0; i < count; ++i) {
    const bool is_log =
        options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER;
    if (is_log && values[i] != nullptr) *static_cast<char*>(values[i]) = '\0';
  }
  *handle = objects().links.add({.context = &call.context()});
  return CUDA_SUCCESS;
}

CUresult add_data(const char* symbol, CUlinkState handle, int type, const void* data, size_t size) {
  Call call(symbol, Needs::initialization);
  if (call.refused()) return call.refusal();
  Link* link = objects().links.find(handle);
  if (link == nullptr) return call.bad_handle();
  if (data == nullptr) return call.null_argument();
  if (type != CU_JIT_INPUT_PTX) return CUDA_ERROR_NOT_SUPPORTED;
  const char* characters = static_cast<const char*>(data);
  const std::string_view text(characters, strnlen(characters, size));
  if (!is_ptx(text)) return CUDA_ERROR_INVALID_PTX;
  link->image.append(text).push_back('\n');
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuLinkCreate(unsigned count, int* options, void** values, CUlinkState* handle) {
  return create(__func__, count, options, values, handle);
}

CUresult cuLinkCreate_v2(unsigned count, int* options, void** values, CUlinkState* handle) {
  return create(__func__, count, options, values, handle);
}

CUresult cuLinkAddData(CUlinkState handle, int type, void* data, size_t size, const char* /*name*/,
                       unsigned /*count*/, int* /*options*/, void** /*values*/) {
  return add_data(__func__, handle, type, data, size);
}

CUresult cuLinkAddData_v2(CUlinkState handle, int type, void* data, size_t size,
                          const char* /*name*/, unsigned /*count*/, int* /*options*/,
                          void** /*values*/) {
  return add_data(__func__, handle, type, data, size);
}

CUresult cuLinkComplete(CUlinkState handle, void** image, size_t* size) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  Link* link = objects().links.find(handle);
  if (link == nullptr) return call.bad_handle();
  if (image == nullptr) return call.null_argument();
  *image = link->image.data();
  if (size != nullptr) *size = link->image.size() + 1;
  return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  return objects().links.remove(handle) ? CUDA_SUCCESS : call.bad_handle();
}
