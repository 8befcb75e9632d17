! allocate takes large arrays from the driver once Fortran's omp_set_default_device has chosen it.
! test-flags: -foffload-memory=pinned
! test-links: linked
! test-sources: support/pinning_for_fortran.c
! test-sources: ompmem.modes/support/for_fortran.c
! test-stderr: 0-1 ^ompmem: .*does not lock all memory
! test-run: OMPMEM_SIM_DEVICES=2
include 'testsuite/ompmem.modes/support/modes.inc'

program pinned_allocate
  use modes
  use omp_lib
  implicit none
  integer(c_size_t), parameter :: large = 65536
  integer(c_int8_t), allocatable, target :: big(:), small(:)

  call omp_set_default_device(0)
  allocate (big(large), small(100), source=1_c_int8_t)
  call check(is_drivers_if_large(c_loc(big), large), 'a large array is the driver''s')
  call check(is_drivers_if_large(c_loc(small), 100_c_size_t), 'a small array is not')

  small = big
  call check(is_drivers_if_large(c_loc(small), large), 'an array that assignment grew is')
  call check(all(small == 1), 'it holds what was assigned')
  deallocate (big, small)
end program
