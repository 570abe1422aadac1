module c_side
  use, intrinsic :: iso_c_binding
  implicit none
  interface
    subroutine receive_in_c(value, peer, tag, handle) bind(C)
      import :: c_int
      integer(c_int), asynchronous :: value
      integer(c_int), value :: peer, tag
      integer(c_int) :: handle
    end subroutine receive_in_c
    subroutine wait_in_c(handle) bind(C)
      import :: c_int
      integer(c_int) :: handle
    end subroutine wait_in_c
  end interface
end module c_side
