// A machine with six NUMA nodes, made by standing in for three functions of the C library. Even
// nodes are beside CPU 0 and odd ones beside CPU 1: 0 and 1 are ordinary, 2 and 3 have more
// bandwidth, 4 and 5 more capacity, and 3 has less latency. Each policy is noted as it was asked
// for, and then given to the kernel with a node that exists.
#ifndef OMPMEM_TESTSUITE_PLACEMENT_MACHINE_H
#define OMPMEM_TESTSUITE_PLACEMENT_MACHINE_H

#include "testsuite/support/pinning.h"

#include <linux/mempolicy.h>
#include <sched.h>
#include <stdarg.h>

// NOLINTBEGIN(modernize-*,misc-definitions-in-headers,readability-inconsistent-*): this header is
// C, and its program's own.

enum { MASK_WORDS = 16, MASK_BITS = MASK_WORDS * 64 + 1, MOST_BINDINGS = 1 << 16 };

struct policy {
  int mode;
  unsigned long nodes;
};

static struct binding {
  uintptr_t begin, end;
  struct policy policy;
} bindings[MOST_BINDINGS];
static _Atomic size_t binding_count;

static unsigned long pretended_nodes;  // 0 shows the real machine.
static bool hides_hwloc;
static struct policy thread_policy, last_thread_preference;
static size_t pinned_under_preference;
static _Thread_local int current_cpu;

static long real_syscall(long number, long a, long b, long c, long d, long e, long f) {
  static long (*_Atomic next)(long, ...);
  if (next == NULL) next = (long (*)(long, ...))find_symbol(RTLD_NEXT, "syscall");
  return next(number, a, b, c, d, e, f);
}

// The mode that the kernel has for an address.
static int kernel_mode(void* address) {
  int mode = -1;
  CHECK_EQ(real_syscall(SYS_get_mempolicy, (long)&mode, 0, 0, (long)address, MPOL_F_ADDR, 0), 0);
  return mode;
}

static unsigned long real_nodes(void) {
  unsigned long mask[MASK_WORDS] = {0};
  real_syscall(SYS_get_mempolicy, 0, (long)mask, MASK_BITS, 0, MPOL_F_MEMS_ALLOWED, 0);
  return mask[0];
}

// Null for a file that is not pretended.
static const char* pretended_file(const char* path) {
  static const char* const names[] = {"cpulist", "meminfo", "distance",
                                      "access0/initiators/read_bandwidth",
                                      "access0/initiators/read_latency"};
  static const char* const texts[][5] = {
      {"0\n", "Node 0 MemTotal:   64000 kB\n", "10 21 13 23 17 28\n", "100\n", "90\n"},
      {"1\n", "Node 1 MemTotal:   64000 kB\n", "21 10 23 13 28 17\n", "100\n", "90\n"},
      {"\n", "Node 2 MemTotal:    8000 kB\n", "13 23 10 26 20 30\n", "400\n", "110\n"},
      {"\n", "Node 3 MemTotal:    8000 kB\n", "23 13 26 10 30 20\n", "400\n", "50\n"},
      {"\n", "Node 4 MemTotal:  512000 kB\n", "17 28 20 30 10 28\n", "30\n", "300\n"},
      {"\n", "Node 5 MemTotal:  512000 kB\n", "28 17 30 20 28 10\n", "30\n", "300\n"}};
  static const char prefix[] = "/sys/devices/system/node/";
  if (equals(path, "/sys/bus/pci/devices/0000:01:00.0/numa_node")) return getenv("PCI_NODE");
  if (!hides_hwloc || strncmp(path, prefix, strlen(prefix)) != 0) return NULL;
  path += strlen(prefix);
  if (equals(path, "online")) return "0-4,5\n";
  for (size_t i = 0; i < COUNT(names); i++)
    if (equals(path + strlen("node0/"), names[i])) return texts[path[strlen("node")] - '0'][i];
  return "";
}

static long open_text(const char* text) {
  int ends[2];
  CHECK_EQ(pipe(ends), 0);
  CHECK_EQ(write(ends[1], text, strlen(text)), strlen(text));
  close(ends[1]);
  return ends[0];
}

static long pretend_mbind(long base, long size, struct policy policy) {
  unsigned char resident = 0;
  if (size != 0 && mincore((void*)base, 1, &resident) == 0) CHECK_EQ(resident & 1, 0);
  const unsigned long mask[MASK_WORDS] = {policy.nodes != 0 ? real_nodes() : 0};
  const long result = real_syscall(SYS_mbind, base, size, policy.mode, (long)mask, MASK_BITS, 0);
  if (result != 0 || size == 0) return result;
  const size_t index = binding_count++;
  CHECK(index < MOST_BINDINGS);
  bindings[index] = (struct binding){base, base + size, policy};
  return 0;
}

static void pretend_set_mempolicy(struct policy policy) {
  const size_t pinned = on_simulator() ? pinned_bytes() : 0;
  if (policy.mode != MPOL_DEFAULT) last_thread_preference = policy;
  pinned_under_preference += policy.mode == MPOL_DEFAULT ? pinned : -pinned;
  thread_policy = policy;
}

long syscall(long number, ...) {
  long it[6];
  va_list arguments;
  va_start(arguments, number);
  for (size_t i = 0; i < COUNT(it); i++) it[i] = va_arg(arguments, long);
  va_end(arguments);
  switch (pretended_nodes != 0 ? number : -1) {
    case SYS_openat:
      if (pretended_file((char*)it[1]) == NULL) break;
      return open_text(pretended_file((char*)it[1]));
    case SYS_mbind:
      return pretend_mbind(it[0], it[1], (struct policy){(int)it[2], *(unsigned long*)it[3]});
    case SYS_set_mempolicy:
      pretend_set_mempolicy((struct policy){(int)it[0], *(unsigned long*)it[1]});
      return 0;
    case SYS_get_mempolicy:
      if (it[0] != 0) *(int*)it[0] = thread_policy.mode;
      *(unsigned long*)it[1] = it[4] == MPOL_F_MEMS_ALLOWED ? pretended_nodes : thread_policy.nodes;
      return 0;
    case SYS_getcpu: *(unsigned*)it[1] = current_cpu; return 0;
    default: break;
  }
  return real_syscall(number, it[0], it[1], it[2], it[3], it[4], it[5]);
}

int sched_getcpu(void) { return current_cpu; }

void* dlopen(const char* name, int flags) {
  void* (*next)(const char*, int) = FUNCTION_IN(RTLD_NEXT, dlopen);
  return next(hides_hwloc && name != NULL && strstr(name, "libhwloc") ? "/missing" : name, flags);
}

// What was last asked for at an address, which the kernel must have too.
static struct policy policy_at(char* address) {
  const int mode = kernel_mode(address);
  for (size_t i = binding_count; mode != MPOL_DEFAULT && i-- > 0;) {
    if (address_of(address) < bindings[i].begin || address_of(address) >= bindings[i].end) continue;
    CHECK_EQ(mode, bindings[i].policy.mode);
    return bindings[i].policy;
  }
  return (struct policy){mode, 0};
}

// NOLINTEND(modernize-*,misc-definitions-in-headers,readability-inconsistent-*)

#endif
