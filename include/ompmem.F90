! The names that ompmem adds to omp_lib; <omp.h> describes them.
module ompmem
  use omp_lib, only: omp_allocator_handle_kind, omp_memspace_handle_kind
  ! Where omp_lib has a name itself, a second definition would make it ambiguous.
#if __GNUC__ >= 15
  use omp_lib, only: ompx_gnu_pinned_mem_alloc
#endif
#if __GNUC__ >= 16
  use omp_lib, only: ompx_gnu_managed_mem_alloc, ompx_gnu_managed_mem_space
#endif
  implicit none
  private :: omp_allocator_handle_kind, omp_memspace_handle_kind

  integer(omp_allocator_handle_kind), parameter :: ompx_pinned_mem_alloc = 200
  integer(omp_allocator_handle_kind), parameter :: ompx_unified_shared_mem_alloc = 10
  integer(omp_allocator_handle_kind), parameter :: ompx_host_mem_alloc = 11
  integer(omp_memspace_handle_kind), parameter :: ompx_unified_shared_mem_space = 5
  integer(omp_memspace_handle_kind), parameter :: ompx_host_mem_space = 6
#if __GNUC__ < 15
  integer(omp_allocator_handle_kind), parameter :: ompx_gnu_pinned_mem_alloc = 200
#endif
#if __GNUC__ < 16
  integer(omp_allocator_handle_kind), parameter :: ompx_gnu_managed_mem_alloc = 201
  integer(omp_memspace_handle_kind), parameter :: ompx_gnu_managed_mem_space = 200
#endif
end module ompmem
