// Contexts that are reset, destroyed, or one too many.
#include "testsuite/gpu/probe/cuda.h"

static void reset(void) {
  const uintptr_t context = open_gpu();
  char *pinned = new_pinned(PAGE), *registered = new_registered(PAGE);
  NEED(cuDevicePrimaryCtxReset_v2, 0);
  say("allocating: %d", try_pinned(PAGE));
  say("freeing: %d", CALL(cuMemFreeHost, WORD(pinned)));
  say("pushing: %d", CALL(cuCtxPushCurrent_v2, context));
  say_whether("a retain gives the same handle", open_gpu() == context);
  say("unregistering then: %d", CALL(cuMemHostUnregister, WORD(registered)));
  say("allocating then: %d", try_pinned(PAGE));
}

static void id_after_reset(void) {
  uint64_t before = 0, after = 0;
  const uintptr_t context = open_gpu();
  NEED(cuCtxGetId, context, WORD(&before));
  NEED(cuDevicePrimaryCtxReset_v2, 0);
  say("before a retain: %d", CALL(cuCtxGetId, context, WORD(&after)));
  NEED(cuCtxGetId, open_gpu(), WORD(&after));
  say_whether("it changes", before != after);
}

static uintptr_t create_context(void) {
  uintptr_t context = 0;
  NEED(cuInit, 0);
  NEED(cuCtxCreate_v2, WORD(&context), 0, 0);
  return context;
}

static void destroyed_handle(void) {
  uint64_t id = 0;
  const uintptr_t context = create_context();
  NEED(cuCtxDestroy_v2, context);
  say("cuCtxGetId: %d", CALL(cuCtxGetId, context, WORD(&id)));
  say_whether("the next context has its handle", create_context() == context);
}

static void orphaned_memory(void) {
  enum { BUFFER_ID = 7 };
  char* byte = NULL;
  const uintptr_t context = create_context();
  NEED(cuMemAllocHost_v2, WORD(&byte), 1);
  const uintptr_t id = pointer_attribute(BUFFER_ID, byte);
  say_whether("it has an id", id != 0);
  NEED(cuCtxDestroy_v2, context);
  say_whether("it keeps it", pointer_attribute(BUFFER_ID, byte) == id);
}

static void orphaned_event(void) {
  uintptr_t event = 0;
  const uintptr_t context = create_context();
  NEED(cuEventCreate, WORD(&event), 0);
  NEED(cuEventRecord, event, 0);
  NEED(cuCtxDestroy_v2, context);
  say("cuEventQuery: %d", CALL(cuEventQuery, event));
}

static void own_after_primary(void) {
  uintptr_t context = 0;
  open_gpu();
  say("cuCtxCreate: %d", CALL(cuCtxCreate_v2, WORD(&context), 0, 0));
}

static void primary_after_own(void) {
  uintptr_t context = create_context();
  say("cuDevicePrimaryCtxRetain: %d", CALL(cuDevicePrimaryCtxRetain, WORD(&context), 0));
}

const struct question cuda_context_questions[] = {{"reset", reset},
                                                  {"id-after-reset", id_after_reset},
                                                  {"destroyed-context", destroyed_handle},
                                                  {"event-of-destroyed-context", orphaned_event},
                                                  {"memory-of-destroyed-context", orphaned_memory},
                                                  {"own-context-after-primary", own_after_primary},
                                                  {"primary-context-after-own", primary_after_own},
                                                  {NULL, NULL}};
