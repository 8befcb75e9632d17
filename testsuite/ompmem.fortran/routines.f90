! The Fortran routines reach ompmem, with a trait count of either integer kind.
! test-sources: support/pinning_for_fortran.c
! test-stderr: 1 ^ompmem: cannot pin
include 'testsuite/support/checks.inc'

program routines
  use checks
  use omp_lib
  implicit none
  integer(c_size_t), parameter :: alignment = 2048, pool = 100000
  type(omp_alloctrait), parameter :: traits(3) = [ &
    omp_alloctrait(omp_atk_alignment, alignment), omp_alloctrait(omp_atk_pool_size, pool), &
    omp_alloctrait(omp_atk_pinned, omp_atv_true)]

  call use_and_destroy(omp_init_allocator(omp_default_mem_space, 3_4, traits))
  call use_and_destroy(omp_init_allocator(omp_high_bw_mem_space, 3_8, traits))

contains

  subroutine check_block(block, bytes, routine)
    type(c_ptr), intent(in) :: block
    integer(c_size_t), intent(in) :: bytes
    character(*), intent(in) :: routine
    call check(is_pinned(block, bytes), routine // ' pins')
    call check(is_aligned(block, alignment), routine // ' aligns')
  end subroutine

  subroutine use_and_destroy(allocator)
    integer(omp_allocator_handle_kind), intent(in) :: allocator
    integer(c_size_t), parameter :: bytes = 4096
    integer(c_int8_t), pointer :: values(:)
    type(c_ptr) :: block
    call check(allocator /= omp_null_allocator, 'the traits are accepted')

    block = omp_aligned_alloc(bytes, bytes, allocator)
    call check_block(block, bytes, 'omp_aligned_alloc')
    call c_f_pointer(block, values, [bytes])
    values = 7
    block = omp_realloc(block, pool, omp_null_allocator, omp_null_allocator)
    call check_block(block, pool, 'omp_realloc')
    call c_f_pointer(block, values, [bytes])
    call check(all(values == 7), 'omp_realloc keeps the contents')
    call omp_free(block, allocator)

    block = omp_calloc(bytes, 1_c_size_t, allocator)
    call check_block(block, bytes, 'omp_calloc')
    call c_f_pointer(block, values, [bytes])
    call check(all(values == 0), 'omp_calloc clears')
    call omp_free(block, omp_null_allocator)

    block = omp_alloc(pool + 1, allocator)
    call check(is_aligned(block, alignment), 'the fallback aligns')
    call check(.not. is_pinned(block, pool), 'pool_size holds')
    call omp_free(block, allocator)
    call omp_destroy_allocator(allocator)
  end subroutine
end program
