// What the tests of pointers share.
#ifndef OMPMEM_TESTSUITE_POINTERS_H
#define OMPMEM_TESTSUITE_POINTERS_H

#include "testsuite/support/usm.h"

#include <ompmem.h>

// NOLINTBEGIN(modernize-*): this header is C.

#define PAGE ((size_t)sysconf(_SC_PAGESIZE))

#define SUCCEEDS(call)                                                        \
  do {                                                                        \
    if ((call) != OMPMEM_SUCCESS) FAIL("%s: %s", #call, ompmem_last_error()); \
  } while (0)

// The error's text must hold those words.
#define FAILS(call, status, words)                                                       \
  do {                                                                                   \
    CHECK_EQ(call, OMPMEM_ERROR_##status);                                               \
    if (!strstr(ompmem_last_error(), words)) FAIL("%s: %s", #call, ompmem_last_error()); \
  } while (0)

// NOLINTBEGIN(bugprone-macro-parentheses): the parameter list brings its own.
#define HSA_CALL(name, parameters, ...)                                                      \
  ((int(*) parameters)find_symbol(open_library("libhsa-runtime64.so.1", RTLD_LAZY), #name))( \
      __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

static inline char* map_pages(size_t count) {
  char* pages =
      mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED);
  return pages;
}

static inline ompmem_pointer_info query(const void* address) {
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  SUCCEEDS(ompmem_query(address, &info));
  return info;
}

static inline char* allocate(ompmem_kind kind, int device, size_t size) {
  ompmem_pool pool = NULL;
  void* block = NULL;
  SUCCEEDS(ompmem_get_pool(kind, device, &pool));
  SUCCEEDS(ompmem_pool_alloc(pool, size, &block));
  return block;
}

// Makes the device's primary context current, as a CUDA program has it.
static inline void enter_cuda(int device) {
  void* context = NULL;
  CHECK_EQ(CUDA_CALL(cuInit, (unsigned), 0), 0);
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxRetain, (void**, int), &context, device), 0);
  CHECK_EQ(CUDA_CALL(cuCtxSetCurrent, (void*), context), 0);
}

struct agent_search {
  int device, gpus_seen;
  uint64_t found;
};

static inline int match_agent(uint64_t agent, void* data) {
  enum { DEVICE_TYPE = 17, GPU = 1, STOP = 1 };
  struct agent_search* search = data;
  int type = -1;
  CHECK_EQ(HSA_CALL(hsa_agent_get_info, (uint64_t, int, void*), agent, DEVICE_TYPE, &type), 0);
  search->found = agent;
  return (type == GPU ? search->gpus_seen++ : OMPMEM_HOST) == search->device ? STOP : 0;
}

// The host's is the first CPU.
static inline uint64_t hsa_agent_of(int device) {
  struct agent_search search = {device, 0, 0};
  CHECK_EQ(HSA_CALL(hsa_iterate_agents, (int (*)(uint64_t, void*), void*), match_agent, &search),
           1);
  return search.found;
}

// As the program would without ompmem.
static inline void pin_directly(void* memory, size_t size) {
  if (on_mlock()) {
    CHECK_EQ(mlock(memory, size), 0);
  } else if (on_hsa()) {
    void* alias = NULL;
    CHECK_EQ(HSA_CALL(hsa_init, (void), ), 0);
    CHECK_EQ(HSA_CALL(hsa_amd_memory_lock, (void*, size_t, void*, int, void**), memory, size, NULL,
                      0, &alias),
             0);
  } else {
    enum { PORTABLE_AND_MAPPED = 3 };
    enter_cuda(0);
    CHECK_EQ(CUDA_CALL(cuMemHostRegister_v2, (void*, size_t, unsigned), memory, size,
                       PORTABLE_AND_MAPPED),
             0);
  }
}

// What the backend itself says that a GPU uses for a pinned address.
static inline char* address_on_device(char* address) {
  if (on_mlock()) return address;
  if (on_hsa()) {
    struct {
      uint32_t size, type;
      char *agent_base, *host_base;
      uint64_t rest[3];
    } info = {.size = sizeof info};
    CHECK_EQ(HSA_CALL(hsa_amd_pointer_info, (void*, void*, void*, void*, void*), address, &info,
                      NULL, NULL, NULL),
             0);
    // A lock through SVM is unknown to the runtime, and has the host's address.
    return info.type == 0 ? address : info.agent_base + (address - info.host_base);
  }
  char* mapped = NULL;
  enter_cuda(0);
  CHECK_EQ(CUDA_CALL(cuMemHostGetDevicePointer_v2, (char**, void*, unsigned), &mapped, address, 0),
           0);
  return mapped;
}

// NOLINTEND(modernize-*)

#endif
