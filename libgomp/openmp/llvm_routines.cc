// The entry points that stand in for libomp's. Those that allocate or free end in a tail call of
// one from routines.cc, which so sees the program as its caller.
#include <cstddef>

#include "libgomp/openmp/abi.h"
#include "libgomp/openmp/fast_path.h"
#include "libgomp/support/export.h"
#include "libgomp/support/message.h"

using ompmem::openmp::Handle;
using ompmem::openmp::SpaceHandle;
using ompmem::openmp::Trait;

// A program that was linked with libomp alone asks for every routine under the version VERSION.
// This defines NAME there, beside the default definition under libgomp's version.
#define OMPMEM_FOR_LIBOMP(Result, name, parameters)       \
  __asm__(".symver libomp_" #name ", " #name "@VERSION"); \
  OMPMEM_EXPORT Result libomp_##name parameters

// For a routine that takes the same arguments in both runtimes.
#define OMPMEM_AS_IN_LIBGOMP(Result, name, parameters, arguments) \
  extern "C" Result name parameters;                              \
  OMPMEM_FOR_LIBOMP(Result, name, parameters) { return name arguments; }

// clang-format off
OMPMEM_AS_IN_LIBGOMP(void*, omp_alloc, (size_t size, Handle handle), (size, handle))
OMPMEM_AS_IN_LIBGOMP(void, omp_free, (void* block, Handle handle), (block, handle))
OMPMEM_AS_IN_LIBGOMP(void*, omp_aligned_alloc, (size_t alignment, size_t size, Handle handle),
                     (alignment, size, handle))
OMPMEM_AS_IN_LIBGOMP(void*, omp_calloc, (size_t count, size_t size, Handle handle),
                     (count, size, handle))
OMPMEM_AS_IN_LIBGOMP(void*, omp_aligned_calloc,
                     (size_t alignment, size_t count, size_t size, Handle handle),
                     (alignment, count, size, handle))
OMPMEM_AS_IN_LIBGOMP(void*, omp_realloc, (void* block, size_t size, Handle to, Handle from),
                     (block, size, to, from))
OMPMEM_AS_IN_LIBGOMP(void*, GOMP_alloc, (size_t alignment, size_t size, Handle handle),
                     (alignment, size, handle))
OMPMEM_AS_IN_LIBGOMP(void, GOMP_free, (void* block, Handle handle), (block, handle))
OMPMEM_AS_IN_LIBGOMP(Handle, omp_init_allocator, (SpaceHandle space, int count, const Trait* list),
                     (space, count, list))
OMPMEM_AS_IN_LIBGOMP(Handle, omp_init_allocator_,
                     (const SpaceHandle* space, const int32_t* count, const Trait* list),
                     (space, count, list))
OMPMEM_AS_IN_LIBGOMP(void, omp_destroy_allocator, (Handle handle), (handle))
OMPMEM_AS_IN_LIBGOMP(void, omp_set_default_allocator, (Handle handle), (handle))
OMPMEM_AS_IN_LIBGOMP(Handle, omp_get_default_allocator, (), ())
OMPMEM_AS_IN_LIBGOMP(Handle, omp_get_default_allocator_, (), ())
OMPMEM_AS_IN_LIBGOMP(void, omp_set_default_device, (int device), (device))
OMPMEM_AS_IN_LIBGOMP(void, omp_set_default_device_, (const int32_t* device), (device))
OMPMEM_AS_IN_LIBGOMP(int, omp_pause_resource, (int kind, int device), (kind, device))
OMPMEM_AS_IN_LIBGOMP(int, omp_pause_resource_all, (int kind), (kind))
// clang-format on

// These Fortran names take values in libomp, but references in libgomp.
OMPMEM_FOR_LIBOMP(void, omp_destroy_allocator_, (Handle handle)) { omp_destroy_allocator(handle); }
OMPMEM_FOR_LIBOMP(void, omp_set_default_allocator_, (Handle handle)) {
  omp_set_default_allocator(handle);
}
OMPMEM_FOR_LIBOMP(int, omp_pause_resource_, (int kind, int device)) {
  return omp_pause_resource(kind, device);
}
OMPMEM_FOR_LIBOMP(int, omp_pause_resource_all_, (int kind)) { return omp_pause_resource_all(kind); }

// OpenMP 6.0's routines, whose Fortran names take references. libomp's null space is 0.
#define OMPMEM_OF_SPACE(Result, name, filter)                                          \
  extern "C" Result name(SpaceHandle);                                                 \
  OMPMEM_FOR_LIBOMP(Result, name, (SpaceHandle space)) { return filter(name(space)); } \
  OMPMEM_FOR_LIBOMP(Result, name##_, (const SpaceHandle* space)) { return filter(name(*space)); }

#define OMPMEM_OF_DEVICE(name, filter)                                                  \
  extern "C" uintptr_t name(int, SpaceHandle);                                          \
  OMPMEM_FOR_LIBOMP(uintptr_t, name, (int device, SpaceHandle base)) {                  \
    return filter(name(device, base));                                                  \
  }                                                                                     \
  OMPMEM_FOR_LIBOMP(uintptr_t, name##_, (const int* device, const SpaceHandle* base)) { \
    return filter(name(*device, *base));                                                \
  }

#define OMPMEM_OF_DEVICES(name, filter)                                                   \
  extern "C" uintptr_t name(int, const int*, SpaceHandle);                                \
  OMPMEM_FOR_LIBOMP(uintptr_t, name, (int count, const int* devices, SpaceHandle base)) { \
    return filter(name(count, devices, base));                                            \
  }                                                                                       \
  OMPMEM_FOR_LIBOMP(uintptr_t, name##_,                                                   \
                    (const int* count, const int* devices, const SpaceHandle* base)) {    \
    return filter(name(*count, devices, *base));                                          \
  }

namespace {

SpaceHandle or_zero(SpaceHandle space) {
  return space == ompmem::openmp::kNullMemSpace ? 0 : space;
}

// libomp would take one of our spaces for a pointer.
SpaceHandle refuse_subspace() {
  ompmem::report_error("omp_get_submemspace: ompmem has no sub-spaces; use the whole space");
  return 0;
}

}  // namespace

OMPMEM_OF_DEVICES(omp_get_devices_memspace, or_zero)
OMPMEM_OF_DEVICES(omp_get_devices_and_host_memspace, or_zero)
OMPMEM_OF_DEVICE(omp_get_device_memspace, or_zero)
OMPMEM_OF_DEVICE(omp_get_device_and_host_memspace, or_zero)
OMPMEM_OF_SPACE(SpaceHandle, omp_get_devices_all_memspace, or_zero)
OMPMEM_OF_DEVICES(omp_get_devices_allocator, )
OMPMEM_OF_DEVICES(omp_get_devices_and_host_allocator, )
OMPMEM_OF_DEVICE(omp_get_device_allocator, )
OMPMEM_OF_DEVICE(omp_get_device_and_host_allocator, )
OMPMEM_OF_SPACE(Handle, omp_get_devices_all_allocator, )
OMPMEM_OF_SPACE(int, omp_get_memspace_num_resources, )
OMPMEM_OF_SPACE(size_t, omp_get_memspace_pagesize, )
OMPMEM_FOR_LIBOMP(SpaceHandle, omp_get_submemspace, ()) { return refuse_subspace(); }
OMPMEM_FOR_LIBOMP(SpaceHandle, omp_get_submemspace_, ()) { return refuse_subspace(); }

// The rest of what Clang emits, and libomp's own routines call. The first argument is libomp's
// number for the thread. The first one serves allocate clauses, whose code never tests for null.
// NOLINTBEGIN(bugprone-reserved-identifier)
OMPMEM_EXPORT void* __kmpc_aligned_alloc(int, size_t alignment, size_t size, Handle handle) {
  return GOMP_alloc(alignment, size, handle);
}
OMPMEM_EXPORT void* __kmpc_calloc(int, size_t count, size_t size, Handle handle) {
  return omp_calloc(count, size, handle);
}
OMPMEM_EXPORT void* __kmpc_realloc(int, void* block, size_t size, Handle to, Handle from) {
  return omp_realloc(block, size, to, from);
}

OMPMEM_EXPORT Handle __kmpc_init_allocator(int, SpaceHandle space, int count, const Trait* list) {
  return omp_init_allocator(space, count, list);
}
// A newer libomp destroys its initial allocator as it ends, even a predefined one.
OMPMEM_EXPORT void __kmpc_destroy_allocator(int, Handle handle) {
  if (handle >= ompmem::openmp::kFirstSharedHandle) omp_destroy_allocator(handle);
}
OMPMEM_EXPORT void __kmpc_set_default_allocator(int, Handle handle) {
  omp_set_default_allocator(handle);
}
OMPMEM_EXPORT Handle __kmpc_get_default_allocator(int) { return omp_get_default_allocator(); }
// NOLINTEND(bugprone-reserved-identifier)
