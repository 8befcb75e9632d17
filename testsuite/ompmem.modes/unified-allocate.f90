! allocate gives USM, and the program frees and resizes what libgfortran made.
! test-flags: -foffload-memory=unified
! test-links: linked without-libgomp
! test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
! test-sources: support/pinning_for_fortran.c
! test-sources: ompmem.modes/support/for_fortran.c
include 'testsuite/ompmem.modes/support/modes.inc'

program unified_allocate
  use modes
  implicit none

  call explicit_allocation()
  call allocation_by_assignment()
  call results_of_libgfortran()
  call failure()

contains

  subroutine check_unified(array, claim)
    integer, intent(in), target, contiguous :: array(:)
    character(*), intent(in) :: claim
    call check(is_unified(c_loc(array), 4 * size(array, kind=c_size_t)), claim)
  end subroutine

  subroutine explicit_allocation()
    type holder
      integer, allocatable :: values(:)
    end type
    type(holder), pointer :: original, copy
    integer, allocatable :: array(:)

    allocate (array(300000), source=0)
    call check_unified(array, 'an allocatable array')
    allocate (original)
    call check(is_unified(c_loc(original), 1_c_size_t), 'a scalar pointer')
    allocate (original%values(10), source=3)
    allocate (copy, source=original)
    call check_unified(copy%values, 'a copied component')
    deallocate (original, copy)
  end subroutine

  subroutine allocation_by_assignment()
    integer, allocatable :: array(:)
    integer :: i

    allocate (array(0))
    do i = 1, 1000
      array = [array, i]
    end do
    call check_unified(array, 'an array that assignment grew')
    call check(sum(array) == 500500, 'it kept its values')
  end subroutine

  subroutine results_of_libgfortran()
    integer, allocatable :: array(:), even(:)
    character(:), allocatable :: text
    integer :: i

    allocate (array, source=[(i, i=1, 1000)])
    even = pack(array, mod(array, 2) == 0)
    call check(size(even) == 500 .and. sum(even) == 250500, 'pack''s result')
    even = [even, even]
    call check_unified(even, 'pack''s result after it grew')

    allocate (character(100) :: text)
    write (text, '(i0)') sum(even)
    text = trim(text)//'!'
    call check(text == '501000!', 'trim''s result')
  end subroutine

  subroutine failure()
    integer(c_int8_t), allocatable, volatile :: array(:)
    integer :: status

    allocate (array(huge(0_c_size_t)), stat=status)
    call check(status /= 0 .and. .not. allocated(array), 'stat= reports an impossible size')
  end subroutine
end program
