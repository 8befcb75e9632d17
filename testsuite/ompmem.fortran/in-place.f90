! Pins, queries and hints for arrays that the compiler has allocated.
! Newer compilers warn of the array of unknown size, which is passed on purpose.
! test-flags: -w
! test-links: linked
program in_place
  use, intrinsic :: iso_c_binding
  use ompmem
  implicit none
  type point
    real(8) :: x
    integer :: tag
  end type
  real(8), allocatable :: grid(:, :, :), missing(:)
  type(point), allocatable, target :: points(:)
  character(5) :: names(3000)
  complex :: waves(5000)
  real(8), pointer :: xs(:), shared(:) => null()
  type(ompmem_pointer_info) :: info
  character(200) :: message
  integer :: stat

  allocate (grid(0:99, 20, 30), points(7000), missing(3))
  deallocate (missing)
  call ompmem_query(grid, info)
  if (info%kind /= OMPMEM_KIND_PAGEABLE) error stop 'it starts pinned'

  call ompmem_pin(grid, stat=stat)
  call ompmem_query(grid(99, 20, 30), info)
  call expect_pinned(loc(grid), 8 * size(grid))
  call ompmem_unpin(grid)
  call ompmem_unpin(grid, stat=stat)
  if (stat /= OMPMEM_ERROR_INVALID_ARGUMENT) error stop 'it was unpinned twice'

  call ompmem_pin(grid(:, :, 11:20), stat=stat)
  call ompmem_query(grid(:, :, 15), info)
  call expect_pinned(loc(grid(0, 1, 11)), 8 * size(grid) / 3)
  call ompmem_unpin(grid(:, :, 11:20))

  call ompmem_pin(points, stat=stat)
  call ompmem_query(points, info)
  call expect_pinned(loc(points), 16 * size(points))
  call ompmem_unpin(points)

  call ompmem_pin(names, stat=stat)
  call ompmem_query(names, info)
  call expect_pinned(loc(names), 5 * size(names))
  call ompmem_unpin(names)

  xs => points%x
  call ompmem_pin(grid(1:50, :, :), stat, message)
  call expect_refusal('not contiguous')
  call ompmem_pin(grid(99:0:-1, 1, 1), stat, message)
  call expect_refusal('not contiguous')
  call ompmem_pin(points%x, stat, message)
  call expect_refusal('not contiguous')
  call ompmem_pin(xs, stat, message)
  call expect_refusal('not contiguous')
  call ompmem_pin(names(:)(2:3), stat, message)
  call expect_refusal('not contiguous')
  call ompmem_pin(waves%re, stat, message)
  call expect_refusal('not contiguous')
  call ompmem_pin(missing, stat, message)
  call expect_refusal('not allocated')
  call pin_of_unknown_size(grid)
  call expect_refusal('not known')
  call ompmem_pin(grid(:, :, 2:1))

  call ompmem_allocate(shared, [100000], kind=OMPMEM_KIND_USM)
  call ompmem_prefetch(shared)
  call ompmem_prefetch(shared(:50000), OMPMEM_HOST)
  call ompmem_advise(shared, OMPMEM_ADVICE_READ_MOSTLY)
  call ompmem_advise(shared, 99, stat=stat)
  if (stat /= OMPMEM_ERROR_INVALID_ARGUMENT) error stop 'the advice was not passed on'
  call ompmem_prefetch(shared, device=99, stat=stat)
  if (stat /= OMPMEM_ERROR_INVALID_ARGUMENT) error stop 'the device was not passed on'
  call ompmem_prefetch(shared(::2), stat=stat, errmsg=message)
  call expect_refusal('not contiguous')

contains

  subroutine expect_pinned(address, bytes)
    integer(c_intptr_t), intent(in) :: address
    integer, intent(in) :: bytes
    if (stat /= OMPMEM_SUCCESS .or. info%kind /= OMPMEM_KIND_PINNED) error stop 'it is not pinned'
    if (transfer(info%base, address) /= address) error stop 'something else is pinned'
    if (info%size /= bytes) error stop 'the pin has another size'
  end subroutine

  subroutine expect_refusal(words)
    character(*), intent(in) :: words
    if (stat /= OMPMEM_ERROR_INVALID_ARGUMENT .or. index(message, words) == 0) &
      error stop 'no refusal with: '//words
    message = ''
  end subroutine

  subroutine pin_of_unknown_size(array)
    real(8), intent(inout) :: array(100, *)
    call ompmem_pin(array, stat, message)
  end subroutine
end program
