! The module's array pointers: every type and rank, bounds, sources of memory, and errors.
! test-flags: -cpp
! test-sources: support/pinning_for_fortran.c
! test-links: without-libgomp
! test-run:
! test-run: GFORTRAN_ERROR_BACKTRACE=0 without-stat
! test-backends: mlock
! test-status: 1
! test-stderr: 1 ^ERROR STOP ompmem: ompmem_deallocate: the pointer is not associated
include 'testsuite/support/checks.inc'

program arrays
  use checks
  use iso_fortran_env, only: int64
  use ompmem
  implicit none
  integer, parameter :: lower(15) = [-3, 0, 5, 1, -1, 2, 7, -9, 4, 0, 11, -2, 3, 6, -5]
  integer, parameter :: upper(15) = lower + [99, 1, 2, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 1]
  type(ompmem_pool) :: pinned
  real, pointer :: vector(:) => null()

  if (command_argument_count() > 0) call ompmem_deallocate(vector)
  call ompmem_get_pool(OMPMEM_KIND_PINNED, pinned)
  call every_type()
  call every_rank()
  call unusual_bounds()
  call every_source()
  call statistics()
  call errors()
  call check_freed(.false.)

contains

  type(ompmem_pool_stats) function stats_of(pool)
    type(ompmem_pool), intent(in) :: pool
    call ompmem_pool_get_stats(pool, stats_of)
  end function

  subroutine check_array(l, u, address, bits)
    integer, intent(in) :: l(:), u(:), bits
    type(c_ptr), intent(in) :: address
    integer(c_size_t) :: bytes
    type(ompmem_pool_stats) :: stats
    call check(all(l == lower(:size(l)) .and. u == upper(:size(u))), 'the bounds are as asked')
    bytes = product(u - l + 1) * (bits / 8)
    stats = stats_of(pinned)
    call check(stats%live_bytes >= bytes .and. stats%live_bytes < 2 * bytes, 'the block fits')
    call check(is_pinned(address, bytes), 'the array is pinned')
  end subroutine

  subroutine check_freed(still_associated)
    logical, intent(in) :: still_associated
    type(ompmem_pool_stats) :: stats
    stats = stats_of(pinned)
    call check(.not. still_associated .and. stats%live_bytes == 0, 'the array is gone')
  end subroutine

  subroutine every_type()
    block; integer(1), pointer :: a(:, :)
      include 'try-array.inc'
    block; integer(2), pointer :: a(:, :)
      include 'try-array.inc'
    block; integer(4), pointer :: a(:, :)
      include 'try-array.inc'
    block; integer(8), pointer :: a(:, :)
      include 'try-array.inc'
    block; integer(16), pointer :: a(:, :)
      include 'try-array.inc'
    block; real(4), pointer :: a(:, :)
      include 'try-array.inc'
    block; real(8), pointer :: a(:, :)
      include 'try-array.inc'
    block; real(16), pointer :: a(:, :)
      include 'try-array.inc'
    block; complex(4), pointer :: a(:, :)
      include 'try-array.inc'
    block; complex(8), pointer :: a(:, :)
      include 'try-array.inc'
    block; complex(16), pointer :: a(:, :)
      include 'try-array.inc'
#ifdef __GFC_REAL_10__
    block; real(10), pointer :: a(:, :)
      include 'try-array.inc'
    block; complex(10), pointer :: a(:, :)
      include 'try-array.inc'
#endif
  end subroutine

  subroutine every_rank()
    block; real, pointer :: a(:)
      include 'try-array.inc'
    block; real, pointer :: a(:, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :, :, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :, :, :, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :, :, :, :, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :, :, :, :, :, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :, :, :, :, :, :, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :, :, :, :, :, :, :, :, :, :)
      include 'try-array.inc'
    block; real, pointer :: a(:, :, :, :, :, :, :, :, :, :, :, :, :, :, :)
      include 'try-array.inc'
  end subroutine

  subroutine unusual_bounds()
    integer(int64), parameter :: far = 2_int64**40
    integer, pointer, contiguous :: a(:, :)
    integer, pointer :: flat(:)
    integer :: i, strided(3)

    nullify (a)
    strided = [2, 0, 3]
    call ompmem_allocate(a, strided(::2), pool=pinned)
    call check(all(lbound(a) == 1 .and. ubound(a) == [2, 3]), 'lower bounds default to 1')
    call c_f_pointer(c_loc(a), flat, [6])
    flat = [(i, i=1, 6)]
    call check(a(2, 1) == 2 .and. a(1, 3) == 5, 'the elements are in array element order')
    call ompmem_deallocate(a)

    call ompmem_allocate(a, [far + 1, -far], lower=[far, -far], pool=pinned)
    call check(all(lbound(a, kind=int64) == [far, -far] .and. shape(a) == [2, 1]), '64-bit bounds')
    call ompmem_deallocate(a)

    call ompmem_allocate(a, [-7_int64, far], lower=[2, 1], pool=pinned)
    call check(associated(a) .and. all(shape(a, int64) == [0_int64, far]), 'an array may be empty')
    call ompmem_deallocate(a)
    call check_freed(associated(a))
  end subroutine

  subroutine every_source()
    integer(c_size_t), parameter :: bytes = 400
    type(ompmem_pool) :: pool
    type(ompmem_pool_stats) :: before, after

    call ompmem_allocate(vector, [100], kind=OMPMEM_KIND_PINNED)
    call check(is_pinned(c_loc(vector), bytes), 'kind= gives pinned memory')
    call ompmem_deallocate(vector)
    call ompmem_allocate(vector, [100], allocator=ompx_pinned_mem_alloc)
    call check(is_pinned(c_loc(vector), bytes), 'allocator= gives pinned memory')
    call ompmem_deallocate(vector)
    call ompmem_allocate(vector, [100], allocator=ompx_host_mem_alloc)
    call check(.not. is_pinned(c_loc(vector), bytes), 'allocator= gives ordinary memory')
    call ompmem_deallocate(vector)
    call ompmem_allocate(vector, [100], kind=OMPMEM_KIND_USM)
    call check(is_usm(c_loc(vector), bytes) .eqv. has_gpu(), 'kind= gives USM')
    call ompmem_deallocate(vector)
    call ompmem_allocate(vector, [100], kind=OMPMEM_KIND_USM, device=OMPMEM_HOST)
    call check(.not. is_usm(c_loc(vector), bytes), 'device= is heeded')
    call ompmem_deallocate(vector)

    ! Simulated device memory faults when the host touches it.
    call ompmem_get_scratch_pool(pool)
    before = stats_of(pool)
    call ompmem_allocate(vector, [100], pool=pool)
    after = stats_of(pool)
    call check(after%live_bytes >= before%live_bytes + bytes, 'scratch comes from its pool')
    call ompmem_deallocate(vector)
    call ompmem_allocate(vector, [100], kind=OMPMEM_KIND_DEVICE)
    call ompmem_deallocate(vector)
  end subroutine

  subroutine statistics()
    type(ompmem_pool) :: fenced
    type(ompmem_pool_stats) :: stats
    character(20) :: backend
    integer :: status

    call ompmem_pool_trim(pinned)
    stats = stats_of(pinned)
    call check(stats%reserved_bytes == 0 .and. stats%peak_reserved_bytes > 0, 'a trim empties it')
    call check(stats%hits > 0 .and. stats%misses > 0 .and. stats%fences == 0, 'requests count')

    call get_environment_variable('TEST_BACKEND', backend)
    call ompmem_get_fenced_pool(OMPMEM_KIND_USM, fenced, stat=status)
    call check(status == merge(OMPMEM_ERROR_UNSUPPORTED, 0, backend(:3) == 'hsa'), 'HSA has no fence')
    if (backend(:4) /= 'cuda') return
    call ompmem_allocate(vector, [100], pool=fenced)
    call ompmem_deallocate(vector)
    stats = stats_of(fenced)
    call check(stats%pending_bytes >= 400 .and. stats%live_bytes == 0, 'the block awaits a fence')
    call ompmem_pool_trim(fenced)
    stats = stats_of(fenced)
    call check(stats%pending_bytes == 0 .and. stats%fences == 1, 'a trim fences')
  end subroutine

  subroutine errors()
    integer(int64), parameter :: most = huge(most)
    real, target :: foreign(4)
    real, pointer :: part(:), matrix(:, :), scalar
    type(ompmem_pool) :: none
    character(200) :: message
    character(6) :: short
    integer :: s

    nullify (matrix, scalar)
    message = 'untouched'
    call ompmem_allocate(vector, [100], pool=pinned, stat=s, errmsg=message)
    call check(s == 0 .and. message == 'untouched', 'success leaves errmsg alone')

    call ompmem_allocate(vector, [1, 2], pool=pinned, stat=s, errmsg=message)
    call check(s == OMPMEM_ERROR_INVALID_ARGUMENT .and. index(message, 'one bound') > 0, 'the rank')
    call ompmem_allocate(vector, [1], lower=[1.0], pool=pinned, stat=s, errmsg=short)
    call check(s == OMPMEM_ERROR_INVALID_ARGUMENT .and. short == 'ompmem', 'real bounds')
    call ompmem_allocate(scalar, [1], pool=pinned, stat=s)
    call check(s == OMPMEM_ERROR_INVALID_ARGUMENT, 'a scalar')
    call ompmem_allocate(vector, [1], stat=s)
    call check(s == OMPMEM_ERROR_INVALID_ARGUMENT, 'no source')
    call ompmem_allocate(vector, [1], kind=OMPMEM_KIND_USM, pool=pinned, stat=s)
    call check(s == OMPMEM_ERROR_INVALID_ARGUMENT, 'two sources')
    call ompmem_allocate(vector, [1], pool=pinned, device=0, stat=s)
    call check(s == OMPMEM_ERROR_INVALID_ARGUMENT, 'a device for a pool')
    call ompmem_allocate(vector, [1], kind=99, stat=s)
    call check(s == OMPMEM_ERROR_INVALID_ARGUMENT, 'an unknown kind')
    call ompmem_allocate(vector, [1], pool=none, stat=s)
    call check(s == OMPMEM_ERROR_INVALID_HANDLE, 'no pool')

    call ompmem_allocate(vector, [most], lower=[-most], pool=pinned, stat=s)
    call check(s == OMPMEM_ERROR_OUT_OF_MEMORY, 'an extent overflows')
    call ompmem_allocate(matrix, [2_int64**32, 2_int64**32], pool=pinned, stat=s)
    call check(s == OMPMEM_ERROR_OUT_OF_MEMORY, 'the count of elements overflows')
    call ompmem_allocate(vector, [2_int64**62 + 1], pool=pinned, stat=s)
    call check(s == OMPMEM_ERROR_OUT_OF_MEMORY, 'the count of bytes overflows')
    call ompmem_allocate(vector, [2_int64**58], kind=OMPMEM_KIND_PAGEABLE, stat=s)
    call check(s == OMPMEM_ERROR_OUT_OF_MEMORY, 'a pool has no room')
    call ompmem_allocate(vector, [2_int64**58], allocator=ompx_host_mem_alloc, stat=s)
    call check(s == OMPMEM_ERROR_OUT_OF_MEMORY, 'an allocator has no room')

    part => vector(::2)
    call ompmem_deallocate(part, stat=s)
    call check(s == OMPMEM_ERROR_INVALID_ARGUMENT .and. associated(part), 'a strided section')
    part => vector(2:)
    call ompmem_deallocate(part, stat=s)
    call check(s == OMPMEM_ERROR_INVALID_ARGUMENT .and. associated(part), 'an inner section')
    part => foreign
    call ompmem_deallocate(part, stat=s)
    call check(s == OMPMEM_ERROR_INVALID_ARGUMENT .and. associated(part), 'a variable')

    call check(size(vector) == 100, 'failures leave the pointer alone')
    call ompmem_deallocate(vector, stat=s)
    call check(s == OMPMEM_SUCCESS, 'and its block')
  end subroutine
end program
