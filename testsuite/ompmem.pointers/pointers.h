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
    const struct hsa_pointer info = hsa_pointer_at(address);
    if (info.type == HSA_UNKNOWN_POINTER) return address;  // A lock through SVM makes no alias.
    return info.agent_base + (address - info.host_base);
  }
  char* mapped = NULL;
  enter_cuda(0);
  CHECK_EQ(CUDA_CALL(cuMemHostGetDevicePointer_v2, (char**, void*, unsigned), &mapped, address, 0),
           0);
  return mapped;
}

// NOLINTEND(modernize-*)

#endif
