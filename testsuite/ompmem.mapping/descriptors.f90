! An array descriptor and the array that it describes are each in and out of USM. The device finds
! the array, only what is not USM is copied, and the host never sees the descriptor change.
! test-needs: nvptx
! test-backends: mlock cuda-*
! test-sources: support/pinning_for_fortran.c
! test-sources: support/offload_for_fortran.c
! test-run: OMPMEM_SIM_DEVICES=2 heap heap
! test-run: OMPMEM_SIM_DEVICES=2 heap usm
! test-run: OMPMEM_SIM_DEVICES=2 usm heap
! test-run: OMPMEM_SIM_DEVICES=2 usm usm
include 'testsuite/support/offload.inc'

module constructs
  use offload
  implicit none

  type holder
    integer :: step
    integer, pointer :: array(:)
  end type

  integer :: device
  integer(c_intptr_t) :: host_address

contains

  subroutine check_unchanged(array)
    integer, pointer, intent(in) :: array(:)
    call check(loc(array(1)) == host_address .and. size(array) == items, 'the descriptor is unchanged')
  end subroutine

  ! These get the descriptor by reference, wherever it lies.
  subroutine mapped(array, seen)
    integer, pointer, intent(in) :: array(:)
    integer(c_intptr_t), intent(out) :: seen
    !$omp target device(device) map(array) map(from: seen)
    array = array + 1
    seen = loc(array(1))
    !$omp end target
  end subroutine

  subroutine unmentioned(array, seen)
    integer, pointer, intent(in) :: array(:)
    integer(c_intptr_t), intent(out) :: seen
    !$omp target device(device) map(from: seen)
    array = array + 1
    seen = loc(array(1))
    !$omp end target
  end subroutine

  subroutine data_region(array, seen)
    integer, pointer, intent(in) :: array(:)
    integer(c_intptr_t), intent(out) :: seen
    !$omp target data device(device) map(array)
    call check_unchanged(array)
    call unmentioned(array, seen)
    call check_unchanged(array)
    !$omp end target data
  end subroutine

  subroutine enter_and_exit(array, seen)
    integer, pointer, intent(in) :: array(:)
    integer(c_intptr_t), intent(out) :: seen
    !$omp target enter data device(device) map(to: array)
    call check_unchanged(array)
    call mapped(array, seen)
    call check_unchanged(array)
    !$omp target update device(device) from(array)
    !$omp target exit data device(device) map(delete: array)
  end subroutine

  subroutine component(owner, seen)
    type(holder), intent(inout) :: owner
    integer(c_intptr_t), intent(out) :: seen
    !$omp target device(device) map(to: owner%step) map(owner%array) map(from: seen)
    owner%array = owner%array + owner%step
    seen = loc(owner%array(1))
    !$omp end target
  end subroutine

  subroutine present_component(owner, seen)
    type(holder), intent(inout) :: owner
    integer(c_intptr_t), intent(out) :: seen
    call check_unchanged(owner%array)
    !$omp target device(device) map(from: seen)
    owner%array = owner%array + owner%step
    seen = loc(owner%array(1))
    !$omp end target
    call check_unchanged(owner%array)
  end subroutine

  subroutine component_in_data_region(owner, seen)
    type(holder), intent(inout) :: owner
    integer(c_intptr_t), intent(out) :: seen
    !$omp target data device(device) map(to: owner)
    !$omp target data device(device) map(owner%array)
    call present_component(owner, seen)
    !$omp end target data
    !$omp end target data
  end subroutine

  subroutine entered_component(owner, seen)
    type(holder), intent(inout) :: owner
    integer(c_intptr_t), intent(out) :: seen
    !$omp target enter data device(device) map(to: owner)
    !$omp target enter data device(device) map(to: owner%array)
    call present_component(owner, seen)
    !$omp target exit data device(device) map(from: owner%array)
    !$omp target exit data device(device) map(delete: owner)
  end subroutine
end module

program descriptors
  use constructs
  implicit none
  type(holder), pointer :: owner
  type(holder) :: model
  logical(c_bool) :: array_shared
  integer(c_intptr_t) :: seen
  integer :: construct, copies

  call c_f_pointer(new_block(storage_size(model, c_size_t) / 8, names_usm(1)), owner)
  owner%step = 1
  array_shared = names_usm(2)
  copies = merge(0, 1, array_shared)
  do device = 0, devices_to_test() - 1
    ! libgomp 12 cannot attach a component in enter data, so that works only for a holder in USM.
    do construct = 1, merge(7, 6, names_usm(1))
      print '(a, i0, a, i0)', 'construct ', construct, ' on device ', device
      flush (6)
      owner%array => new_items(array_shared)
      host_address = loc(owner%array(1))
      select case (construct)
      case (1); call mapped(owner%array, seen)
      case (2); call unmentioned(owner%array, seen)
      case (3); call data_region(owner%array, seen)
      case (4); call enter_and_exit(owner%array, seen)
      case (5); call component(owner, seen)
      case (6); call component_in_data_region(owner, seen)
      case (7); call entered_component(owner, seen)
      end select
      call check_unchanged(owner%array)
      call check(saw(seen, device, host_address, array_shared), 'the device has the right address')
      call check(grew_by(owner%array, 1), 'the result is right')
      call check(copied(copies, copies), 'only what is not USM is copied')
    end do
  end do

contains

  logical(c_bool) function names_usm(position)
    integer, intent(in) :: position
    character(4) :: word
    call get_command_argument(position, word)
    names_usm = word == 'usm'
  end function
end program
