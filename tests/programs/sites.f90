! Calls MPI from a module's procedure.
module halo
  use mpi
  implicit none
contains
  subroutine exchange(error)
    integer, intent(out) :: error
    call MPI_Barrier(MPI_COMM_WORLD, error) ! the call
    if (error /= 0) stop 1
  end subroutine
end module

program sites
  use halo
  implicit none
  integer :: error
  call MPI_Init(error)
  call exchange(error)
  call MPI_Finalize(error)
end program
