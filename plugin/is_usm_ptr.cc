#include <ompmem/plugin.h>

bool GOMP_OFFLOAD_is_usm_ptr(void* address) {
  ompmem_plugin_allocation allocation{};
  return GOMP_OFFLOAD_query_pointer(address, &allocation) && allocation.memory == OMPMEM_PLUGIN_USM;
}
