! offload.h for Fortran programs, which also list both *_for_fortran.c files as sources.
include 'testsuite/support/checks.inc'

module offload
  use checks
  implicit none
  integer, parameter :: items = 16384
  logical(c_bool), parameter :: in_usm = .true., on_heap = .false.

  interface
    integer(c_int) function devices_to_test() bind(c, name='fortran_devices_to_test')
      import
    end function

    type(c_ptr) function new_block(size, shared) bind(c, name='fortran_new_block')
      import
      integer(c_size_t), value :: size
      logical(c_bool), value :: shared
    end function

    logical(c_bool) function copied(to_device, to_host) bind(c, name='fortran_copied')
      import
      integer(c_int), value :: to_device, to_host
    end function

    logical(c_bool) function kernel_got(device, address) bind(c, name='fortran_kernel_got')
      import
      integer(c_int), value :: device
      integer(c_intptr_t), value :: address
    end function

    logical(c_bool) function saw(seen, device, data, shared) bind(c, name='fortran_saw')
      import
      integer(c_intptr_t), value :: seen, data
      integer(c_int), value :: device
      logical(c_bool), value :: shared
    end function
  end interface

contains

  ! Item i is i.
  function new_items(shared) result(array)
    logical(c_bool), intent(in) :: shared
    integer, pointer :: array(:)
    integer :: i
    call c_f_pointer(new_block(items * c_sizeof(i), shared), array, [items])
    array = [(i, i = 1, items)]
  end function

  logical function grew_by(array, amount)
    integer, intent(in) :: array(items), amount
    integer :: i
    grew_by = all(array == [(i + amount, i = 1, items)])
  end function
end module
