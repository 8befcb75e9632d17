#include "plugin/hsa/runtime.h"

#include <sys/mman.h>

#include "plugin/driver_library.h"
#include "plugin/hsa/location.h"
#include "plugin/hsa/xnack.h"

namespace ompmem::hsa {
namespace {

constinit Runtime functions{};
constinit plugin::DriverLibrary library(kSoname);
constinit bool was_loaded_by_others = false;

bool open_library() {
  was_loaded_by_others = library.open_if_loaded();
  char room[PATH_MAX];
  const char* path = was_loaded_by_others ? nullptr : locate_runtime(room);
  if (!was_loaded_by_others && !path) {
    library.rule_out("no AMD GPU (there is no /dev/kfd)");
    return false;
  }
  set_xnack_for_images();
  return was_loaded_by_others || library.open("HSA runtime", path);
}

[[gnu::constructor]] void open_runtime() {
  if (!open_library()) return;
#define OMPMEM_FIND_FUNCTION(name) library.require(#name, functions.name);
  OMPMEM_HSA_FUNCTIONS(OMPMEM_FIND_FUNCTION)
#undef OMPMEM_FIND_FUNCTION
  library.find("hsa_amd_svm_attributes_set", functions.hsa_amd_svm_attributes_set);
  library.find("hsa_amd_svm_prefetch_async", functions.hsa_amd_svm_prefetch_async);
}

// In a child forked after hsa_init, that call and the walks succeed, but none reaches the kernel.
// A lock shows this without touching the runtime's own memory, which the child lacks.
bool reaches_kernel() {
  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return true;
  void* on_device = nullptr;
  const hsa_status_t status = functions.hsa_amd_memory_lock(page, 1, nullptr, 0, &on_device);
  if (status == HSA_STATUS_SUCCESS) functions.hsa_amd_memory_unlock(page);
  munmap(page, 1);
  return status != HSA_STATUS_ERROR;
}

bool is_forgotten(void* memory) {
  hsa_amd_pointer_info_t info{};
  info.size = sizeof info;
  return functions.hsa_amd_pointer_info(memory, &info, nullptr, nullptr, nullptr) ==
             HSA_STATUS_SUCCESS &&
         info.type == HSA_EXT_POINTER_TYPE_UNKNOWN;
}

}  // namespace

const Runtime* runtime() { return library.is_usable() ? &functions : nullptr; }

bool start_runtime() {
  if (!runtime() || !succeeded("hsa_init", functions.hsa_init())) return false;
  if (!was_loaded_by_others || reaches_kernel()) return true;
  plugin::set_last_error(
      "the HSA runtime cannot reach its driver, as in a process forked after hsa_init");
  return false;
}

void set_out_of_memory() {
  plugin::set_last_error("out of memory");
  plugin::set_last_error_code(0, true);
}

bool succeeded(const char* function, hsa_status_t status) {
  if (status == HSA_STATUS_SUCCESS) return true;
  const char* text = nullptr;
  if (functions.hsa_status_string(status, &text) == HSA_STATUS_SUCCESS && text)
    plugin::set_last_error("%s gave error %#x, %s", function, status, text);
  else
    plugin::set_last_error("%s gave error %#x", function, status);
  plugin::set_last_error_code(status, status == HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  return false;
}

hsa_status_t allocate_from(hsa_amd_memory_pool_t pool, size_t size, void*& memory) {
  const hsa_status_t status = functions.hsa_amd_memory_pool_allocate(pool, size, 0, &memory);
  if (succeeded("hsa_amd_memory_pool_allocate", status)) return status;
  plugin::set_last_error_code(status, is_shortage(status));
  memory = nullptr;
  return status;
}

// A runtime that has shut down has freed everything itself. When the kernel refuses a free, the
// runtime has already closed the memory to the GPUs and forgotten it, so it must not be used again.
bool pool_free(void* memory) {
  const hsa_status_t status = functions.hsa_amd_memory_pool_free(memory);
  return status == HSA_STATUS_ERROR_NOT_INITIALIZED ||
         succeeded("hsa_amd_memory_pool_free", status) || is_forgotten(memory);
}

hsa_signal_value_t wait_for(hsa_signal_t signal) {
  hsa_signal_value_t value = functions.hsa_signal_load_scacquire(signal);
  // A wait may end early.
  while (value >= 1)
    value = functions.hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                                HSA_WAIT_STATE_BLOCKED);
  return value;
}

}  // namespace ompmem::hsa
