// The steps that the questions to the CUDA driver share. All are about the first GPU.
#ifndef OMPMEM_TESTSUITE_GPU_PROBE_CUDA_H
#define OMPMEM_TESTSUITE_GPU_PROBE_CUDA_H

#include "testsuite/gpu/probe/probe.h"

enum { PORTABLE_AND_MAPPED = 3, ATTACH_GLOBAL = 1, NON_BLOCKING = 1 };
enum { MEMORY_TYPE = 2, IS_MANAGED = 8, RANGE_START = 11, RANGE_SIZE = 12 };

// Makes the primary context current.
static inline uintptr_t open_gpu(void) {
  uintptr_t context = 0;
  NEED(cuInit, 0);
  NEED(cuDevicePrimaryCtxRetain, WORD(&context), 0);
  NEED(cuCtxSetCurrent, context);
  return context;
}

static inline uintptr_t new_stream(void) {
  uintptr_t stream = 0;
  NEED(cuStreamCreate, WORD(&stream), NON_BLOCKING);
  return stream;
}

static inline int try_pinned(size_t size) {
  uintptr_t memory = 0;
  return CALL(cuMemHostAlloc, WORD(&memory), size, PORTABLE_AND_MAPPED);
}

static inline int try_managed(size_t size) {
  uintptr_t memory = 0;
  return CALL(cuMemAllocManaged, WORD(&memory), size, ATTACH_GLOBAL);
}

static inline int try_register(char* memory, size_t size) {
  return CALL(cuMemHostRegister_v2, WORD(memory), size, PORTABLE_AND_MAPPED);
}

static inline char* new_pinned(size_t size) {
  char* memory = NULL;
  NEED(cuMemHostAlloc, WORD(&memory), size, PORTABLE_AND_MAPPED);
  return memory;
}

static inline char* new_managed(size_t size) {
  char* memory = NULL;
  NEED(cuMemAllocManaged, WORD(&memory), size, ATTACH_GLOBAL);
  return memory;
}

static inline char* new_on_device(size_t size) {
  char* memory = NULL;
  NEED(cuMemAlloc_v2, WORD(&memory), size);
  return memory;
}

static inline char* new_registered(size_t size) {
  char* memory = fresh_pages(size);
  need("cuMemHostRegister", try_register(memory, size));
  return memory;
}

// 0 for an address that the driver does not know.
static inline uintptr_t pointer_attribute(int attribute, const void* address) {
  uintptr_t value = 0;
  return CALL(cuPointerGetAttribute, WORD(&value), attribute, WORD(address)) == 0 ? value : 0;
}

#endif
