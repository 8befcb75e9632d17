! The procedures that ompmem.F90 declares. Compilers lay array descriptors out differently, so they
! use no more of one than the standard fixes.

submodule (ompmem) procedures
  use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_loc, c_null_char, c_sizeof
  implicit none

  integer, parameter :: max_rank = 15

  ! How every C descriptor begins.
  type, bind(c) :: descriptor_start
    type(c_ptr) :: address
    integer(c_size_t) :: element_size
  end type

  interface
    subroutine c_copy_descriptor(to, array, size) bind(c, name='memmove')
      import
      type(descriptor_start), intent(out) :: to
      type(*), intent(in) :: array(..)
      integer(c_size_t), value :: size
    end subroutine

    integer(c_int) function c_pin(address, size, device_address) bind(c, name='ompmem_pin')
      import
      type(c_ptr), value :: address, device_address
      integer(c_size_t), value :: size
    end function

    integer(c_int) function c_unpin(address, size) bind(c, name='ompmem_unpin')
      import
      type(c_ptr), value :: address
      integer(c_size_t), value :: size
    end function

    integer(c_int) function c_query(address, info) bind(c, name='ompmem_query')
      import
      type(c_ptr), value :: address
      type(ompmem_pointer_info), intent(inout) :: info
    end function

    integer(c_int) function c_prefetch(address, size, device) bind(c, name='ompmem_prefetch')
      import
      type(c_ptr), value :: address
      integer(c_size_t), value :: size
      integer(c_int), value :: device
    end function

    integer(c_int) function c_advise(address, size, advice, device) bind(c, name='ompmem_advise')
      import
      type(c_ptr), value :: address
      integer(c_size_t), value :: size
      integer(c_int), value :: advice, device
    end function

    integer(c_int) function c_get_pool(kind, device, pool) bind(c, name='ompmem_get_pool')
      import
      integer(c_int), value :: kind, device
      type(c_ptr), intent(out) :: pool
    end function

    integer(c_int) function c_get_fenced_pool(kind, device, pool) &
      bind(c, name='ompmem_get_fenced_pool')
      import
      integer(c_int), value :: kind, device
      type(c_ptr), intent(out) :: pool
    end function

    integer(c_int) function c_get_scratch_pool(device, pool) bind(c, name='ompmem_get_scratch_pool')
      import
      integer(c_int), value :: device
      type(c_ptr), intent(out) :: pool
    end function

    integer(c_int) function c_pool_alloc(pool, size, block) bind(c, name='ompmem_pool_alloc')
      import
      type(c_ptr), value :: pool
      integer(c_size_t), value :: size
      type(c_ptr), intent(out) :: block
    end function

    type(c_ptr) function c_omp_alloc(size, allocator) bind(c, name='omp_alloc')
      import
      integer(c_size_t), value :: size
      integer(c_intptr_t), value :: allocator
    end function

    integer(c_int) function c_free(block) bind(c, name='ompmem_free')
      import
      type(c_ptr), value :: block
    end function

    integer(c_int) function c_pool_trim(pool) bind(c, name='ompmem_pool_trim')
      import
      type(c_ptr), value :: pool
    end function

    integer(c_int) function c_pool_get_stats(pool, stats) bind(c, name='ompmem_pool_get_stats')
      import
      type(c_ptr), value :: pool
      type(ompmem_pool_stats), intent(inout) :: stats
    end function

    integer(c_int) function c_set_error(status, driver_error, text) bind(c, name='ompmem_set_error')
      import
      integer(c_int), value :: status, driver_error
      character(kind=c_char), intent(in) :: text(*)
    end function

    type(c_ptr) function c_last_error() bind(c, name='ompmem_last_error')
      import
    end function

    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  module procedure ompmem_get_pool
    call report(c_get_pool(int(kind, c_int), chosen(device), pool%handle), stat, errmsg)
  end procedure

  module procedure ompmem_get_fenced_pool
    call report(c_get_fenced_pool(int(kind, c_int), chosen(device), pool%handle), stat, errmsg)
  end procedure

  module procedure ompmem_get_scratch_pool
    call report(c_get_scratch_pool(chosen(device), pool%handle), stat, errmsg)
  end procedure

  module procedure ompmem_pool_trim
    call report(c_pool_trim(pool%handle), stat, errmsg)
  end procedure

  module procedure ompmem_pool_get_stats
    stats%struct_size = c_sizeof(stats)
    call report(c_pool_get_stats(pool%handle, stats), stat, errmsg)
  end procedure

  ! These five have the binding labels of the module's interfaces. They take errmsg as the descriptor
  ! that it arrives in, since gfortran warns of every character(*) of a bind(c) procedure.
  subroutine do_pin(array, stat, errmsg) &
    bind(c, name='ompmem_fortran_pin')
    type(*), intent(inout), target :: array(..)
    integer(c_int), intent(out), optional :: stat
    type(descriptor_start), intent(in), optional :: errmsg
    type(c_ptr) :: address
    integer(c_size_t) :: bytes
    integer(c_int) :: status

    status = find_range('ompmem_pin', array, address, bytes)
    if (bytes > 0) status = c_pin(address, bytes, c_null_ptr)
    call report_to_descriptor(status, stat, errmsg)
  end subroutine

  subroutine do_unpin(array, stat, errmsg) &
    bind(c, name='ompmem_fortran_unpin')
    type(*), intent(inout), target :: array(..)
    integer(c_int), intent(out), optional :: stat
    type(descriptor_start), intent(in), optional :: errmsg
    type(c_ptr) :: address
    integer(c_size_t) :: bytes
    integer(c_int) :: status

    status = find_range('ompmem_unpin', array, address, bytes)
    if (bytes > 0) status = c_unpin(address, bytes)
    call report_to_descriptor(status, stat, errmsg)
  end subroutine

  subroutine do_query(array, info, stat, errmsg) &
    bind(c, name='ompmem_fortran_query')
    type(*), intent(in), target :: array(..)
    type(ompmem_pointer_info), intent(out) :: info
    integer(c_int), intent(out), optional :: stat
    type(descriptor_start), intent(in), optional :: errmsg
    type(c_ptr) :: address
    integer(c_size_t) :: bytes
    integer(c_int) :: status

    info%struct_size = c_sizeof(info)
    status = find_range('ompmem_query', array, address, bytes)
    if (bytes > 0) status = c_query(address, info)
    call report_to_descriptor(status, stat, errmsg)
  end subroutine

  subroutine do_prefetch(array, device, stat, errmsg) &
    bind(c, name='ompmem_fortran_prefetch')
    type(*), intent(in), target :: array(..)
    integer(c_int), intent(in), optional :: device
    integer(c_int), intent(out), optional :: stat
    type(descriptor_start), intent(in), optional :: errmsg
    type(c_ptr) :: address
    integer(c_size_t) :: bytes
    integer(c_int) :: status

    status = find_range('ompmem_prefetch', array, address, bytes)
    if (bytes > 0) status = c_prefetch(address, bytes, chosen(device))
    call report_to_descriptor(status, stat, errmsg)
  end subroutine

  subroutine do_advise(array, advice, device, stat, errmsg) &
    bind(c, name='ompmem_fortran_advise')
    type(*), intent(in), target :: array(..)
    integer(c_int), intent(in) :: advice
    integer(c_int), intent(in), optional :: device
    integer(c_int), intent(out), optional :: stat
    type(descriptor_start), intent(in), optional :: errmsg
    type(c_ptr) :: address
    integer(c_size_t) :: bytes
    integer(c_int) :: status

    status = find_range('ompmem_advise', array, address, bytes)
    if (bytes > 0) status = c_advise(address, bytes, advice, chosen(device))
    call report_to_descriptor(status, stat, errmsg)
  end subroutine

  subroutine report_to_descriptor(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer(c_int), intent(out), optional :: stat
    type(descriptor_start), intent(in), optional :: errmsg
    character(kind=c_char), pointer :: text(:)

    call report(status, stat)
    if (status == OMPMEM_SUCCESS .or. .not. present(errmsg)) return
    call c_f_pointer(errmsg%address, text, [errmsg%element_size])
    call copy_last_error(text, size(text))
  end subroutine

  ! The bytes are 0 for an empty array, and after a failure.
  integer(c_int) function find_range(routine, array, address, bytes) result(status)
    character(*), intent(in) :: routine
    type(*), intent(in), target :: array(..)
    type(c_ptr), intent(out) :: address
    integer(c_size_t), intent(out) :: bytes
    type(descriptor_start) :: start

    call c_copy_descriptor(start, array, c_sizeof(start))
    address = start%address
    bytes = 0
    status = OMPMEM_SUCCESS
    if (.not. c_associated(address)) then
      status = invalid(routine//': the array is not allocated; allocate it first')
    else if (any(shape(array, c_size_t) < 0)) then
      status = invalid(routine//': the size of the array is not known; give its bounds, as in a(:n)')
    else if (size(array, kind=c_size_t) > 1 .and. .not. is_contiguous(array)) then
      status = invalid(routine//': the section is not contiguous; give the whole array')
    else
      bytes = size(array, kind=c_size_t) * start%element_size
    end if
  end function

  integer(c_int) function chosen(device)
    integer, intent(in), optional :: device
    chosen = OMPMEM_DEFAULT_DEVICE
    if (present(device)) chosen = int(device, c_int)
  end function

  integer(c_int) function failure(status, text)
    integer, intent(in) :: status
    character(*), intent(in) :: text
    character(128, c_char) :: terminated
    terminated = text
    terminated(min(len(text) + 1, len(terminated)):) = c_null_char
    failure = c_set_error(int(status, c_int), 0_c_int, terminated)
  end function

  integer(c_int) function invalid(text)
    character(*), intent(in) :: text
    invalid = failure(OMPMEM_ERROR_INVALID_ARGUMENT, text)
  end function

  integer(c_int) function too_large()
    too_large = failure(OMPMEM_ERROR_OUT_OF_MEMORY, &
                        'ompmem_allocate: the size of the array overflows; check its bounds')
  end function

  ! Treats stat and errmsg as the ALLOCATE statement does.
  subroutine report(status, stat, errmsg)
    integer(c_int), value :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = status
    if (status /= OMPMEM_SUCCESS) call explain(present(stat), errmsg)
  end subroutine

  subroutine explain(goes_on, errmsg)
    logical, intent(in) :: goes_on
    character(*), intent(inout), optional :: errmsg
    character(512) :: message
    call copy_last_error(message, len(message))
    if (.not. goes_on) error stop 'ompmem: '//trim(message)
    if (present(errmsg)) errmsg = message
  end subroutine

  subroutine copy_last_error(to, length)
    integer, intent(in) :: length
    character(kind=c_char), intent(out) :: to(length)
    character(kind=c_char), pointer :: text(:)
    call c_f_pointer(c_last_error(), text, [min(c_strlen(c_last_error()), int(length, c_size_t))])
    to = ' '
    to(:size(text)) = text
  end subroutine

  ! Whether the product does. A division takes longer than the rest of an allocation.
  logical function overflows(count, factor)
    integer(int64), value :: count, factor
    overflows = max(count, factor) > huge(0_int32)
    if (overflows) overflows = count > huge(count) / factor
  end function

  ! These two use no array sections, which compilers turn into calls.
  logical function read_integers(given, rank, values)
    class(*), intent(in) :: given(:)
    integer, value :: rank
    integer(int64), intent(out) :: values(max_rank)
    integer :: i
    read_integers = size(given) == rank .and. rank >= 1 .and. rank <= max_rank
    if (.not. read_integers) return
    select type (given)
    type is (integer(int32))
      do i = 1, rank
        values(i) = given(i)
      end do
    type is (integer(int64))
      do i = 1, rank
        values(i) = given(i)
      end do
    class default
      read_integers = .false.
    end select
  end function

  integer(c_int) function read_bounds(rank, lower, upper, l, u, elements) result(status)
    integer, value :: rank
    class(*), intent(in), optional :: lower(:)
    class(*), intent(in) :: upper(:)
    integer(int64), intent(out) :: l(max_rank), u(max_rank), elements
    logical :: valid, is_empty, fits
    integer :: i

    elements = 1
    status = OMPMEM_SUCCESS
    valid = read_integers(upper, rank, u)
    if (valid .and. present(lower)) valid = read_integers(lower, rank, l)
    if (.not. valid) then
      status = invalid('ompmem_allocate: give one bound for each dimension, of 32 or 64 bits')
      return
    end if
    is_empty = .false.
    fits = .true.
    do i = 1, rank
      if (.not. present(lower)) l(i) = 1
      if (u(i) < l(i)) then
        ! Compilers subtract the bounds, and may take a negative extent at its word.
        u(i) = l(i) - 1
        is_empty = .true.
      else
        ! The first test keeps the subtraction in the second from overflowing.
        if (fits) fits = u(i) / 2 - l(i) / 2 < shiftr(huge(u), 1)
        if (fits) fits = u(i) - l(i) < huge(u)
        if (fits) fits = .not. overflows(u(i) - l(i) + 1, elements)
        if (fits) elements = elements * (u(i) - l(i) + 1)
      end if
    end do
    if (is_empty) then
      elements = 0
    else if (.not. fits) then
      status = too_large()
    end if
  end function

  integer(c_int) function take(elements, element_size, kind, device, pool, allocator, block) &
    result(status)
    integer(int64), value :: elements
    integer, value :: element_size
    integer, intent(in), optional :: kind, device
    type(ompmem_pool), intent(in), optional :: pool
    integer(c_intptr_t), intent(in), optional :: allocator
    type(c_ptr), intent(out) :: block
    type(c_ptr) :: built_in

    block = c_null_ptr
    if (merge(1, 0, present(kind)) + merge(1, 0, present(pool)) + &
        merge(1, 0, present(allocator)) /= 1) then
      status = invalid('ompmem_allocate: give exactly one of kind=, pool= and allocator=')
    else if (present(device) .and. .not. present(kind)) then
      status = invalid('ompmem_allocate: give device= only with kind=')
    else if (overflows(elements, int(element_size, int64))) then
      status = too_large()
    else if (present(kind)) then
      status = c_get_pool(int(kind, c_int), chosen(device), built_in)
      if (status == OMPMEM_SUCCESS) status = c_pool_alloc(built_in, elements * element_size, block)
    else if (present(pool)) then
      status = c_pool_alloc(pool%handle, elements * element_size, block)
    else
      status = OMPMEM_SUCCESS
      if (elements == 0) return
      block = c_omp_alloc(elements * element_size, allocator)
      if (.not. c_associated(block)) status = failure(OMPMEM_ERROR_OUT_OF_MEMORY, &
        'ompmem_allocate: the allocator has no room; free some, or give it a fallback')
    end if
  end function

  integer(c_int) function give_back(array) result(status)
    type(*), intent(in), target :: array(..)
    if (size(array, kind=int64) == 0) then
      status = OMPMEM_SUCCESS
    else if (is_contiguous(array)) then
      status = c_free(c_loc(array))
    else
      status = invalid('ompmem_deallocate: the pointer is to a section; give the whole array')
    end if
  end function

  ! A line may have 132 characters once these are expanded.
#define OMPMEM_BOUNDS_1 l(1):u(1)
#define OMPMEM_BOUNDS_2 OMPMEM_BOUNDS_1, l(2):u(2)
#define OMPMEM_BOUNDS_3 OMPMEM_BOUNDS_2, l(3):u(3)
#define OMPMEM_BOUNDS_4 OMPMEM_BOUNDS_3, l(4):u(4)
#define OMPMEM_BOUNDS_5 OMPMEM_BOUNDS_4, l(5):u(5)
#define OMPMEM_BOUNDS_6 OMPMEM_BOUNDS_5, l(6):u(6)
#define OMPMEM_BOUNDS_7 OMPMEM_BOUNDS_6, l(7):u(7)
#define OMPMEM_BOUNDS_8 OMPMEM_BOUNDS_7, l(8):u(8)
#define OMPMEM_BOUNDS_9_TO_12 l(9):u(9), l(10):u(10), l(11):u(11), l(12):u(12)

#define OMPMEM_FOR_EACH_TYPE "ompmem-array.inc"
#include "ompmem-types.inc"
end submodule procedures
