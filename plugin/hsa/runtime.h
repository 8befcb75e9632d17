// The HSA runtime, opened with dlopen so that the plugin loads where there is none.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

namespace ompmem::hsa {

#define OMPMEM_HSA_FUNCTIONS(FUNCTION)         \
  FUNCTION(hsa_init)                           \
  FUNCTION(hsa_status_string)                  \
  FUNCTION(hsa_signal_create)                  \
  FUNCTION(hsa_signal_store_screlease)         \
  FUNCTION(hsa_signal_add_screlease)           \
  FUNCTION(hsa_amd_memory_async_copy)          \
  FUNCTION(hsa_signal_load_scacquire)          \
  FUNCTION(hsa_signal_wait_scacquire)          \
  FUNCTION(hsa_memory_copy)                    \
  FUNCTION(hsa_amd_memory_fill)                \
  FUNCTION(hsa_system_get_info)                \
  FUNCTION(hsa_iterate_agents)                 \
  FUNCTION(hsa_agent_get_info)                 \
  FUNCTION(hsa_amd_agent_iterate_memory_pools) \
  FUNCTION(hsa_amd_memory_pool_get_info)       \
  FUNCTION(hsa_amd_agent_memory_pool_get_info) \
  FUNCTION(hsa_amd_memory_pool_allocate)       \
  FUNCTION(hsa_amd_memory_pool_free)           \
  FUNCTION(hsa_amd_memory_lock)                \
  FUNCTION(hsa_amd_memory_lock_to_pool)        \
  FUNCTION(hsa_amd_memory_unlock)              \
  FUNCTION(hsa_amd_agents_allow_access)        \
  FUNCTION(hsa_amd_pointer_info)

struct Runtime {
#define OMPMEM_DECLARE_FUNCTION(name) decltype(&::name) name;  // NOLINT(*-parentheses)
  OMPMEM_HSA_FUNCTIONS(OMPMEM_DECLARE_FUNCTION)
  OMPMEM_DECLARE_FUNCTION(hsa_amd_svm_attributes_set)  // Null before ROCm 4.3.
  OMPMEM_DECLARE_FUNCTION(hsa_amd_svm_prefetch_async)  // Likewise.
#undef OMPMEM_DECLARE_FUNCTION
};

// Null, with the last error set, if the library is missing.
const Runtime* runtime();

// Calls hsa_init, for good. False if that fails, or if the runtime is a parent process's.
bool start_runtime();

// For want of room for the plugin's own records.
void set_out_of_memory();

// True for HSA_STATUS_SUCCESS; anything else becomes the last error.
bool succeeded(const char* function, hsa_status_t status);

// hsa_amd_memory_pool_allocate, which leaves null after a failure.
hsa_status_t allocate_from(hsa_amd_memory_pool_t pool, size_t size, void*& memory);

// Of that call. The second means more than the pool can give in one piece.
inline bool is_shortage(hsa_status_t status) {
  return status == HSA_STATUS_ERROR_OUT_OF_RESOURCES ||
         status == HSA_STATUS_ERROR_INVALID_ALLOCATION;
}

bool pool_free(void* memory);

// Returns the signal's value once that is below 1.
hsa_signal_value_t wait_for(hsa_signal_t signal);

}  // namespace ompmem::hsa

// Calls a runtime function and says whether it succeeded.
#define OMPMEM_HSA_TRY(function, ...) \
  ::ompmem::hsa::succeeded(#function, ::ompmem::hsa::runtime()->function(__VA_ARGS__))
