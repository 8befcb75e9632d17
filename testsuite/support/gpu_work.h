// Streams, contexts and signals as a program makes them, and work in them that stays pending.
// Whatever uses sim() needs a simulated driver; sim.h says how such work behaves.
#ifndef OMPMEM_TESTSUITE_SUPPORT_GPU_WORK_H
#define OMPMEM_TESTSUITE_SUPPORT_GPU_WORK_H

#include "testsuite/support/driver_calls.h"

// NOLINTBEGIN(modernize-*): this header is C.

// CUDA. Only the functions that say so change the thread's context.

#define LEGACY_STREAM ((void*)1)
#define PER_THREAD_STREAM ((void*)2)

static inline void enter_context(void* context) {
  CHECK_EQ(CUDA_CALL(cuCtxPushCurrent_v2, (void*), context), 0);
}

static inline void leave_context(void) {
  void* context = NULL;
  CHECK_EQ(CUDA_CALL(cuCtxPopCurrent_v2, (void**), &context), 0);
}

static inline void* primary_context(int device) {
  void* context = NULL;
  CHECK_EQ(CUDA_CALL(cuInit, (unsigned), 0), 0);
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxRetain, (void**, int), &context, device), 0);
  return context;
}

static inline void* new_context(int device) {
  void* context = NULL;
  CHECK_EQ(CUDA_CALL(cuInit, (unsigned), 0), 0);
  const int error = CUDA_CALL(cuCtxCreate_v2, (void**, unsigned, int), &context, 0, device);
  if (error != 0 && on_real_gpu() && cuda_is_exclusive(device))
    unsupported("exclusive-process mode allows no second context");
  CHECK_EQ(error, 0);
  leave_context();
  return context;
}

static inline void destroy_context(void* context) {
  CHECK_EQ(CUDA_CALL(cuCtxDestroy_v2, (void*), context), 0);
}

// It waits for no other stream, not even the legacy one.
static inline void* new_stream(void* context) {
  enum { NON_BLOCKING = 1 };
  void* stream = NULL;
  enter_context(context);
  CHECK_EQ(CUDA_CALL(cuStreamCreate, (void**, unsigned), &stream, NON_BLOCKING), 0);
  leave_context();
  return stream;
}

// HSA.

static inline uint64_t new_signal(int64_t value) {
  uint64_t signal = 0;
  CHECK_EQ(HSA_FUNCTION(int, hsa_init, (void))(), 0);
  CHECK_EQ(HSA_FUNCTION(int, hsa_signal_create, (int64_t, uint32_t, void*, uint64_t*))(
               value, 0, NULL, &signal),
           0);
  return signal;
}

static inline void set_signal(uint64_t signal, int64_t value) {
  HSA_FUNCTION(void, hsa_signal_store_screlease, (uint64_t, int64_t))(signal, value);
}

static inline void destroy_signal(uint64_t signal) {
  CHECK_EQ(HSA_FUNCTION(int, hsa_signal_destroy, (uint64_t))(signal), 0);
}

// Either vendor.

// An idle queue for sim()->submit and sim()->complete: a signal, or a stream of the primary
// context.
static inline uintptr_t new_queue(int device) {
  return on_hsa() ? new_signal(0) : (uintptr_t)new_stream(primary_context(device));
}

// These two are `filled` and `holds` for any kind of memory, a simulated device's included.
static inline void fill_anywhere(void* block, size_t size, int byte) {
  void* bytes = filled(malloc(size), size, byte);
  sim()->copy(block, bytes, size);
  free(bytes);
}

static inline bool holds_anywhere(const void* block, size_t size, int byte) {
  void* bytes = filled(malloc(size), size, ~byte);
  sim()->copy(bytes, block, size);
  const bool result = holds(bytes, size, byte);
  free(bytes);
  return result;
}

// NOLINTEND(modernize-*)

#endif
