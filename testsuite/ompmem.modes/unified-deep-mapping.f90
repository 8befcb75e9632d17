! Allocatable components are mapped by an array of addresses that comes from malloc, and so is USM.
! A firstprivate array beside them is still the region's own.
! test-flags: -foffload-memory=unified -cpp
! test-links: linked
! test-needs: nvptx
! test-backends: mlock cuda-*
! test-sources: support/pinning_for_fortran.c
include 'testsuite/support/checks.inc'

program unified_deep_mapping
  use checks
  implicit none
#if __GNUC__ < 15
  print '(a)', 'deep mapping needs GCC 15'
  stop 77, quiet=.true.
#else
  type inner
    integer, allocatable :: values(:)
  end type
  type outer
    type(inner), allocatable :: parts(:)
  end type
  type(outer) :: nest
  integer, allocatable :: scratch(:)

  allocate (nest%parts(2))
  allocate (nest%parts(1)%values(8), nest%parts(2)%values(8), scratch(8), source=1)
  !$omp target map(tofrom: nest) firstprivate(scratch)
  scratch(1) = 99
  nest%parts(2)%values(8) = scratch(1) + scratch(2) + nest%parts(1)%values(1)
  !$omp end target
  call check(nest%parts(2)%values(8) == 101, 'the region wrote to the component')
  call check(all(scratch == 1), 'the private array stayed on the device')

  !$omp target enter data map(to: nest)
  !$omp target
  nest%parts(1)%values = 5
  !$omp end target
  !$omp target exit data map(from: nest)
  call check(all(nest%parts(1)%values == 5), 'the component came back')
#endif
end program
