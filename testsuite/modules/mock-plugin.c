// A plugin over malloc that checks the order of its calls. Macros give it a name and its defects.
#include "testsuite/support/check.h"

#include <ompmem/plugin.h>

#ifndef NAME
#define NAME mock
#endif
#ifndef VERSION
#define VERSION OMPMEM_PLUGIN_VERSION
#endif
#ifndef DEVICES
#define DEVICES 1
#endif

#define QUOTE(word) #word
#define TEXT_OF(macro) QUOTE(macro)

static bool counted;
static bool ready;

unsigned GOMP_OFFLOAD_version(void) { return VERSION; }

#ifndef WITHOUT_COUNT
int GOMP_OFFLOAD_get_num_devices(void) {
  CHECK(!counted && GOMP_OFFLOAD_version() == OMPMEM_PLUGIN_VERSION);
  counted = true;
#ifdef WITHOUT_OPTIONAL_HOOKS
  ready = true;
#endif
  return DEVICES;
}
#endif

#ifndef WITHOUT_OPTIONAL_HOOKS
const char* GOMP_OFFLOAD_get_name(void) { return TEXT_OF(NAME); }

bool GOMP_OFFLOAD_init_device(int device) {
  CHECK(counted && !ready && device >= 0 && device < DEVICES);
  ready = true;
  return true;
}
#endif

// The contents tell a test whose memory it got.
bool GOMP_OFFLOAD_page_locked_host_alloc(void** memory, size_t size) {
  CHECK(counted && ready);
  *memory = filled(malloc(size), size, TEXT_OF(NAME)[0]);
  return true;
}

#ifdef TYPE
int GOMP_OFFLOAD_get_type(void) { return TYPE; }

// The contents tell a test which device was asked, and a hidden first word tells the free.
void* GOMP_OFFLOAD_usm_alloc(int device, size_t size) {
  CHECK(counted && device >= 0 && device < DEVICES);
  int* memory = filled(malloc(sizeof *memory + size), sizeof *memory + size, '0' + device);
  *memory = device;
  return memory + 1;
}

bool GOMP_OFFLOAD_usm_free(int device, void* memory) {
  int* start = (int*)memory - 1;
  CHECK_EQ(*start, device);
  free(start);
  return true;
}
#endif

#ifndef WITHOUT_FREE
bool GOMP_OFFLOAD_page_locked_host_free(void* memory) {
  free(memory);
  return true;
}
#endif
