! The main loops of calls.c, in the binding that BINDING names: 77, 90 or 2008.
program calls
#if BINDING == 2008
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
#if BINDING == 2008
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
  integer, parameter :: rounds = 60000, blocks = 5, calls_a_round(4) = [1, 1, 2, 3]
  character(*), parameter :: names(4) = [character(19) :: &
    'Barrier', 'Allreduce', 'Send/Recv', 'Irecv/Isend/Waitall']
  integer :: loop, attempt, round, error, sent = 0, got
  integer(8) :: start, finish, rate, least

  call MPI_Init(error)
  do loop = 1, size(names)
    least = huge(least)
    do attempt = 1, blocks
      call system_clock(start, rate)
      do round = 1, rounds
        select case (loop)
        case (1)
          call MPI_Barrier(MPI_COMM_WORLD, error)
        case (2)
          call MPI_Allreduce(sent, got, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
        case (3)
          call MPI_Send(sent, 1, MPI_INTEGER, 0, 1, MPI_COMM_WORLD, error)
          call MPI_Recv(got, 1, MPI_INTEGER, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
        case (4)
          call MPI_Irecv(got, 1, MPI_INTEGER, 0, 1, MPI_COMM_WORLD, requests(1), error)
          call MPI_Isend(sent, 1, MPI_INTEGER, 0, 1, MPI_COMM_WORLD, requests(2), error)
          call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
        end select
      end do
      call system_clock(finish)
      least = min(least, finish - start)
    end do
    print '(a, 1x, f0.2)', trim(names(loop)), 1d9 * least / rate / rounds / calls_a_round(loop)
  end do
  call MPI_Finalize(error)
end program
