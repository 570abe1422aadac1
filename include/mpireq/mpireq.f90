! Asks what a request is, and names regions, from Fortran. Compile this file with the program: a
! module file belongs to one compiler.
!
! A program needs no link flag: the queries find libmpireq.so if it is loaded, and give
! MPIREQ_ERR_NOT_LOADED if not. The values are those of info.h and kinds.h.
module mpireq
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: mpireq_request_kind, mpireq_request_flavor, mpireq_kind_name, mpireq_flavor_name
  public :: mpireq_region_begin, mpireq_region_end

  integer, parameter, public :: MPIREQ_SUCCESS = 0
  integer, parameter, public :: MPIREQ_ERR_NOT_LOADED = 1

  integer, parameter, public :: MPIREQ_KIND_UNKNOWN = 0
  integer, parameter, public :: MPIREQ_KIND_NULL = 1
  integer, parameter, public :: MPIREQ_KIND_ISEND = 2
  integer, parameter, public :: MPIREQ_KIND_IRECV = 3
  integer, parameter, public :: MPIREQ_KIND_ISENDRECV = 4
  integer, parameter, public :: MPIREQ_KIND_COLLECTIVE = 5
  integer, parameter, public :: MPIREQ_KIND_RMA = 6
  integer, parameter, public :: MPIREQ_KIND_IO = 7
  integer, parameter, public :: MPIREQ_KIND_FLUSH = 8
  integer, parameter, public :: MPIREQ_KIND_PERSISTENT = 9
  integer, parameter, public :: MPIREQ_KIND_PERSISTENT_COLLECTIVE = 10
  integer, parameter, public :: MPIREQ_KIND_PARTITIONED = 11
  integer, parameter, public :: MPIREQ_KIND_GENERALIZED = 12

  integer, parameter, public :: MPIREQ_FLAVOR_UNKNOWN = 0
  integer, parameter, public :: MPIREQ_FLAVOR_NULL = 1
  integer, parameter, public :: MPIREQ_FLAVOR_BASIC = 2
  integer, parameter, public :: MPIREQ_FLAVOR_PERSISTENT = 3
  integer, parameter, public :: MPIREQ_FLAVOR_PARTITIONED = 4
  integer, parameter, public :: MPIREQ_FLAVOR_GENERALIZED = 5

  character(*), parameter :: kind_names(0:*) = [character(21) :: 'unknown', 'null', 'isend', &
    'irecv', 'isendrecv', 'collective', 'rma', 'io', 'flush', 'persistent', &
    'persistent_collective', 'partitioned', 'generalized']
  character(*), parameter :: flavor_names(0:*) = [character(11) :: 'unknown', 'null', 'basic', &
    'persistent', 'partitioned', 'generalized']

  ! To Fortran, bind(C) types that agree in name and components are one type. So this is mpi_f08's,
  ! and the module compiles with any MPI, or none.
  type, bind(C) :: MPI_Request
    integer(c_int) :: MPI_VAL
  end type MPI_Request

  ! The start of struct mpireq_info.
  type, bind(C) :: answer_type
    integer(c_int) :: kind = MPIREQ_KIND_UNKNOWN
    integer(c_int) :: flavor = MPIREQ_FLAVOR_UNKNOWN
  end type answer_type

  interface mpireq_request_kind
    module procedure kind_of_integer, kind_of_type
  end interface mpireq_request_kind

  interface mpireq_request_flavor
    module procedure flavor_of_integer, flavor_of_type
  end interface mpireq_request_flavor

  interface
    type(c_funptr) function dlsym(library, name) bind(C, name='dlsym')
      import :: c_char, c_funptr, c_ptr
      type(c_ptr), value :: library
      character(kind=c_char), intent(in) :: name(*)
    end function dlsym
  end interface

  abstract interface
    integer(c_int) function query_function(handle, how, answer, size) bind(C)
      import :: answer_type, c_int, c_int64_t, c_size_t
      integer(c_int64_t), value :: handle
      integer(c_int), value :: how
      type(answer_type), intent(inout) :: answer
      integer(c_size_t), value :: size
    end function query_function

    subroutine region_function(name) bind(c)
      import
      type(c_ptr), value :: name
    end subroutine region_function
  end interface

contains

  ! Threads may be in these procedures at once, which is what `recursive` allows.
  recursive subroutine ask(request, kind, flavor, ierror)
    integer(c_int), intent(in) :: request
    integer, intent(out), optional :: kind, flavor, ierror
    integer(c_int), parameter :: query_fortran = 1
    procedure(query_function), pointer :: query
    type(c_funptr) :: address
    type(answer_type) :: answer
    integer :: outcome
    outcome = MPIREQ_ERR_NOT_LOADED
    address = dlsym(c_null_ptr, c_char_'mpireq_query'//c_null_char)
    if (c_associated(address)) then
      call c_f_procpointer(address, query)
      outcome = query(int(request, c_int64_t), query_fortran, answer, c_sizeof(answer))
    end if
    if (present(kind)) kind = answer%kind
    if (present(flavor)) flavor = answer%flavor
    if (present(ierror)) ierror = outcome
  end subroutine ask

  recursive subroutine kind_of_integer(request, kind, ierror)
    integer, intent(in) :: request
    integer, intent(out) :: kind
    integer, intent(out), optional :: ierror
    call ask(int(request, c_int), kind=kind, ierror=ierror)
  end subroutine kind_of_integer

  recursive subroutine kind_of_type(request, kind, ierror)
    type(MPI_Request), intent(in) :: request
    integer, intent(out) :: kind
    integer, intent(out), optional :: ierror
    call ask(request%MPI_VAL, kind=kind, ierror=ierror)
  end subroutine kind_of_type

  recursive subroutine flavor_of_integer(request, flavor, ierror)
    integer, intent(in) :: request
    integer, intent(out) :: flavor
    integer, intent(out), optional :: ierror
    call ask(int(request, c_int), flavor=flavor, ierror=ierror)
  end subroutine flavor_of_integer

  recursive subroutine flavor_of_type(request, flavor, ierror)
    type(MPI_Request), intent(in) :: request
    integer, intent(out) :: flavor
    integer, intent(out), optional :: ierror
    call ask(request%MPI_VAL, flavor=flavor, ierror=ierror)
  end subroutine flavor_of_type

  recursive subroutine mark_region(name)
    type(c_ptr), intent(in) :: name
    procedure(region_function), pointer :: mark
    type(c_funptr) :: address
    address = dlsym(c_null_ptr, c_char_'mpireq_region'//c_null_char)
    if (.not. c_associated(address)) return
    call c_f_procpointer(address, mark)
    call mark(name)
  end subroutine mark_region

  recursive subroutine mpireq_region_begin(name)
    character(*), intent(in) :: name
    character(len_trim(name) + 1, c_char), target :: text
    text = trim(name)//c_null_char
    call mark_region(c_loc(text(1:1)))
  end subroutine mpireq_region_begin

  recursive subroutine mpireq_region_end()
    call mark_region(c_null_ptr)
  end subroutine mpireq_region_end

  ! The name that reports use: 'isend', 'persistent_collective'.
  pure recursive function mpireq_kind_name(kind) result(name)
    integer, intent(in) :: kind
    character(:), allocatable :: name
    name = trim(kind_names(merge(kind, 0, kind >= 0 .and. kind < size(kind_names))))
  end function mpireq_kind_name

  pure recursive function mpireq_flavor_name(flavor) result(name)
    integer, intent(in) :: flavor
    character(:), allocatable :: name
    name = trim(flavor_names(merge(flavor, 0, flavor >= 0 .and. flavor < size(flavor_names))))
  end function mpireq_flavor_name

end module mpireq
