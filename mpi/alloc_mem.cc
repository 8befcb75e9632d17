// MPI_Alloc_mem and MPI_Free_mem, by way of the profiling interface.
#include <atomic>
#include <cstdlib>

#include "mpi/errors.h"
#include "mpi/export.h"

// As in <ompmem.hpp>, which needs exceptions.
extern "C" [[gnu::visibility("default")]] void* ompmem_detail_cached_alloc(ompmem_pool, size_t);

namespace ompmem::mpi {
namespace {

// Leaves `alignment` alone without the hint.
int read_alignment(MPI_Info info, size_t& alignment) {
  if (info == MPI_INFO_NULL) return MPI_SUCCESS;
  static constexpr char kKey[] = "mpi_minimum_memory_alignment";
  char text[64];
  int is_set = 0;
  const int error = PMPI_Info_get(info, kKey, sizeof text - 1, text, &is_set);
  if (error != MPI_SUCCESS || !is_set) return error;
  char* end = nullptr;
  const long long value = strtoll(text, &end, 10);
  if (*end != '\0' || value <= 0 || (value & (value - 1)) != 0)
    return report(MPI_COMM_WORLD, describe_error(MPI_ERR_INFO_VALUE,
                                                 "%s is \"%s\"; give a power of two", kKey, text));
  alignment = value;
  return MPI_SUCCESS;
}

constinit std::atomic<ompmem_pool> pinned_pool{nullptr};

ompmem_pool host_pool(ompmem_kind kind) {
  ompmem_pool pool = nullptr;
  ompmem_get_pool(kind, OMPMEM_HOST, &pool);
  return pool;
}

[[gnu::noinline]] int allocate_slowly(MPI_Aint size, MPI_Info info, void** block) {
  if (size <= 0 || !block) return PMPI_Alloc_mem(size, info, block);
  size_t alignment = 1;
  if (const int error = read_alignment(info, alignment)) return error;
  const auto take_from = [&](ompmem_pool pool) {
    return ompmem_pool_aligned_alloc(pool, alignment, size, block);
  };
  if (!pinned_pool) pinned_pool = host_pool(OMPMEM_KIND_PINNED);
  if (take_from(pinned_pool) == OMPMEM_SUCCESS) return MPI_SUCCESS;
  const int error = PMPI_Alloc_mem(size, info, block);
  if (error != MPI_SUCCESS || reinterpret_cast<uintptr_t>(*block) % alignment == 0) return error;
  // The hint is newer than some MPIs.
  PMPI_Free_mem(*block);
  const ompmem_status status = take_from(host_pool(OMPMEM_KIND_PAGEABLE));
  return status == OMPMEM_SUCCESS ? MPI_SUCCESS : report(MPI_COMM_WORLD, error_class_of(status));
}

int allocate_memory(MPI_Aint size, MPI_Info info, void** block) {
  if (ompmem_pool pool = pinned_pool; pool && info == MPI_INFO_NULL && block) [[likely]]
    if (void* cached = ompmem_detail_cached_alloc(pool, size)) [[likely]]
      return *block = cached, MPI_SUCCESS;
  return allocate_slowly(size, info, block);
}

[[gnu::noinline]] int free_slowly(void* block) {
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  if (!block || ompmem_query(block, &info) != OMPMEM_SUCCESS || !info.pool)
    return PMPI_Free_mem(block);
  return ompmem_free(block) == OMPMEM_SUCCESS ? MPI_SUCCESS : report(MPI_COMM_WORLD, MPI_ERR_BASE);
}

int free_memory(void* block) {
  ompmem_pool pool = pinned_pool;
  if (pool && block && ompmem_pool_free(pool, block) == OMPMEM_SUCCESS) [[likely]]
    return MPI_SUCCESS;
  return free_slowly(block);
}

void give_error(int error, MPI_Fint* optional) {
  if (optional) *optional = error;
}

}  // namespace
}  // namespace ompmem::mpi

using namespace ompmem::mpi;

OMPMEM_EXPORT int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void* baseptr) {
  return allocate_memory(size, info, static_cast<void**>(baseptr));
}

OMPMEM_EXPORT int MPI_Free_mem(void* base) { return free_memory(base); }

// Fortran's bindings may call PMPI_ directly, as all of Open MPI's do. These are gfortran's names
// for mpif.h, `use mpi` and `use mpi_f08`.

OMPMEM_EXPORT void mpi_alloc_mem_(const MPI_Aint* size, const MPI_Fint* info, void** baseptr,
                                  MPI_Fint* error) {
  give_error(allocate_memory(*size, PMPI_Info_f2c(*info), baseptr), error);
}
OMPMEM_EXPORT decltype(mpi_alloc_mem_) mpi_alloc_mem_cptr_ __attribute__((alias("mpi_alloc_mem_")));
OMPMEM_EXPORT decltype(mpi_alloc_mem_) mpi_alloc_mem_f08_ __attribute__((alias("mpi_alloc_mem_")));

OMPMEM_EXPORT void mpi_free_mem_(void* base, MPI_Fint* error) {
  give_error(free_memory(base), error);
}
OMPMEM_EXPORT decltype(mpi_free_mem_) mpi_free_mem_f08_ __attribute__((alias("mpi_free_mem_")));

// An array's descriptor starts with its address.
OMPMEM_EXPORT void mpi_free_mem_f08ts_(void* const* descriptor, MPI_Fint* error) {
  give_error(free_memory(*descriptor), error);
}
