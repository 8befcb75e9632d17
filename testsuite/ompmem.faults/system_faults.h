// Stands between ompmem and the kernel's mmap, mremap, munmap and mlock. Others' calls go through
// untouched. Only one thread may be in ompmem at a time.
#ifndef OMPMEM_TESTSUITE_FAULTS_SYSTEM_FAULTS_H
#define OMPMEM_TESTSUITE_FAULTS_SYSTEM_FAULTS_H

#include "testsuite/support/check.h"

#include "testsuite/drivers/sim.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static struct {
  const char* name;
  int error, skip, times;
  uint64_t calls;
} system_plan = {.name = ""};

static size_t bytes_mapped_by_ompmem;

static inline void fail_system_call(const char* name, int error, int skip, int times) {
  system_plan.name = name;
  system_plan.error = error;
  system_plan.skip = skip;
  system_plan.times = times;
}

static inline uint64_t system_call_count(const char* name) {
  CHECK(equals(name, system_plan.name));
  return system_plan.calls;
}

// The plugins count too.
static inline bool is_in_ompmem(void* code) {
  Dl_info place;
  return dladdr(code, &place) != 0 && strstr(basename(place.dli_fname), "libompmem") != NULL;
}

static inline bool is_to_fail(const char* name) {
  if (!equals(name, system_plan.name)) return false;
  if (system_plan.calls++ < (uint64_t)system_plan.skip || system_plan.times == 0) return false;
  if (system_plan.times != SIM_FOREVER) system_plan.times--;
  errno = system_plan.error;
  return true;
}

static inline size_t whole_pages(size_t size) {
  const size_t page = getpagesize();
  return (size + page - 1) / page * page;
}

// NOLINTBEGIN(misc-definitions-in-headers): they replace the C library's.

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  const bool ours = is_in_ompmem(__builtin_return_address(0));
  if (ours && is_to_fail("mmap")) return MAP_FAILED;
  void* result = FUNCTION_IN(RTLD_NEXT, mmap)(address, size, protection, flags, file, offset);
  if (ours && result != MAP_FAILED) bytes_mapped_by_ompmem += whole_pages(size);
  return result;
}

int munmap(void* address, size_t size) {
  const int result = FUNCTION_IN(RTLD_NEXT, munmap)(address, size);
  if (result == 0 && is_in_ompmem(__builtin_return_address(0)))
    bytes_mapped_by_ompmem -= whole_pages(size);
  return result;
}

void* mremap(void* address, size_t size, size_t new_size, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  void* target = (flags & MREMAP_FIXED) != 0 ? va_arg(arguments, void*) : NULL;
  va_end(arguments);
  const bool ours = is_in_ompmem(__builtin_return_address(0));
  if (ours && is_to_fail("mremap")) return MAP_FAILED;
  void* result = FUNCTION_IN(RTLD_NEXT, mremap)(address, size, new_size, flags, target);
  // A target was counted when it was reserved.
  if (ours && result != MAP_FAILED) bytes_mapped_by_ompmem += (target ? 0 : new_size) - size;
  return result;
}

long syscall(long number, ...) {
  long words[6];
  va_list arguments;
  va_start(arguments, number);
  for (size_t i = 0; i < COUNT(words); i++) words[i] = va_arg(arguments, long);
  va_end(arguments);
  if (number == SYS_mlock && is_to_fail("mlock")) return -1;
  return FUNCTION_IN(RTLD_NEXT, syscall)(number, words[0], words[1], words[2], words[3], words[4],
                                         words[5]);
}

// NOLINTEND(misc-definitions-in-headers)

#endif
