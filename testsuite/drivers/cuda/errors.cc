// The names and descriptions of errors, which need no working driver.

#include "testsuite/drivers/cuda/call.h"

using namespace sim::cuda;

namespace {

struct ErrorText {
  CUresult error;
  const char* name;
  const char* description;
};

constexpr ErrorText error_texts[] = {
    {CUDA_SUCCESS, "CUDA_SUCCESS", "no error"},
#define CUDA_ERROR(suffix, number, description) \
  {CUDA_ERROR_##suffix, "CUDA_ERROR_" #suffix, description},
#include "testsuite/drivers/cuda/errors.def"
#undef CUDA_ERROR
};

CUresult look_up(const char* symbol, CUresult error, const char* ErrorText::*field,
                 const char** text) {
  Call call(symbol, Needs::nothing);
  if (call.refused()) return call.refusal();
  if (text == nullptr) return call.null_argument();
  *text = nullptr;
  for (const ErrorText& entry : error_texts)
    if (entry.error == error) *text = entry.*field;
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

CUresult cuGetErrorName(CUresult error, const char** name) {
  return look_up(__func__, error, &ErrorText::name, name);
}

CUresult cuGetErrorString(CUresult error, const char** description) {
  return look_up(__func__, error, &ErrorText::description, description);
}
