! Checks for the Fortran programs, which also list support/pinning_for_fortran.c as a source.
module checks
  use iso_c_binding
  implicit none

  interface
    logical(c_bool) function is_pinned(block, size) bind(c, name='fortran_is_pinned')
      import
      type(c_ptr), value :: block
      integer(c_size_t), value :: size
    end function

    logical(c_bool) function is_usm(block, size) bind(c, name='fortran_is_usm')
      import
      type(c_ptr), value :: block
      integer(c_size_t), value :: size
    end function

    subroutine require_device() bind(c, name='fortran_require_device')
    end subroutine

    logical(c_bool) function has_gpu() bind(c, name='fortran_has_gpu')
      import
    end function

    logical(c_bool) function is_aligned(block, alignment) bind(c, name='fortran_is_aligned')
      import
      type(c_ptr), value :: block
      integer(c_size_t), value :: alignment
    end function

    integer(c_size_t) function pinned_bytes() bind(c, name='fortran_pinned_bytes')
      import
    end function
  end interface

  interface check
    module procedure check_logical, check_c_bool
  end interface

contains

  subroutine check_logical(holds, claim)
    logical, intent(in) :: holds
    character(*), intent(in) :: claim
    if (holds) return
    print '(2a)', 'failed: ', claim
    stop 2
  end subroutine

  subroutine check_c_bool(holds, claim)
    logical(c_bool), intent(in) :: holds
    character(*), intent(in) :: claim
    call check_logical(logical(holds), claim)
  end subroutine
end module
