// A plugin whose every step needs a large stack, is a cancellation point and changes both errors.
#include "testsuite/support/manners.h"

#include <ompmem/plugin.h>

__attribute__((constructor)) static void load(void) { be_rude(); }

unsigned GOMP_OFFLOAD_version(void) { return be_rude(), OMPMEM_PLUGIN_VERSION; }

int GOMP_OFFLOAD_get_num_devices(void) { return be_rude(), 1; }

bool GOMP_OFFLOAD_page_locked_host_alloc(void** memory, size_t size) {
  be_rude();
  return posix_memalign(memory, 4 * KIB, size) == 0;
}

bool GOMP_OFFLOAD_page_locked_host_free(void* memory) { return be_rude(), free(memory), true; }
