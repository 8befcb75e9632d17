// Describes the visible GPUs of the first vendor that has any, or fails with the reasons.
// The runner reads the lines Backend, Exclusive and Free.
#include "testsuite/support/simulated.h"

#include <link.h>

static size_t least_free = SIZE_MAX;

static bool load(const char* soname) {
  if (dlopen(soname, RTLD_LAZY) != NULL) return true;
  fprintf(stderr, "%s\n", dlerror());
  return false;
}

static void print_library(const char* soname) {
  struct link_map* library = NULL;
  CHECK_EQ(dlinfo(open_library(soname, RTLD_LAZY), RTLD_DI_LINKMAP, &library), 0);
  char* path = realpath(library->l_name, NULL);
  printf("Library: %s\n", path != NULL ? path : library->l_name);
  free(path);
}

static size_t cuda_free_bytes(int device) {
  void* context = NULL;
  size_t available = 0, total = 0;
  const int error = CUDA_CALL(cuDevicePrimaryCtxRetain, (void**, int), &context, device);
  if (error != 0) {
    fprintf(
        stderr,
        "GPU %d cannot be opened (CUDA error %d). If it is another process's, choose a free one "
        "with CUDA_VISIBLE_DEVICES.\n",
        device, error);
    exit(1);
  }
  CHECK_EQ(CUDA_CALL(cuCtxSetCurrent, (void*), context), 0);
  CHECK_EQ(CUDA_CALL(cuMemGetInfo_v2, (size_t*, size_t*), &available, &total), 0);
  CHECK_EQ(CUDA_CALL(cuCtxSetCurrent, (void*), NULL), 0);
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxRelease_v2, (int), device), 0);
  return available;
}

static void print_gpu(int device, const char* name, size_t available) {
  printf("GPU %d: %s, %zu MiB free\n", device, name, available / MIB);
  if (available < least_free) least_free = available;
}

static bool describe_cuda(void) {
  static const struct {
    const char* name;
    int number;
  } attributes[] = {{"compute capability, major", 75},
                    {"compute capability, minor", 76},
                    {"compute mode", 20},
                    {"integrated", 18},
                    {"pageable memory access", 88},
                    {"concurrent managed access", 89},
                    {"host pointer for registered memory", 91},
                    {"host page tables", 100}};
  if (!load(CUDA_LIBRARY)) return false;
  int count = 0, version = 0, error = CUDA_CALL(cuInit, (unsigned), 0);
  if (error == 0) error = CUDA_CALL(cuDeviceGetCount, (int*), &count);
  if (count == 0) {
    fprintf(stderr, "The CUDA driver has no GPU (error %d).\n", error);
    return false;
  }
  bool exclusive = false;
  for (int device = 0; device < count; device++) {
    char name[256];
    CHECK_EQ(CUDA_CALL(cuDeviceGetName, (char*, int, int), name, sizeof name, device), 0);
    print_gpu(device, name, cuda_free_bytes(device));
    for (size_t i = 0; i < COUNT(attributes); i++)
      printf("    %s: %d\n", attributes[i].name,
             cuda_device_attribute(attributes[i].number, device));
    exclusive |= cuda_is_exclusive(device);
  }
  CHECK_EQ(CUDA_CALL(cuDriverGetVersion, (int*), &version), 0);
  printf("Driver: CUDA %d.%d%s\n", version / 1000, version % 1000 / 10,
         is_simulator(CUDA_LIBRARY) ? ", simulated" : "");
  print_library(CUDA_LIBRARY);
  printf("Backend: cuda-gpu\nExclusive: %s\n", exclusive ? "yes" : "no");
  return true;
}

static bool describe_hsa(void) {
  enum { NAME = 0, PRODUCT_NAME = 0xA009, BUILD_VERSION = 0x200 };
  if (!load(HSA_LIBRARY)) return false;
  const int count = hsa_gpu_count();
  if (count == 0) {
    fputs("The HSA runtime has no GPU.\n", stderr);
    return false;
  }
  for (int device = 0; device < count; device++) {
    char name[65] = "", product[65] = "";
    const uint64_t agent = hsa_agent_of(device);
    CHECK_EQ(HSA_CALL(hsa_agent_get_info, (uint64_t, int, void*), agent, NAME, name), 0);
    print_gpu(device, name, hsa_free_bytes(device));
    if (HSA_CALL(hsa_agent_get_info, (uint64_t, int, void*), agent, PRODUCT_NAME, product) == 0)
      printf("    product: %s\n", product);
  }
  const char* version = NULL;
  if (HSA_CALL(hsa_system_get_info, (int, void*), BUILD_VERSION, &version) != 0) version = NULL;
  printf("Driver: HSA %s, %s SVM%s\n", version != NULL ? version : "of unknown version",
         hsa_has_svm() ? "with" : "without", is_simulator(HSA_LIBRARY) ? ", simulated" : "");
  print_library(HSA_LIBRARY);
  puts("Backend: hsa-gpu\nExclusive: no");
  return true;
}

int main(void) {
  if (!describe_cuda() && !describe_hsa()) return 1;
  printf("Free: %zu MiB\n", least_free / MIB);
  return 0;
}
