! Tells copies of each kind of Fortran's static data; see teller.h.
module fields
  implicit none
  real :: pressure(4 * 262144)
  interface
    subroutine tell_copy(address, bytes, storage) bind(c)
      use iso_c_binding
      real(c_float) :: address(*)
      integer(c_size_t), value :: bytes
      integer(c_int), value :: storage
    end subroutine
  end interface
end module

program told
  use fields
  implicit none
  integer, parameter :: static = 2
  real :: head(4), tail(3 * 262144)
  real, save :: work(2 * 262144)
  common /mesh/ head, tail
  call tell_copy(pressure, sizeof(pressure), static)
  call tell_copy(tail, sizeof(tail), static)
  call tell_copy(work, sizeof(work), static)
  call namesake
contains
  subroutine namesake
    real, save :: work(262144)
    call tell_copy(work, sizeof(work), static)
  end subroutine
end program
