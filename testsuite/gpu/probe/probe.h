// The probe asks a driver what its documentation leaves open. An answer holds no address, time or
// count that varies, so that two drivers' answers can be compared as text.
#ifndef OMPMEM_TESTSUITE_GPU_PROBE_PROBE_H
#define OMPMEM_TESTSUITE_GPU_PROBE_PROBE_H

#include "testsuite/support/kernel.h"

#define PAGE ((size_t)getpagesize())

// A list of these ends with a null name.
struct question {
  const char* name;
  void (*ask)(void);
};

extern const struct question cuda_pin_questions[], cuda_context_questions[], cuda_work_questions[],
    cuda_process_questions[], hsa_questions[];

// Adds a part to the answer at once, so that it survives a crash.
__attribute__((format(printf, 1, 2))) void say(const char* format, ...);
void say_whether(const char* what, bool holds);

// The driver's function. Without it, that is the answer.
void* driver_function(const char* name);

// Every parameter of the functions that the probe calls is an integer or a pointer.
int call_driver(const char* name, const uintptr_t arguments[11]);
#define WORD(value) ((uintptr_t)(value))
#define CALL(name, ...) call_driver(#name, (const uintptr_t[11]){__VA_ARGS__})

// For a step on the way to the question. If it fails, that is the answer.
void need(const char* name, int status);
#define NEED(name, ...) need(#name, CALL(name, __VA_ARGS__))

char* fresh_pages(size_t size);

// Says how the child ended, unless that was well.
void in_child(void (*body)(void));

// Locks all present and future mappings if the limit allows, and otherwise only the future ones.
void lock_all_memory(void);

#endif
