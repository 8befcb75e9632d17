! Fortran arrays and scalars in USM reach the kernel in place, as every kind of dummy argument.
! test-needs: nvptx
! test-backends: mlock cuda-*
! test-sources: support/pinning_for_fortran.c
! test-sources: support/offload_for_fortran.c
! test-run: OMPMEM_SIM_DEVICES=2
include 'testsuite/support/offload.inc'

program arrays
  use offload
  implicit none
  integer, pointer :: shared(:), other(:), matrix(:, :)
  integer :: device

  do device = 0, devices_to_test() - 1
    shared => new_items(in_usm)
    call explicit_shape(shared, device)
    call check_in_place(1)
    call assumed_shape(shared, device)
    call check_in_place(2)
    matrix(1:128, 1:items / 128) => shared
    call by_columns(matrix, device)
    call check_in_place(3)
    call device_address(shared, device)
    call check(copied(0, 0), 'use_device_addr copies nothing')

    call scalar(shared(1), device)
    call check(shared(1) == 5, 'a scalar is shared')
    shared(1) = 4
    call check_in_place(3)

    other => new_items(on_heap)
    call both(shared, other, device)
    call check(grew_by(shared, 4) .and. grew_by(other, 1), 'both arrays are right')
    call check(copied(1, 1), 'only the other array is copied')
  end do

contains

  subroutine check_in_place(growth)
    integer, intent(in) :: growth
    call check(grew_by(shared, growth), 'the result is right')
    call check(kernel_got(device, loc(shared)), 'the kernel has the address of the host')
    call check(copied(0, 0), 'nothing is copied')
  end subroutine

  subroutine explicit_shape(array, device)
    integer, intent(inout) :: array(items)
    integer, intent(in) :: device
    integer :: i
    !$omp target teams distribute parallel do device(device)
    do i = 1, items
      array(i) = array(i) + 1
    end do
  end subroutine

  subroutine assumed_shape(array, device)
    integer, intent(inout) :: array(:)
    integer, intent(in) :: device
    !$omp target device(device) map(always, tofrom: array)
    array = array + 1
    !$omp end target
  end subroutine

  subroutine by_columns(array, device)
    integer, pointer, intent(in) :: array(:, :)
    integer, intent(in) :: device
    !$omp target device(device) map(array(:, 65:))
    array(:, 65:) = array(:, 65:) + 1
    !$omp end target
    !$omp target device(device) map(array(:, :64))
    array(:, :64) = array(:, :64) + 1
    !$omp end target
  end subroutine

  subroutine device_address(array, device)
    integer, intent(inout), target :: array(items)
    integer, intent(in) :: device
    !$omp target data device(device) map(array) use_device_addr(array)
    call check(loc(array) == loc(shared), 'the address on the device is that of the host')
    !$omp end target data
  end subroutine

  subroutine scalar(value, device)
    integer, intent(inout) :: value
    integer, intent(in) :: device
    !$omp target device(device) map(value)
    value = value + 1
    !$omp end target
  end subroutine

  subroutine both(first, second, device)
    integer, intent(inout) :: first(:), second(:)
    integer, intent(in) :: device
    !$omp target device(device) map(first, second)
    first = first + 1
    second = second + 1
    !$omp end target
  end subroutine
end program
