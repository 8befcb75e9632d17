#include "plugin/cuda/driver.h"

#include "plugin/driver_library.h"

namespace ompmem::cuda {
namespace {

constinit Driver functions{};
constinit plugin::DriverLibrary library("libcuda.so.1");

template <class... Parameters>
void find_optional(const char* symbol, Result (*&function)(Parameters...)) {
  if (!library.find(symbol, function)) function = [](Parameters...) { return kNeedsNewerDriver; };
}

[[gnu::constructor]] void open_driver() {
  if (!library.open("CUDA driver")) return;
#define OMPMEM_FIND_FUNCTION(name, symbol, parameters) library.require(#symbol, functions.name);
  OMPMEM_CUDA_FUNCTIONS(OMPMEM_FIND_FUNCTION)
#undef OMPMEM_FIND_FUNCTION
#define OMPMEM_FIND_FUNCTION(name, symbol, parameters) library.find(#symbol, functions.name);
  OMPMEM_CUDA_NEWER_FUNCTIONS(OMPMEM_FIND_FUNCTION)
  OMPMEM_CUDA_OLDER_FUNCTIONS(OMPMEM_FIND_FUNCTION)
#undef OMPMEM_FIND_FUNCTION
#define OMPMEM_FIND_FUNCTION(name, symbol, parameters) find_optional(#symbol, functions.name);
  OMPMEM_CUDA_OPTIONAL_FUNCTIONS(OMPMEM_FIND_FUNCTION)
#undef OMPMEM_FIND_FUNCTION
}

}  // namespace

const Driver* driver() { return library.is_usable() ? &functions : nullptr; }

bool succeeded(const char* function, Result result) {
  if (result == kSuccess) return true;
  const char* name = nullptr;
  const char* text = nullptr;
  if (result == kStubLibrary)
    plugin::set_last_error("libcuda.so.1 is the toolkit's stub, not a driver");
  else if (result == kNeedsNewerDriver)
    plugin::set_last_error("libcuda.so.1 is too old for %s; install a newer driver", function);
  else if (functions.cuGetErrorName(result, &name) == kSuccess &&
           functions.cuGetErrorString(result, &text) == kSuccess)
    plugin::set_last_error("%s gave error %d, %s: %s", function, result, name, text);
  else
    plugin::set_last_error("%s gave error %d", function, result);
  plugin::set_last_error_code(result, result == kOutOfMemory);
  return false;
}

bool note_if_shortage(Result result, size_t size) {
  constexpr size_t kLarge = size_t{32} << 20;
  const bool is_shortage = result == kOutOfMemory || (result == kInvalidValue && size >= kLarge);
  if (is_shortage) plugin::set_last_error_code(result, true);
  return is_shortage;
}

}  // namespace ompmem::cuda
