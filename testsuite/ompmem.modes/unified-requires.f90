! Under `requires unified_shared_memory`, a pointer component may lead to any variable.
! test-flags: -foffload-memory=unified -cpp
! test-links: linked
! test-needs: nvptx
! test-backends: cuda-*
! test-sources: support/pinning_for_fortran.c
! test-run: OMPMEM_REQUIRES_USM=1
include 'testsuite/support/checks.inc'

program requires
  use checks
  implicit none
  !$omp requires unified_shared_memory
  type node
    integer, pointer :: value
  end type
  integer, target, save :: saved = 1
  integer, target, allocatable :: on_heap

  on_heap = 1
  call double(saved)
  call double(on_heap)
  call double_a_local()
  deallocate (on_heap)
contains
  recursive subroutine double_a_local()
    integer, target :: local
    local = 1
    call double(local)
  end subroutine

  subroutine double(variable)
    integer, target, intent(inout) :: variable
    type(node), allocatable :: nodes(:)
    allocate (nodes(1))
    nodes(1)%value => variable
    !$omp target
    nodes(1)%value = 2*nodes(1)%value
    !$omp end target
    call check(variable == 2, 'the region changed the variable')
    if (is_usm(c_loc(variable), 4_c_size_t)) return
    call check(is_pinned(c_loc(variable), 4_c_size_t), 'a GPU can reach the variable')
  end subroutine
end program
