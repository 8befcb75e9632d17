program probe
  use iso_c_binding
  implicit none
  interface
    subroutine expect_mode(block, size) bind(c)
      import
      type(c_ptr), value :: block
      integer(c_size_t), value :: size
    end subroutine
  end interface
  integer(c_int8_t), allocatable, target :: array(:)

  allocate (array(2**20))
  call expect_mode(c_loc(array), size(array, kind=c_size_t))
  deallocate (array)
end program
