// The driver beside fork and mlockall, and what its memory costs the process.
#include "testsuite/gpu/probe/cuda.h"

static char* inherited;

static void call_driver_again(void) {
  say("cuInit: %d", CALL(cuInit, 0));
  say("allocating: %d", try_pinned(PAGE));
}

static void read_inherited(void) { say_whether("the child reads it", holds(inherited, PAGE, 1)); }

static void after_fork(void) {
  open_gpu();
  in_child(call_driver_again);
  char* (*const makers[])(size_t) = {new_pinned, new_managed, new_registered};
  const char* const names[] = {"pinned", "managed", "registered"};
  for (size_t i = 0; i < COUNT(makers); i++) {
    inherited = filled(makers[i](PAGE), PAGE, 1);
    say("%s", names[i]);
    in_child(read_inherited);
  }
}

static void try_each_kind(void) {
  say("pinned: %d", try_pinned(MIB));
  say("managed: %d", try_managed(MIB));
  say("registering: %d", try_register(fresh_pages(MIB), MIB));
}

static void lock_before_start(void) {
  lock_all_memory();
  open_gpu();
  try_each_kind();
}

static void lock_after_start(void) {
  open_gpu();
  lock_all_memory();
  try_each_kind();
}

static void fresh_managed_memory(void) {
  const size_t size = 64 * MIB;
  open_gpu();
  const size_t before = status_bytes("VmRSS:");
  char* memory = new_managed(size);
  say_whether("resident at once", status_bytes("VmRSS:") > before + size / 2);
  say_whether("zero", holds(memory, size, 0));
}

static void counted_as_locked(void) {
  open_gpu();
  const size_t before = locked_bytes();
  new_pinned(4 * MIB);
  new_registered(4 * MIB);
  say_whether("in VmLck", locked_bytes() > before);
}

const struct question cuda_process_questions[] = {{"fork", after_fork},
                                                  {"mlockall-before-start", lock_before_start},
                                                  {"mlockall-after-start", lock_after_start},
                                                  {"fresh-managed-memory", fresh_managed_memory},
                                                  {"pins-count-as-locked", counted_as_locked},
                                                  {NULL, NULL}};
