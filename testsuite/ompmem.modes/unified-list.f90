! A target region follows and changes a list that was built with allocate.
! test-flags: -foffload-memory=unified
! test-links: linked
! test-needs: nvptx
! test-backends: mlock cuda-*
! test-sources: support/pinning_for_fortran.c
include 'testsuite/support/checks.inc'

program unified_list
  use checks
  implicit none
  type node
    type(node), pointer :: next
    integer :: value
  end type
  type(node), pointer :: head, item
  integer :: i, total

  head => null()
  do i = 100, 1, -1
    allocate (item, source=node(head, i))
    call check(is_usm(c_loc(item), 1_c_size_t) .eqv. has_gpu(), 'a node is USM')
    head => item
  end do

  call sum_and_negate(head, total)
  call check(total == 5050, 'the region saw every node')
  do i = 1, 100
    item => head
    call check(item%value == -i, 'the host sees what the region wrote')
    head => item%next
    deallocate (item)
  end do

contains

  subroutine sum_and_negate(first, sum)
    type(node), intent(inout), target :: first
    integer, intent(out) :: sum
    type(node), pointer :: current

    sum = 0
    !$omp target map(tofrom: first, sum) private(current)
    current => first
    do while (associated(current))
      sum = sum + current%value
      current%value = -current%value
      current => current%next
    end do
    !$omp end target
  end subroutine
end program
