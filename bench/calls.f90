! Prints nanoseconds for an ompmem_deallocate and an ompmem_allocate, with the load of calls.cc.
! With an argument, it measures the deallocate and allocate statements instead.
program calls
  use, intrinsic :: iso_fortran_env, only: int8, int64
  use ompmem
  implicit none
  integer, parameter :: live = 700, steps = 32768, rounds = 50
  type holder
    integer(int8), pointer, contiguous :: bytes(:) => null()
  end type
  type(holder) :: blocks(live)
  real :: random(2, steps)
  integer :: slot(steps), length(steps), round, i
  integer(int64) :: start, finish, rate
  logical :: ours

  ours = command_argument_count() == 0
  call random_init(.true., .false.)
  call random_number(random)
  slot = 1 + int(random(1, :) * live)
  length = 24 + int(random(2, :) * 577)
  do round = 0, rounds
    if (round == 1) call system_clock(start, rate)
    do i = 1, steps
      associate (it => blocks(slot(i)))
        if (ours) then
          if (associated(it%bytes)) call ompmem_deallocate(it%bytes)
          call ompmem_allocate(it%bytes, [length(i)], kind=OMPMEM_KIND_PINNED)
        else
          if (associated(it%bytes)) deallocate (it%bytes)
          allocate (it%bytes(length(i)))
        end if
        it%bytes(1) = 1
      end associate
    end do
  end do
  call system_clock(finish)
  print '(f0.3)', real(finish - start) / real(rate) * 1e9 / (real(steps) * rounds)
end program
