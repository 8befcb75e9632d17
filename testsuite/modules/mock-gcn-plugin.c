// Stands in for GCC 12's gcn plugin, which cannot run over the simulated HSA runtime. It has a
// device over malloc for each of the runtime's GPUs, and runs no regions. With MOCK_GCN_SKIPS set
// it leaves out the GPUs whose ISA it does not know, as newer ones do.
#include "testsuite/support/gpu_work.h"

enum { LIBGOMP_PLUGIN_VERSION = 1, TYPE_GCN = 8, CAN_RUN_OPENMP = 4, CAN_RUN_OPENACC = 8 };

size_t gcn_bytes_copied;

unsigned GOMP_OFFLOAD_version(void) { return LIBGOMP_PLUGIN_VERSION; }
const char* GOMP_OFFLOAD_get_name(void) { return "gcn"; }
unsigned GOMP_OFFLOAD_get_caps(void) { return CAN_RUN_OPENMP | CAN_RUN_OPENACC; }
int GOMP_OFFLOAD_get_type(void) { return TYPE_GCN; }

static int count_if_known(uint64_t agent, void* count) {
  enum { NAME = 0 };
  static const char* volatile const known_isas[] = {"gfx908", "gfx90a"};
  char name[64] = "";
  CHECK_EQ(HSA_FUNCTION(int, hsa_agent_get_info, (uint64_t, int, char*))(agent, NAME, name), 0);
  for (size_t i = 0; i < COUNT(known_isas); i++) *(int*)count += equals(name, known_isas[i]);
  return 0;
}

int GOMP_OFFLOAD_get_num_devices(void) {
  if (getenv("MOCK_GCN_SKIPS") == NULL)
    return on_real_gpu() ? hsa_gpu_count() : sim()->device_count();
  int count = 0;
  CHECK_EQ(HSA_FUNCTION(int, hsa_init, (void))(), 0);
  HSA_FUNCTION(int, hsa_iterate_agents, (int (*)(uint64_t, void*), void*))(count_if_known, &count);
  return count;
}

static bool exists(int device) { return device >= 0 && device < GOMP_OFFLOAD_get_num_devices(); }

bool GOMP_OFFLOAD_init_device(int device) { return exists(device); }
bool GOMP_OFFLOAD_fini_device(int device) { return exists(device); }

void* GOMP_OFFLOAD_alloc(int device, size_t size) { return exists(device) ? malloc(size) : NULL; }

bool GOMP_OFFLOAD_free(int device, void* memory) {
  free(memory);
  return exists(device);
}

static bool copy(int device, void* destination, const void* source, size_t size) {
  gcn_bytes_copied += size;
  memmove(destination, source, size);
  return exists(device);
}

static void run_code(void) { FAIL("no code was compiled for gcn"); }

#define HOOK(name, function) \
  __typeof__(function) GOMP_OFFLOAD_##name __attribute__((alias(#function)))
HOOK(host2dev, copy);
HOOK(dev2host, copy);
HOOK(dev2dev, copy);
HOOK(load_image, run_code);
HOOK(unload_image, run_code);
HOOK(run, run_code);

// Like the real plugin it claims OpenACC, through which libgomp counts the devices of one type.
HOOK(openacc_exec, run_code);
HOOK(openacc_create_thread_data, run_code);
HOOK(openacc_destroy_thread_data, run_code);
HOOK(openacc_get_property, run_code);
HOOK(openacc_async_construct, run_code);
HOOK(openacc_async_destruct, run_code);
HOOK(openacc_async_test, run_code);
HOOK(openacc_async_synchronize, run_code);
HOOK(openacc_async_serialize, run_code);
HOOK(openacc_async_queue_callback, run_code);
HOOK(openacc_async_exec, run_code);
HOOK(openacc_async_dev2host, run_code);
HOOK(openacc_async_host2dev, run_code);
