/* The control interface of the simulated GPU drivers, for tests in C or C++.

   A test does not link a driver.  It finds the simulated one through LD_LIBRARY_PATH, as plugins
   and libgomp do, and calls sim_driver() to watch and steer it.  No entry of the table counts as
   a driver call or initialises the driver, and all may be used from any thread, during exit and
   in a forked child.

   A call is named as the vendor's manual names it, without a version suffix: "cuMemAlloc" also
   covers the symbol cuMemAlloc_v2, and a suffix is ignored if given.  An unknown name aborts, so
   that a misspelling cannot pass for "never called".  A device is the driver's ordinal:
   for HSA, the position among the GPU agents.  Each driver has its own table and state.

   The environment is read when the driver is initialised (OMPMEM_SIM_FAIL at its first use):
     OMPMEM_SIM_DEVICES=N        Devices in the machine: 1 by default, at most SIM_MAX_DEVICES.
     CUDA_VISIBLE_DEVICES=2,0    The physical devices that become ordinals 0, 1, ...
     OMPMEM_SIM_FAIL=name:code[,...]
                                 Calls that always fail, as if by fail_call.  A driver skips the
                                 other vendor's names.  A code may be written as 0x1008.
     OMPMEM_SIM_HOST_NODE=N      The NUMA node closest to every device.  Without it the drivers
                                 tell only the PCI bus, which is 1 for the first device.
     OMPMEM_SIM_ATTRIBUTE=device:attribute=value[,...]
                                 Overrides CUDA device attributes, all three given as numbers.
     OMPMEM_SIM_MISALIGN=1       Memory is 256-byte aligned and never page aligned.  By default it
                                 is page aligned and never 2 MiB aligned.
     OMPMEM_SIM_CUDA_VERSION=N   The driver's version: 13000 by default.
     OMPMEM_SIM_CUDA_EXCLUSIVE_PAGES=1
                                 No two registrations may share a page.
     OMPMEM_SIM_CUDA_OLD_PAGES=1 A registration keeps its pages through munmap and fork.  A copy
   that then uses it is a violation, and leaves the client's memory alone.
     OMPMEM_SIM_CUDA_LARGEST_PIN=N
                                 Pinning more than N MiB at once gives CUDA_ERROR_INVALID_VALUE.
     OMPMEM_SIM_CUDA_BLOCKS=N    The most blocks of the reduction kernel that run together.
     OMPMEM_SIM_CUDA_LAG=N       When one of them leaves, the others stall for N milliseconds.
     OMPMEM_SIM_HSA_DEVICES=N    Replaces OMPMEM_SIM_DEVICES for HSA.  With 0, hsa_init fails.
     ROCR_VISIBLE_DEVICES=2,0    As for CUDA, but hsa_init succeeds even if this hides every GPU.
     OMPMEM_SIM_HSA_CPUS=N       CPU agents: 2 by default.
     OMPMEM_SIM_HSA_SVM=none|explicit|default
                                 Whether SVM is supported, and whether every GPU may then access it
                                 without being named.  Unset means "default" if HSA_XNACK is 1,
                                 and otherwise "explicit".
     OMPMEM_SIM_HSA_ALIASED_LOCKS=1
                                 Locks are as without SVM, and as in older ROCm: each has its
                                 own device address, and hsa_amd_pointer_info knows it.
     OMPMEM_SIM_HSA_ISAS=gfx1103,gfx90a
                                 The names of the physical GPUs: gfx90a by default.
     OMPMEM_SIM_HSA_BUSY_FREES=1 Every free of pool memory fails, after the runtime has forgotten
   it. OMPMEM_SIM_HSA_NO_FINE_POOL=1 The only fine-grained host pools are those for kernel
   arguments. OMPMEM_SIM_HSA_BARRED_DEVICE=ordinal That GPU may never access the other fine-grained
   host pools.

   Of HSA's GPUs only the first lists its own memory as a region, so libgomp's copies on the others
   are SIM_PINNED.  The calls that load or run code exist, but making one is a violation.

   HSA has no contexts and no launches.  Its host pools give SIM_PINNED memory, counted in whole
   pages.  Pages of the client's are SIM_MANAGED from when they get an SVM attribute until they are
   unmapped; changing part of such a range splits it.  To notice an unmapping the driver reads
   smaps in /proc, so asking about SVM is too slow to do for each of a million blocks.  A lock opens
   its whole pages to the GPUs, and the unlock leaves them so, but they never become SIM_MANAGED. */

#ifndef OMPMEM_TESTSUITE_DRIVERS_SIM_H
#define OMPMEM_TESTSUITE_DRIVERS_SIM_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-nullptr): this header is C.  */

enum {
  SIM_MAX_DEVICES = 16,
  SIM_MAX_ARGUMENTS = 64,
  SIM_MAX_NAME = 256,
  SIM_POLLS_THAT_MAKE_A_WAIT = 10000, /* Of one event or signal: such a loop must end.  */
  SIM_NO_DEVICE = -1,
  SIM_FOREVER = -1,
  SIM_READ = -1
};

/* SIM_PAGEABLE is every address that the driver did not hand out.  What the client has registered
   or locked is SIM_PINNED to the byte.  Its device address differs for HSA's aliased locks, and on
   CUDA if a device lacks attribute 91, and then can only be compared.  */
enum sim_kind { SIM_PAGEABLE, SIM_PINNED, SIM_MANAGED, SIM_DEVICE };

enum sim_direction { SIM_HOST_TO_DEVICE, SIM_DEVICE_TO_HOST };

/* What an allocation was asked to be.  */
enum sim_flag {
  SIM_PORTABLE = 1,
  SIM_DEVICE_MAPPED = 2,
  SIM_WRITE_COMBINED = 4,
  SIM_ATTACHED_TO_HOST = 8,
  /* HSA only.  */
  SIM_FINE_GRAINED = 16,
  SIM_COARSE_GRAINED = 32,
  SIM_KERNARG = 64
};

/* For pageable memory the device is SIM_NO_DEVICE and all else is zero.  */
struct sim_allocation {
  enum sim_kind kind;
  void* base;
  size_t size;
  int device;     /* The device of the context that owns it.  For HSA, the GPU that owns the pool
                     or is the SVM range's preferred location, or else SIM_NO_DEVICE.  */
  unsigned flags; /* A set of sim_flag.  */
  unsigned accessible; /* Bit N is set if device N may access it.  */
  int host_node;       /* For memory of an HSA pool, the node of its owner.  */
};

struct sim_usage {
  size_t allocations;
  size_t bytes;
};

struct sim_device {
  int physical_number;
  int primary_references;    /* Held now.  */
  unsigned primary_retains;  /* Ever made.  */
  unsigned contexts_created; /* Ever made, not counting the primary one.  */
};

/* With no current context the handle is null and the device SIM_NO_DEVICE.  */
struct sim_context {
  void* handle;
  int device;
  int is_primary;
  size_t stack_depth;
};

struct sim_launch {
  int device;
  int ran; /* Whether it has completed by running the region's host version.  */
  char kernel[SIM_MAX_NAME];
  /* The words of libgomp's argument array: one per map entry, in the compiler's order.  The
     driver is not told the array's length, so it is taken to end at the first mapped data that
     it points to in the same allocation: a few words of padding may follow the real ones.  */
  size_t argument_count;
  uintptr_t arguments[SIM_MAX_ARGUMENTS];
};

struct sim_driver {
  /* Calls begun so far, failed ones included.  A null name gives the sum over all calls.  */
  uint64_t (*call_count)(const char* name);
  /* Bytes copied so far whose host side was of that kind.  libgomp's own argument arrays are among
     the pageable bytes sent to the device.  */
  uint64_t (*bytes_copied)(enum sim_direction direction, enum sim_kind host_side);
  /* Zeroes the counts of calls, copied bytes, launches and violations.  */
  void (*reset_counts)(void);
  /* Calls that no correct client makes.  Each is also described on stderr.  */
  uint64_t (*violations)(void);

  /* The live allocation that holds the address.  */
  struct sim_allocation (*query)(const void* address);
  /* Device memory includes what libgomp keeps for itself: stacks and a module's variables.  */
  struct sim_usage (*live)(enum sim_kind kind);
  /* Allocations that would take the kind's live bytes, over all devices, past this number report
     out-of-memory.  SIZE_MAX lifts the limit.  */
  void (*set_capacity)(enum sim_kind kind, size_t bytes);

  int (*is_initialized)(void);
  int (*device_count)(void);
  struct sim_device (*device)(int ordinal);
  /* The calling thread's.  */
  struct sim_context (*current_context)(void);

  /* Lets `skip` more calls through, then makes `times` calls (or SIM_FOREVER) return `error` and do
     nothing.  Replaces the call's earlier plan, so zero times cancels it.  */
  void (*fail_call)(const char* name, int error, int skip, int times);
  /* Every such call now waits on entry, until release_call.  Other calls go on.  */
  void (*block_call)(const char* name);
  /* Returns 1 once a thread waits in that call, or 0 after the timeout.  */
  int (*wait_until_blocked)(const char* name, int timeout_ms);
  void (*release_call)(const char* name);
  /* As late in process exit: every call from now on reports that the driver has shut down.  That is
     no violation, memory stays mapped, and error names and the version can still be had.  */
  void (*shut_down)(void);

  uint64_t (*launch_count)(void);
  /* Returns 0 if nothing was ever launched.  */
  int (*last_launch)(struct sim_launch* launch);
  /* Launches, copies and callbacks that still await a wait.  */
  size_t (*pending_work)(void);
  /* With 0, launches complete without running, for regions that would follow a bad pointer.  */
  void (*set_run_kernels)(int run);

  /* Work of the test's own.  A queue is a CUDA stream, where 0, 1 and 2 mean the default streams of
     the calling thread's context, or an HSA signal, which is 1 higher while the work is pending.
     support/gpu_work.h makes both.  Work stays pending until the client waits for it or the test
     completes it; querying an event or loading a signal completes nothing.

     On completing, the work fills the range with `byte`.  With SIM_READ it leaves the range alone,
     and it is a violation if that has changed since this call.  So it is if the memory has gone. */
  void (*submit)(uintptr_t queue, void* address, size_t size, int byte);
  /* Whether such work, or a pending copy or fill, touches any byte of the range.  */
  int (*is_in_use)(const void* address, size_t size);
  /* Completes the queue's work and what that must follow, and nothing else.  */
  void (*complete)(uintptr_t queue);
  void (*complete_all)(void);
  /* memmove for any kinds of memory, a device's included.  It waits for nothing.  */
  void (*copy)(void* to, const void* from, size_t size);
};

/* In C++, -Wshadow takes a function named like a structure to hide its constructor.  */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"

/* Loads the driver, for good.  Returns null if it is absent or real.  */
static inline const struct sim_driver* sim_driver_named(const char* soname) {
  void* library = dlopen(soname, RTLD_LAZY);
  return library != NULL ? (const struct sim_driver*)dlsym(library, "ompmem_sim_driver") : NULL;
}

/* The driver that OMPMEM_SIM_DRIVER names, or else CUDA's.  */
static inline const struct sim_driver* sim_driver(void) {
  const char* name = getenv("OMPMEM_SIM_DRIVER");
  return sim_driver_named(name != NULL && *name != '\0' ? name : "libcuda.so.1");
}

#pragma GCC diagnostic pop

/* NOLINTEND(modernize-use-nullptr) */

#ifdef __cplusplus
}
#endif

#endif
