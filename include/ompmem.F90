! The names that ompmem adds to omp_lib, and array pointers from its pools; see docs/fortran.md.
! It is Fortran 2018. The procedures' bodies are in ompmem-procedures.F90, so that this file's object
! links without libompmem.

module ompmem
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t, c_intptr_t, c_null_ptr, c_ptr, &
    c_size_t
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  ! Where omp_lib has a name itself, a second definition would make it ambiguous.
#if __GNUC__ >= 15
  use omp_lib, only: ompx_gnu_pinned_mem_alloc
#endif
#if __GNUC__ >= 16
  use omp_lib, only: ompx_gnu_managed_mem_alloc, ompx_gnu_managed_mem_space
#endif
  implicit none
  private
  public :: ompx_gnu_pinned_mem_alloc, ompx_gnu_managed_mem_alloc, ompx_gnu_managed_mem_space
  public :: ompmem_allocate, ompmem_deallocate, ompmem_get_pool, ompmem_get_fenced_pool, &
            ompmem_get_scratch_pool, ompmem_pool_trim, ompmem_pool_get_stats
  public :: ompmem_pin, ompmem_unpin, ompmem_query, ompmem_prefetch, ompmem_advise

  ! <omp.h> describes these. OpenMP's handles are of the kind c_intptr_t.
  integer(c_intptr_t), parameter, public :: ompx_pinned_mem_alloc = 200
  integer(c_intptr_t), parameter, public :: ompx_unified_shared_mem_alloc = 10
  integer(c_intptr_t), parameter, public :: ompx_host_mem_alloc = 11
  integer(c_intptr_t), parameter, public :: ompx_unified_shared_mem_space = 5
  integer(c_intptr_t), parameter, public :: ompx_host_mem_space = 6
#if __GNUC__ < 15
  integer(c_intptr_t), parameter :: ompx_gnu_pinned_mem_alloc = 200
#endif
#if __GNUC__ < 16
  integer(c_intptr_t), parameter :: ompx_gnu_managed_mem_alloc = 201
  integer(c_intptr_t), parameter :: ompx_gnu_managed_mem_space = 200
#endif

#include "ompmem-openmp6.inc"

  ! <ompmem.h> describes these.
  integer, parameter, public :: OMPMEM_SUCCESS = 0, OMPMEM_ERROR_INVALID_ARGUMENT = 1, &
    OMPMEM_ERROR_INVALID_HANDLE = 2, OMPMEM_ERROR_OUT_OF_MEMORY = 3, &
    OMPMEM_ERROR_UNSUPPORTED = 4, OMPMEM_ERROR_DRIVER = 5
  integer, parameter, public :: OMPMEM_KIND_PAGEABLE = 0, OMPMEM_KIND_PINNED = 1, &
    OMPMEM_KIND_USM = 2, OMPMEM_KIND_DEVICE = 3
  integer, parameter, public :: OMPMEM_HOST = -1, OMPMEM_DEFAULT_DEVICE = -2
  integer, parameter, public :: OMPMEM_ADVICE_READ_MOSTLY = 1, OMPMEM_ADVICE_NOT_READ_MOSTLY = 2, &
    OMPMEM_ADVICE_PREFERRED_LOCATION = 3, OMPMEM_ADVICE_NO_PREFERRED_LOCATION = 4, &
    OMPMEM_ADVICE_ACCESSED_BY = 5, OMPMEM_ADVICE_NOT_ACCESSED_BY = 6

  type, public :: ompmem_pool
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public, bind(c) :: ompmem_pool_stats
    integer(c_size_t) :: struct_size = 0
    integer(c_int64_t) :: hits = 0, misses = 0, fences = 0
    integer(c_size_t) :: reserved_bytes = 0, peak_reserved_bytes = 0
    integer(c_size_t) :: live_bytes = 0, pending_bytes = 0
  end type

  type, public, bind(c) :: ompmem_pointer_info
    integer(c_size_t) :: struct_size = 0
    integer(c_int) :: kind = OMPMEM_KIND_PAGEABLE, device = OMPMEM_HOST
    type(c_ptr) :: base = c_null_ptr
    integer(c_size_t) :: size = 0
    type(c_ptr) :: pool = c_null_ptr
  end type

  interface
    module subroutine ompmem_get_pool(kind, pool, device, stat, errmsg)
      integer, intent(in) :: kind
      type(ompmem_pool), intent(out) :: pool
      integer, intent(in), optional :: device
      integer, intent(out), optional :: stat
      character(*), intent(inout), optional :: errmsg
    end subroutine

    module subroutine ompmem_get_fenced_pool(kind, pool, device, stat, errmsg)
      integer, intent(in) :: kind
      type(ompmem_pool), intent(out) :: pool
      integer, intent(in), optional :: device
      integer, intent(out), optional :: stat
      character(*), intent(inout), optional :: errmsg
    end subroutine

    module subroutine ompmem_get_scratch_pool(pool, device, stat, errmsg)
      type(ompmem_pool), intent(out) :: pool
      integer, intent(in), optional :: device
      integer, intent(out), optional :: stat
      character(*), intent(inout), optional :: errmsg
    end subroutine

    module subroutine ompmem_pool_trim(pool, stat, errmsg)
      type(ompmem_pool), intent(in) :: pool
      integer, intent(out), optional :: stat
      character(*), intent(inout), optional :: errmsg
    end subroutine

    module subroutine ompmem_pool_get_stats(pool, stats, stat, errmsg)
      type(ompmem_pool), intent(in) :: pool
      type(ompmem_pool_stats), intent(out) :: stats
      integer, intent(out), optional :: stat
      character(*), intent(inout), optional :: errmsg
    end subroutine
  end interface

  ! Without bind(c), gfortran would pass a contiguous copy of a section such as points%x. A pin's
  ! intent keeps expressions and vector subscripts out, which are copies too.
  interface
    subroutine ompmem_pin(array, stat, errmsg) &
      bind(c, name='ompmem_fortran_pin')
      import
      type(*), intent(inout), target :: array(..)
      integer(c_int), intent(out), optional :: stat
      character(*, c_char), intent(inout), optional :: errmsg
    end subroutine

    subroutine ompmem_unpin(array, stat, errmsg) &
      bind(c, name='ompmem_fortran_unpin')
      import
      type(*), intent(inout), target :: array(..)
      integer(c_int), intent(out), optional :: stat
      character(*, c_char), intent(inout), optional :: errmsg
    end subroutine

    subroutine ompmem_query(array, info, stat, errmsg) &
      bind(c, name='ompmem_fortran_query')
      import
      type(*), intent(in), target :: array(..)
      type(ompmem_pointer_info), intent(out) :: info
      integer(c_int), intent(out), optional :: stat
      character(*, c_char), intent(inout), optional :: errmsg
    end subroutine

    subroutine ompmem_prefetch(array, device, stat, errmsg) &
      bind(c, name='ompmem_fortran_prefetch')
      import
      type(*), intent(in), target :: array(..)
      integer(c_int), intent(in), optional :: device
      integer(c_int), intent(out), optional :: stat
      character(*, c_char), intent(inout), optional :: errmsg
    end subroutine

    subroutine ompmem_advise(array, advice, device, stat, errmsg) &
      bind(c, name='ompmem_fortran_advise')
      import
      type(*), intent(in), target :: array(..)
      integer(c_int), intent(in) :: advice
      integer(c_int), intent(in), optional :: device
      integer(c_int), intent(out), optional :: stat
      character(*, c_char), intent(inout), optional :: errmsg
    end subroutine
  end interface

#define OMPMEM_FOR_EACH_TYPE "ompmem-array-interface.inc"
#include "ompmem-types.inc"
end module ompmem
