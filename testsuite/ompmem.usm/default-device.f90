! Fortran's omp_set_default_device, with either integer kind, reaches both libgomp and USM.
! test-sources: support/pinning_for_fortran.c
! test-backends: cuda-*
include 'testsuite/support/checks.inc'

program default_device
  use checks
  use omp_lib
  use ompmem, only: ompx_unified_shared_mem_alloc
  implicit none

  call require_device()
  call omp_set_default_device(int(omp_get_initial_device(), 4))
  call check_default_is(omp_get_initial_device())
  call omp_set_default_device(0_8)
  call check_default_is(0)
  call omp_set_default_device(int(omp_get_initial_device(), 8))
  call check_default_is(omp_get_initial_device())
  call omp_set_default_device(0_4)
  call check_default_is(0)

contains

  subroutine check_default_is(device)
    integer, intent(in) :: device
    integer(c_size_t), parameter :: bytes = 100
    call check(omp_get_default_device() == device, 'libgomp knows the default')
    call check(is_usm(omp_alloc(bytes, ompx_unified_shared_mem_alloc), bytes) .eqv. device == 0, &
               'only a GPU has USM')
  end subroutine
end program
