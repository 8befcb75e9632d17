! An 8-byte trait count is not cut to its low half.
! test-sources: support/pinning_for_fortran.c
! test-backends: mlock
! test-stderr: 2 ^ompmem:
include 'testsuite/support/checks.inc'

program trait_count
  use checks
  use omp_lib
  implicit none
  type(omp_alloctrait), parameter :: traits(1) = [omp_alloctrait(omp_atk_alignment, 64)]

  call check(omp_init_allocator(omp_default_mem_space, -1_4, traits) == omp_null_allocator, &
             'a negative 4-byte count is refused')
  call check(omp_init_allocator(omp_default_mem_space, 1_8 - 2_8**32, traits) &
             == omp_null_allocator, 'a negative 8-byte count is refused')
end program
