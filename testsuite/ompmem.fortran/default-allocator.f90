! The default allocator and the allocate clause, from Fortran.
! test-sources: support/pinning_for_fortran.c
! test-stderr: 1 ^ompmem: cannot pin
! test-run: OMPMEM_ALLOCATOR=ompx_pinned_mem_alloc
include 'testsuite/support/checks.inc'

program default_allocator
  use checks
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind), parameter :: predefined_pinned = 200
  type(omp_alloctrait), parameter :: traits(1) = [omp_alloctrait(omp_atk_pinned, omp_atv_true)]
  integer(c_size_t), parameter :: alignment = 8192, pool = 50000
  type(omp_alloctrait), parameter :: limits(4) = [traits(1), &
    omp_alloctrait(omp_atk_alignment, alignment), omp_alloctrait(omp_atk_pool_size, pool), &
    omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)]
  integer(omp_allocator_handle_kind) :: pinned

  call check_default(predefined_pinned, .true.)
  call omp_set_default_allocator(omp_default_mem_alloc)
  call check_default(omp_default_mem_alloc, .false.)

  pinned = omp_init_allocator(omp_default_mem_space, 1, traits)
  call check_clause(pinned, 16_c_size_t)
  call omp_set_default_allocator(pinned)
  call check_default(pinned, .true.)

  ! With pool_size a handle needs all of its 8 bytes.
  pinned = omp_init_allocator(omp_default_mem_space, size(limits, kind=8), limits)
  call check_clause(pinned, alignment)
  call omp_set_default_allocator(pinned)
  call check_default(pinned, .true.)
  call check(.not. c_associated(omp_alloc(pool + 1, omp_null_allocator)), 'null_fb holds')

contains

  subroutine check_default(expected, pins)
    integer(omp_allocator_handle_kind), intent(in) :: expected
    logical, intent(in) :: pins
    type(c_ptr) :: block
    !$omp parallel num_threads(3) private(block)
    call check(omp_get_default_allocator() == expected, 'threads inherit the default')
    block = omp_alloc(64_c_size_t, omp_null_allocator)
    call check(c_associated(block), 'the default allocator serves')
    call check(logical(is_pinned(block, 64_c_size_t)) .eqv. pins, 'its pinned trait holds')
    call omp_free(block, omp_null_allocator)
    !$omp end parallel
  end subroutine

  subroutine check_clause(allocator, boundary)
    integer(omp_allocator_handle_kind), intent(in) :: allocator
    integer(c_size_t), intent(in) :: boundary
    integer(c_int), target :: values(250)
    values = 5
    !$omp parallel num_threads(3) firstprivate(values) allocate(allocator: values)
    call check(is_pinned(c_loc(values), 1000_c_size_t), 'the allocate clause pins')
    call check(is_aligned(c_loc(values), boundary), 'the allocate clause aligns')
    call check(all(values == 5), 'the copy is initialised')
    !$omp end parallel
  end subroutine
end program
