! omp_pause_resource and omp_pause_resource_all give back free memory, from Fortran.
! test-sources: support/pinning_for_fortran.c
! test-backends: mlock *-sim
include 'testsuite/support/checks.inc'

program pause_resource
  use checks
  use omp_lib
  implicit none

  call leave_free_memory()
  call check(omp_pause_resource(omp_pause_soft, 1000) /= 0, 'an unknown device is refused')
  call check(pinned_bytes() > 0, 'a refused pause trims nothing')
  call check(omp_pause_resource(omp_pause_soft, omp_get_initial_device()) == 0, 'the host pauses')
  call check(pinned_bytes() == 0, 'omp_pause_resource trims')

  call leave_free_memory()
  call check(omp_pause_resource_all(omp_pause_hard) == 0, 'all devices pause')
  call check(pinned_bytes() == 0, 'omp_pause_resource_all trims')

contains

  subroutine leave_free_memory()
    integer(omp_allocator_handle_kind), parameter :: pinned = 200
    call omp_free(omp_alloc(100_c_size_t, pinned), pinned)
    call check(pinned_bytes() > 0, 'a freed block stays pinned')
  end subroutine
end program
