/* The interface between ompmem and a device plugin.

   A plugin is a shared object that exports the hooks below. ompmem loads every
   libompmem-plugin-NAME.so that lies beside it, or the file that OMPMEM_PLUGIN names, and never
   unloads one. Hooks may be called from any thread, at once, and during exit; none is called in
   a forked child. A hook must not throw, end the process or call the OpenMP allocators.

   New hooks are optional and leave the version as it is, so an older plugin keeps working. */
#ifndef OMPMEM_PLUGIN_H
#define OMPMEM_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OMPMEM_PLUGIN_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Required. */

/* Returns OMPMEM_PLUGIN_VERSION. ompmem refuses a plugin of any other version. */
unsigned GOMP_OFFLOAD_version(void);

/* The number of devices, which the other hooks count from 0. No driver or no GPU gives 0.
   Called once, before any hook below. */
int GOMP_OFFLOAD_get_num_devices(void);

/* Optional. */

/* A short name for messages. The default is the file's name. */
const char* GOMP_OFFLOAD_get_name(void);

/* The acc_device_t number under which libgomp knows these devices, which ties OpenMP's device
   numbers to the plugin's own. */
int GOMP_OFFLOAD_get_type(void);

/* The device that is number `ordinal` of the `count` that libgomp has of that type, or -1 if none
   is known to be. The default is `ordinal`. This must not open a device. */
int GOMP_OFFLOAD_match_device(int ordinal, int count);

/* The name of a variable that the driver has read at its start, and that has been set since; NULL
   if there is none. It is asked after each offload image's constructor has run. */
const char* GOMP_OFFLOAD_missed_setting(void);

/* Why the calling thread's last hook failed or found no device; NULL if unknown. */
const char* GOMP_OFFLOAD_last_error(void);

/* The driver's own code for that failure, or 0, and whether it means that memory is short. */
int GOMP_OFFLOAD_last_error_code(bool* is_out_of_memory);

/* Whether memory can be page-locked for the device. The default is true. This must not open it. */
bool GOMP_OFFLOAD_can_page_lock(int device);

/* The NUMA node closest to the device, or -1 if unknown. This must not open it. ompmem makes the
   calling thread prefer that node while it allocates page-locked memory, so a plugin whose driver
   ignores the thread's memory policy should follow it itself. */
int GOMP_OFFLOAD_host_node(int device);

/* Names the one device for which memory will be page-locked, before the first allocation.
   False is a driver error; the call is then repeated, with the same device, at the next request. */
bool GOMP_OFFLOAD_init_device(int device);

/* These let libgomp's own plugin work in the same context as this one. A plugin has all or none.
   The first says whether it would, if the calling thread made it open the device now, and must not
   open the device. The second comes just before that happens; false leaves the thread as it was.
   After true, the third says whether all that libgomp had on the device has gone, and the last
   comes when libgomp has closed the device or failed to open it. */
bool GOMP_OFFLOAD_can_share_context(int device);
bool GOMP_OFFLOAD_share_context(int device);
bool GOMP_OFFLOAD_shared_context_was_reset(int device);
void GOMP_OFFLOAD_unshare_context(int device);

/* Leaves the calling thread as a call of libgomp's plugin for that shared device would. */
void GOMP_OFFLOAD_enter_shared_context(int device);

/* Stores the address of `size` page-locked bytes, of any alignment and contents, in *memory.
   Out of memory is true with NULL; false is a driver error. A plugin without this hook and the
   next has no capable device. */
bool GOMP_OFFLOAD_page_locked_host_alloc(void** memory, size_t size);

/* Frees what the hook above returned. After false the memory must still be valid: ompmem goes on
   using it and tries again later. */
bool GOMP_OFFLOAD_page_locked_host_free(void* memory);

/* Whether the device can have unified shared memory. The default is true. This must not open it.
   False is final, so after a driver error say true: the hook below is tried at every request. */
bool GOMP_OFFLOAD_can_share(int device);

/* Why that memory can harm a correct program on this device, for a notice; NULL if it cannot. */
const char* GOMP_OFFLOAD_usm_hazard(int device);

/* Returns `size` bytes, of any alignment and contents, that the host and all of the plugin's
   devices can use at the same address; NULL on any failure. init_device need not have been called.
   A plugin without this hook and the next has no unified shared memory. */
void* GOMP_OFFLOAD_usm_alloc(int device, size_t size);

/* Frees what the hook above returned for that device. After false the memory must still be valid.
 */
bool GOMP_OFFLOAD_usm_free(int device, void* memory);

/* Whether the address, which may be an interior one, lies in the plugin's unified shared memory. */
bool GOMP_OFFLOAD_is_usm_ptr(void* address);

enum ompmem_plugin_memory {
  OMPMEM_PLUGIN_UNKNOWN, /* Not the driver's. */
  OMPMEM_PLUGIN_PINNED,
  OMPMEM_PLUGIN_USM,
  OMPMEM_PLUGIN_DEVICE
};

enum ompmem_plugin_coherence {
  OMPMEM_PLUGIN_CONCURRENT = 1, /* The host and other devices may use it while a kernel runs. */
  OMPMEM_PLUGIN_ATOMIC = 2      /* The device's atomic operations are atomic for them too. */
};

/* The set of those that holds when the device uses the plugin's pinned memory, or its unified
   shared memory. The default is none. This must not open the device. */
unsigned GOMP_OFFLOAD_coherence(int device, enum ompmem_plugin_memory memory);

struct ompmem_plugin_allocation {
  enum ompmem_plugin_memory memory;
  int device; /* -1 where the memory is tied to none. */
  void* base;
  size_t size; /* As the driver may have rounded it up. */
};

/* Describes the driver's allocation that holds the address, whoever made it. False is a driver
   error; an address that the driver does not know is not. */
bool GOMP_OFFLOAD_query_pointer(const void* address, struct ompmem_plugin_allocation* allocation);

/* Returns `size` bytes of the device's own memory, of any alignment and contents; NULL on any
   failure. A plugin without this hook and the next three has no device memory. */
void* GOMP_OFFLOAD_device_alloc(int device, size_t size);

/* After false the memory must still be valid. */
bool GOMP_OFFLOAD_device_free(int device, void* memory);

/* The size of the device's own memory, and how much of it no process has taken. */
bool GOMP_OFFLOAD_device_memory_info(int device, size_t* total, size_t* available);

/* Clears memory of that device, and copies between any memory and that device's, in either
   direction. Both have finished when they return. */
bool GOMP_OFFLOAD_device_zero(int device, void* memory, size_t size);
bool GOMP_OFFLOAD_device_copy(int device, void* to, const void* from, size_t size);

/* Starts such a copy, after the work in the default stream of whatever owns the device's memory,
   and stores what the next hook takes. True with NULL declines, having done nothing. It must open
   no other device. A plugin has both hooks or neither. */
bool GOMP_OFFLOAD_copy_start(int device, void* to, const void* from, size_t size, void** transfer);

/* Waits for the copy. The transfer is used up even after false, which is a driver error. */
bool GOMP_OFFLOAD_copy_wait(void* transfer);

/* What the calling thread's work goes to just now, for the next hook; NULL if nothing. */
void* GOMP_OFFLOAD_current_context(void);

/* Waits for all work that has been submitted to the device's shared context and to those others,
   which the hook above has returned. A context that no longer exists has none, nor has a driver
   that has shut down. The list may hold NULL and repeats. It must not open a device. */
bool GOMP_OFFLOAD_fence(int device, void* const* contexts, size_t count);

/* A point in the device's work. */
struct ompmem_plugin_marker {
  uint64_t queue;   /* Markers with the same value are reached in the order of their making. */
  uint64_t data[2]; /* The plugin's own. */
};

/* Mark the present end of a stream, and the moment when a signal falls below 1. `device` is the one
   whose stream is meant where neither the handle nor the calling thread tells. */
bool GOMP_OFFLOAD_mark_stream(int device, void* stream, struct ompmem_plugin_marker* marker);
bool GOMP_OFFLOAD_mark_signal(uint64_t signal, struct ompmem_plugin_marker* marker);

/* Says whether the marker has been reached, after waiting for that if asked to. One that has been
   reached is used up, and each must be tested until then. False is a driver error, after which the
   marker is still valid. */
bool GOMP_OFFLOAD_test_marker(const struct ompmem_plugin_marker* marker, bool wait, bool* reached);

/* Page-locks exactly those bytes of the program's, for all of the plugin's devices. They overlap no
   range of an earlier call that is still locked. *is_taken says whether a failure is due to memory
   in or beside the range that is page-locked already. init_device need not have been called. */
bool GOMP_OFFLOAD_host_register(int device, void* memory, size_t size, bool* is_taken);

/* Undoes the call that was given that address. After false the memory must still be locked. */
bool GOMP_OFFLOAD_host_unregister(int device, void* memory);

/* What the device uses for an address in memory that is page-locked, by whatever call. */
bool GOMP_OFFLOAD_host_device_address(int device, void* memory, void** address);

enum ompmem_plugin_reach {
  OMPMEM_PLUGIN_REACHES_NOTHING,
  OMPMEM_PLUGIN_REACHES_REGISTERED, /* What has been page-locked in place. */
  OMPMEM_PLUGIN_REACHES_ALL
};

/* Which of the program's own memory the device can use at the host's addresses. Where that is
   any, ompmem meets `requires unified_shared_memory` for the device. It must
   not open the device. */
enum ompmem_plugin_reach GOMP_OFFLOAD_host_reach(int device);

enum ompmem_plugin_advice {
  OMPMEM_PLUGIN_READ_MOSTLY = 1,
  OMPMEM_PLUGIN_NOT_READ_MOSTLY,
  OMPMEM_PLUGIN_PREFERRED_LOCATION,
  OMPMEM_PLUGIN_NO_PREFERRED_LOCATION,
  OMPMEM_PLUGIN_ACCESSED_BY,
  OMPMEM_PLUGIN_NOT_ACCESSED_BY
};

/* Hints about the pages that a range of the device's unified shared memory touches. `target` is a
   device, or -1 for the host. A hint that the hardware has no use for succeeds. */
bool GOMP_OFFLOAD_prefetch(int device, const void* memory, size_t size, int target);
bool GOMP_OFFLOAD_advise(int device, const void* memory, size_t size,
                         enum ompmem_plugin_advice advice, int target);

/* The reduction queues of <ompmem/reduction.h>. A plugin has all of these hooks or none. ompmem
   keeps the free lists, checks the steps, and gives a queue to one thread at a time. */
struct ompmem_reduction_step;

/* Makes a queue whose kernel reaches that memory of the device's; NULL on any failure. */
void* GOMP_OFFLOAD_reduction_create(int device, const void* memory);

/* Whether the kernel can use the range, at that address. This must not wait for the device. */
bool GOMP_OFFLOAD_reduction_reaches(void* queue, const void* memory, size_t size);

/* Launches the kernel, after the work in the default stream. */
bool GOMP_OFFLOAD_reduction_start(void* queue);

/* A step is posted only when the one before has been waited for. The wait launches the kernel again
   if it has left; once it has died, every wait is false. Neither may wait for the whole device. */
void GOMP_OFFLOAD_reduction_post(void* queue, const struct ompmem_reduction_step* step);
bool GOMP_OFFLOAD_reduction_wait(void* queue);

/* Returns once the kernel has left. It follows every start, and a queue is destroyed only then.
   After false from this hook, the start or the wait, the queue is not started again. */
bool GOMP_OFFLOAD_reduction_stop(void* queue);
void GOMP_OFFLOAD_reduction_destroy(void* queue);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
