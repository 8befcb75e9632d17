// The part of the CUDA driver that the figures use. cuda_toolkit_check.cc compares it with cuda.h.
#ifndef OMPMEM_BENCH_GPU_DRIVER_H
#define OMPMEM_BENCH_GPU_DRIVER_H

#include <stdbool.h>
#include <stddef.h>

// NOLINTBEGIN(modernize-*,bugprone-macro-parentheses): this is C, and lists bring their own.

// Each is X(our name, cuda.h's name, value).
#define CUDA_CONSTANTS(X)                                  \
  X(INVALID_VALUE, CUDA_ERROR_INVALID_VALUE, 1)            \
  X(OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)            \
  X(NOT_SUPPORTED, CUDA_ERROR_NOT_SUPPORTED, 801)          \
  X(ALLOC_PORTABLE, CU_MEMHOSTALLOC_PORTABLE, 1)           \
  X(ALLOC_MAPPED, CU_MEMHOSTALLOC_DEVICEMAP, 2)            \
  X(REGISTER_PORTABLE, CU_MEMHOSTREGISTER_PORTABLE, 1)     \
  X(REGISTER_MAPPED, CU_MEMHOSTREGISTER_DEVICEMAP, 2)      \
  X(ATTACH_GLOBAL, CU_MEM_ATTACH_GLOBAL, 1)                \
  X(NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)               \
  X(POOL_PINNED, CU_MEM_ALLOCATION_TYPE_PINNED, 1)         \
  X(POOL_MANAGED, CU_MEM_ALLOCATION_TYPE_MANAGED, 2)       \
  X(ANYWHERE, CU_MEM_LOCATION_TYPE_NONE, 0)                \
  X(ON_DEVICE, CU_MEM_LOCATION_TYPE_DEVICE, 1)             \
  X(ON_HOST, CU_MEM_LOCATION_TYPE_HOST, 2)                 \
  X(ON_NUMA_NODE, CU_MEM_LOCATION_TYPE_HOST_NUMA, 3)       \
  X(READ_AND_WRITE, CU_MEM_ACCESS_FLAGS_PROT_READWRITE, 3) \
  X(RELEASE_THRESHOLD, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)

#define DEFINE_CONSTANT(name, cuda_name, value) name = (value),
enum { CUDA_CONSTANTS(DEFINE_CONSTANT) };

typedef unsigned long long device_pointer;
typedef struct cuda_object* cuda_handle;  // A context, a stream or a pool.

struct location {
  int type;
  int id;
};

struct pool_properties {
  int allocation_type;
  int handle_types;
  struct location location;
  unsigned char zeros[72];
} __attribute__((aligned(8)));

struct pool_access {
  struct location location;
  int flags;
};

// Each is X(name, the suffix of its symbol, parameters).
#define CUDA_FUNCTIONS(X)                                       \
  X(cuInit, "", (unsigned))                                     \
  X(cuDeviceGet, "", (int*, int))                               \
  X(cuDevicePrimaryCtxRetain, "", (cuda_handle*, int))          \
  X(cuCtxSetCurrent, "", (cuda_handle))                         \
  X(cuStreamCreate, "", (cuda_handle*, unsigned))               \
  X(cuStreamSynchronize, "", (cuda_handle))                     \
  X(cuStreamDestroy, "_v2", (cuda_handle))                      \
  X(cuMemGetInfo, "_v2", (size_t*, size_t*))                    \
  X(cuMemHostAlloc, "", (void**, size_t, unsigned))             \
  X(cuMemFreeHost, "", (void*))                                 \
  X(cuMemAllocManaged, "", (device_pointer*, size_t, unsigned)) \
  X(cuMemAlloc, "_v2", (device_pointer*, size_t))               \
  X(cuMemFree, "_v2", (device_pointer))

// These are null where the driver lacks them.
#define OPTIONAL_CUDA_FUNCTIONS(X)                                                    \
  X(cuMemHostRegister, "_v2", (void*, size_t, unsigned))                              \
  X(cuMemHostUnregister, "", (void*))                                                 \
  X(cuMemPoolCreate, "", (cuda_handle*, const struct pool_properties*))               \
  X(cuMemPoolDestroy, "", (cuda_handle))                                              \
  X(cuMemPoolSetAttribute, "", (cuda_handle, int, void*))                             \
  X(cuMemPoolSetAccess, "", (cuda_handle, const struct pool_access*, size_t))         \
  X(cuMemAllocFromPoolAsync, "", (device_pointer*, size_t, cuda_handle, cuda_handle)) \
  X(cuMemFreeAsync, "", (device_pointer, cuda_handle))

#define DECLARE_FUNCTION(name, suffix, parameters) int(*name) parameters;
struct cuda_driver {
  CUDA_FUNCTIONS(DECLARE_FUNCTION)
  OPTIONAL_CUDA_FUNCTIONS(DECLARE_FUNCTION)
};

extern struct cuda_driver cuda;

// Fills `cuda` and returns the primary context of the first GPU, or exits with the reason.
cuda_handle open_driver(void);

// Whether the current context's GPU has room for that much managed or device memory.
bool device_has_room(size_t size);

// NOLINTEND(modernize-*,bugprone-macro-parentheses)

#endif
