#include "plugin/cuda/driver.h"

#include <cstdio>

#include "libgomp/support/shared_object.h"
#include "plugin/last_error.h"

namespace ompmem::cuda {
namespace {

constinit Driver functions{};
constinit char why_missing[256] = "";

// In a constructor, because the runtime may call a hook while a thread that holds the loader's
// lock waits for the result.
[[gnu::constructor]] void open_driver() {
  const SharedObject library = SharedObject::load("libcuda.so.1");
  if (!library) {
    snprintf(why_missing, sizeof why_missing, "no CUDA driver (%s)", dlerror());
    return;
  }
#define OMPMEM_FIND_FUNCTION(name, symbol, parameters) \
  if (!library.find(#symbol, functions.name))          \
    snprintf(why_missing, sizeof why_missing, "libcuda.so.1 is too old: it lacks " #symbol);
  OMPMEM_CUDA_FUNCTIONS(OMPMEM_FIND_FUNCTION)
#undef OMPMEM_FIND_FUNCTION
}

}  // namespace

const Driver* driver() {
  if (why_missing[0] == '\0') return &functions;
  plugin::set_last_error("%s", why_missing);
  return nullptr;
}

bool succeeded(const char* function, Result result) {
  if (result == kSuccess) return true;
  const char* name = nullptr;
  const char* text = nullptr;
  if (result == kStubLibrary)
    plugin::set_last_error("libcuda.so.1 is the toolkit's stub, not a driver");
  else if (functions.cuGetErrorName(result, &name) == kSuccess &&
           functions.cuGetErrorString(result, &text) == kSuccess)
    plugin::set_last_error("%s gave error %d, %s: %s", function, result, name, text);
  else
    plugin::set_last_error("%s gave error %d", function, result);
  return false;
}

}  // namespace ompmem::cuda
