// What memory costs the process, by the kernel's account: locked pages and metadata alike.
#ifndef OMPMEM_TESTSUITE_LEAN_FOOTPRINT_H
#define OMPMEM_TESTSUITE_LEAN_FOOTPRINT_H

#include "testsuite/support/kernel.h"

#include <fcntl.h>

#define GIB ((size_t)1 << 30)

// RssAnon, cheap enough to read after every operation. Older kernels lag by some pages per CPU.
static inline size_t anonymous_bytes(void) {
  static int statm = -1;
  if (statm < 0) statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (statm < 0) unsupported("/proc is not mounted");
  char text[256] = "";
  CHECK(pread(statm, text, sizeof text - 1, 0) > 0);
  char* rest = strchr(text, ' ');
  CHECK(rest != NULL);
  const size_t resident = strtoul(rest, &rest, 10), file_backed = strtoul(rest, NULL, 10);
  return (resident - file_backed) * (size_t)getpagesize();
}

// The same without the lag, by a walk of the page tables.
static inline size_t exact_anonymous_bytes(void) {
  static const char field[] = "Anonymous:";
  FILE* smaps = open_proc_file("/proc/self/smaps");
  size_t total = 0;
  char line[4096];
  while (fgets(line, sizeof line, smaps) != NULL) {
    if (strstr(line, field) == line) total += strtoul(line + strlen(field), NULL, 10) * KIB;
  }
  fclose(smaps);
  return total;
}

// Unlike require_pinnable, this touches no page, which matters at a gibibyte.
static inline void require_lock_limit(size_t bytes) {
  void* probe = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(probe != MAP_FAILED);
  if (mlock2(probe, bytes, MLOCK_ONFAULT) != 0) unsupported("the memlock limit is too low");
  CHECK_EQ(munmap(probe, bytes), 0);
}

#endif
