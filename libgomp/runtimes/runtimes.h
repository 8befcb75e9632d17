// Every lookup into the program's own OpenMP runtime: libgomp, LLVM's libomp, or both. ompmem links
// neither: that would start one in each shell and launcher that inherits LD_PRELOAD. Either may be
// absent, or be loaded later.
#pragma once

#include <sched.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "libgomp/support/shared_object.h"

namespace ompmem::runtimes {

using RegisterImage = void(unsigned version, const void* host_table, int type, const void* image);

// The device memory routines of libgomp or libomptarget. Those that an older one lacks are null.
struct DeviceRoutines {
  void* (*target_alloc)(size_t size, int device);
  void (*target_free)(void* memory, int device);
  int (*target_is_present)(const void* address, int device);
  int (*target_is_accessible)(const void* address, size_t size, int device);
  void* (*get_mapped_ptr)(const void* address, int device);
  int (*target_associate_ptr)(const void* host, const void* on_device, size_t size, size_t offset,
                              int device);
  int (*target_disassociate_ptr)(const void* host, int device);
  int (*target_memcpy)(void* to, const void* from, size_t length, size_t to_offset,
                       size_t from_offset, int to_device, int from_device);
  int (*target_memcpy_async)(void* to, const void* from, size_t length, size_t to_offset,
                             size_t from_offset, int to_device, int from_device, int count,
                             void* dependences);
  int (*target_memcpy_rect)(void* to, const void* from, size_t element_size, int dimensions,
                            const size_t* volume, const size_t* to_offsets,
                            const size_t* from_offsets, const size_t* to_extents,
                            const size_t* from_extents, int to_device, int from_device);
  int (*target_memcpy_rect_async)(void* to, const void* from, size_t element_size, int dimensions,
                                  const size_t* volume, const size_t* to_offsets,
                                  const size_t* from_offsets, const size_t* to_extents,
                                  const size_t* from_extents, int to_device, int from_device,
                                  int count, void* dependences);
  void* (*target_memset)(void* memory, int byte, size_t size, int device);
  void* (*target_memset_async)(void* memory, int byte, size_t size, int device, int count,
                               void* dependences);
};

// libgomp's own routines, never ours. Those that an old libgomp lacks are null.
struct Libgomp : DeviceRoutines {
  SharedObject library;
  void* (*aligned_alloc)(size_t alignment, size_t size, uintptr_t allocator);
  void* (*realloc)(void* block, size_t size, uintptr_t allocator, uintptr_t free_allocator);
  void (*free)(void* block, uintptr_t allocator);
  void (*destroy_allocator)(uintptr_t allocator);
  uintptr_t (*get_default_allocator)();
  void (*set_default_allocator)(uintptr_t allocator);
  int (*get_level)();
  int (*pause_resource)(int kind, int device);
  int (*pause_resource_all)(int kind);
  int (*get_default_device)();
  int (*get_num_devices)();
  void (*set_default_device)(int device);
  int (*acc_get_num_devices)(int type);
  int (*get_num_places)();
  int (*get_place_num_procs)(int place);
  void (*get_place_proc_ids)(int place, int* ids);

  void (*target)(int device, void (*region)(void*), size_t count, void** addresses, size_t* sizes,
                 uint16_t* kinds, unsigned flags, void** depend, void** arguments);
  void (*target_data)(int device, size_t count, void** addresses, size_t* sizes, uint16_t* kinds);
  void (*target_end_data)();
  using DataConstruct = void(int device, size_t count, void** addresses, size_t* sizes,
                             uint16_t* kinds, unsigned flags, void** depend);
  DataConstruct* target_update;
  DataConstruct* target_enter_exit_data;
  RegisterImage* register_image;
  RegisterImage* unregister_image;
  void (*taskwait)();
  void (*taskwait_depend)(void** depend);

  bool grants_shared_memory;  // From GCC 15 on, to a GPU that reaches all memory.

  // Both came with GCC 16.
  bool has_iterators() const { return target_memset != nullptr; }
};

// Null while the process has no libgomp. Once found, libgomp stays loaded.
const Libgomp* libgomp();

// The same, but null too if that libgomp has no allocators.
inline const Libgomp* libgomp_allocators() {
  const Libgomp* runtime = libgomp();
  return runtime && runtime->free ? runtime : nullptr;
}

// False for a pointer that libgomp would crash on, such as one to a chunk that we have given back.
bool could_be_libgomps_block(const void* block);

// For the program's constructs and device routines, which make libgomp count its devices. libgomp
// is loaded if need be, since a linker may have dropped it from a program whose every call of it
// comes to us; but never beside libomp.
const Libgomp& offloading();

// Where the offload image of the module with that table would be registered without us.
RegisterImage* image_registrar_of(const void* host_table, bool to_unregister = false);

// libomp's own routines. Its omp_* allocator routines would call back into our __kmpc_* ones, so
// these are the latter. Any call starts libomp, which may then call our __kmpc_init_allocator.
struct Libomp {
  int thread() const { return global_thread_num(nullptr); }
  void* allocate(size_t size, size_t alignment, uintptr_t allocator) const;

  // These refuse what libgomp refuses. libomp also refuses to pause the host when it has not
  // started or is paused already, but that is no reason to keep our memory.
  int pause_resource(int kind, int device) const;
  int pause_resource_all(int kind) const;

  int (*global_thread_num)(void* location);
  void* (*alloc)(int thread, size_t size, uintptr_t allocator);
  void* (*aligned_alloc)(int thread, size_t alignment, size_t size, uintptr_t allocator);  // 14 on.
  void (*free)(int thread, void* block, uintptr_t allocator);
  uintptr_t (*init_allocator)(int thread, uintptr_t space, int count, const void* traits);
  void (*destroy_allocator)(int thread, uintptr_t allocator);
  uintptr_t (*get_default_allocator)(int thread);
  void (*set_default_allocator)(int thread, uintptr_t allocator);
  int (*get_level)();
  int (*pause)(int kind, int device);
  int (*pause_all)(int kind);
  int (*get_default_device)();
  void (*set_default_device)(int device);
  int (*get_initial_device)();
};

// Null while the process has no libomp, under whatever name: it may be installed as libgomp.so.1.
const Libomp* libomp();

// What libomp noted before a host block that it made without us, if this is one.
struct LlvmHeader {
  size_t size;
  const void* block;
  uintptr_t allocator;
};
std::optional<LlvmHeader> llvm_header_of(const void* block);

// libomptarget's routines.
struct Libomptarget : DeviceRoutines {};
const Libomptarget* libomptarget();

// The same, but null unless the program's omp_target_* calls would reach it if we were not there.
const Libomptarget* libomptarget_in_front();

// omp_default_device, which stands for the value below.
inline constexpr int kOmpDefaultDevice = -5;

// default-device-var: libgomp's, or else libomp's. Without either it is one value for all threads.
int default_device();
void set_default_device(int device);

// The runtime's own routine that default_device() would call from now on, or null.
auto default_device_routine() -> int (*)();

// The processors of libgomp's places. It binds the program's threads to single ones of them. This
// opens no library.
void add_bound_processors(cpu_set_t& processors);

// Number `position`, in load order, of the plugins that libgomp has loaded. For use in a shelter.
SharedObject loaded_libgomp_plugin(int position);

// Says so if the program's allocator calls reach its runtime instead of us.
void check_lookup_order();

}  // namespace ompmem::runtimes
