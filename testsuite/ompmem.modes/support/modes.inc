! modes.h for the Fortran programs, which also list for_fortran.c as a source.
include 'testsuite/support/checks.inc'

module modes
  use checks
  implicit none

  interface
    logical(c_bool) function is_unified(block, size) bind(c, name='fortran_is_unified')
      import
      type(c_ptr), value :: block
      integer(c_size_t), value :: size
    end function

    logical(c_bool) function is_drivers_if_large(block, size) &
      bind(c, name='fortran_is_drivers_if_large')
      import
      type(c_ptr), value :: block
      integer(c_size_t), value :: size
    end function
  end interface
end module
