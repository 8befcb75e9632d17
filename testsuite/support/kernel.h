// What the kernel says about this process's memory.
#ifndef OMPMEM_TESTSUITE_SUPPORT_KERNEL_H
#define OMPMEM_TESTSUITE_SUPPORT_KERNEL_H

#include "testsuite/support/check.h"

#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

// NOLINTBEGIN(modernize-*): this header is C.

static inline FILE* open_proc_file(const char* path) {
  FILE* file = fopen(path, "re");
  if (file == NULL) unsupported("/proc is not mounted");
  return file;
}

// A field of /proc/self/status, such as "VmLck:", in bytes.
static inline size_t status_bytes(const char* field) {
  FILE* status = open_proc_file("/proc/self/status");
  char line[4096];
  while (fgets(line, sizeof line, status) != NULL) {
    if (strncmp(line, field, strlen(field)) != 0) continue;
    fclose(status);
    return strtoul(line + strlen(field), NULL, 10) * KIB;
  }
  fclose(status);
  unsupported("the kernel does not report memory use");
}

static inline size_t locked_bytes(void) { return status_bytes("VmLck:"); }

// The kernel writes smaps in pieces. A mapping that another thread merges with its neighbour
// between two of them is listed again, so only an address's first entry counts.
static inline size_t bytes_listed_with_flag(FILE* smaps, uintptr_t begin, uintptr_t end,
                                            const char* flag) {
  size_t overlap = 0, total = 0;
  char line[4096];
  while (fgets(line, sizeof line, smaps) != NULL) {
    char* rest = NULL;
    uintptr_t low = strtoul(line, &rest, 16);
    if (*rest == '-') {
      uintptr_t high = strtoul(rest + 1, NULL, 16);
      if (low >= end) break;
      if (low < begin) low = begin;
      if (high > end) high = end;
      overlap = low < high ? high - low : 0;
      if (high > begin) begin = high;
    } else if (strstr(line, "VmFlags:") == line && strstr(line, flag) != NULL) {
      total += overlap;
    }
  }
  return total;
}

// How much of the block lies in mappings with that VmFlags entry, given as in " lo ".
static inline size_t bytes_with_flag(void* block, size_t size, const char* flag) {
  FILE* smaps = open_proc_file("/proc/self/smaps");
  const uintptr_t begin = address_of(block);
  const size_t total = bytes_listed_with_flag(smaps, begin, begin + size, flag);
  fclose(smaps);
  return total;
}

static inline bool is_locked(void* block, size_t size) {
  return block != NULL && bytes_with_flag(block, size, " lo ") == size;
}

// Whether a file with that text in its path is mapped.
static inline bool is_loaded(const char* name) {
  FILE* maps = open_proc_file("/proc/self/maps");
  bool found = false;
  char line[4096];
  while (!found && fgets(line, sizeof line, maps) != NULL) found = strstr(line, name) != NULL;
  fclose(maps);
  return found;
}

// Whether that much more can be locked, as another library would try.
static inline bool can_lock(size_t size) {
  void* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  const bool locked = mlock(memory, size) == 0;
  CHECK_EQ(munmap(memory, size), 0);
  return locked;
}

// Sets `ulimit -l` and gives up the privilege that lifts it. Privileges belong to a thread, so
// this must come before any other thread starts.
static inline void limit_locked_memory(size_t bytes) {
  struct rlimit limit;
  CHECK_EQ(getrlimit(RLIMIT_MEMLOCK, &limit), 0);
  limit.rlim_cur = bytes;
  if (setrlimit(RLIMIT_MEMLOCK, &limit) != 0) unsupported("the hard memlock limit is too low");

  struct __user_cap_header_struct self = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
  CHECK_EQ(syscall(SYS_capget, &self, sets), 0);
  sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective &= ~CAP_TO_MASK(CAP_IPC_LOCK);
  CHECK_EQ(syscall(SYS_capset, &self, sets), 0);
  if (can_lock(bytes + 64 * KIB)) unsupported("the kernel does not enforce the memlock limit");
}

// NOLINTEND(modernize-*)

#endif
