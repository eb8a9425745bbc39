! The twin of same.c, in the binding that BINDING names: 77, 90 or 2008.
#if BINDING == 2008
#define HANDLE(kind) type(kind)
#define AND_ERROR
#define TAG_OF(status) status%MPI_TAG
#else
#define HANDLE(kind) integer
#define AND_ERROR , error
#define TAG_OF(status) status(MPI_TAG)
#endif
program same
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
  type(MPI_Status) :: status
#else
  integer :: status(MPI_STATUS_SIZE)
#endif
  integer :: rank, key, length, error
  integer :: values(4) = [1, 2, 3, 4], got(8) = 0, counts(2) = [1, 2], starts(2) = [0, 1]
  integer :: spaced(5) = [1, 0, 2, 0, 3]
  integer(MPI_ADDRESS_KIND) :: extra = 0
  character(MPI_MAX_OBJECT_NAME) :: name
  double precision :: now
  HANDLE(MPI_Comm) :: comm
  HANDLE(MPI_Datatype) :: pair
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Message) :: message

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank AND_ERROR)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm AND_ERROR)
  call MPI_Comm_set_name(comm, 'twin' AND_ERROR)
  call MPI_Comm_get_name(comm, name, length AND_ERROR)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, key, extra AND_ERROR)
  call MPI_Comm_free_keyval(key AND_ERROR)
  call MPI_Type_contiguous(2, MPI_INTEGER, pair AND_ERROR)
  call MPI_Type_commit(pair AND_ERROR)
  now = MPI_Wtime()
  if (now < 0) stop 1
  call MPI_Irecv(got, 4, pair, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, requests(1) AND_ERROR)
  call MPI_Isend(values, 2, pair, 1 - rank, 5, comm, requests(2) AND_ERROR)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE AND_ERROR)
  call MPI_Waitall(0, requests, MPI_STATUSES_IGNORE AND_ERROR)
  call MPI_Send(spaced(1:5:2), 3, MPI_INTEGER, 1 - rank, 6, comm AND_ERROR)
  call MPI_Mprobe(1 - rank, 6, comm, message, MPI_STATUS_IGNORE AND_ERROR)
  call MPI_Mrecv(got, 8, MPI_INTEGER, message, status AND_ERROR)
  call MPI_Send(values, 1, MPI_INTEGER, MPI_PROC_NULL, 7, comm AND_ERROR)
  call MPI_Allreduce(MPI_IN_PLACE, got, 4, MPI_INTEGER, MPI_SUM, comm AND_ERROR)
  call MPI_Allgatherv(values, rank + 1, MPI_INTEGER, got(5:), counts, starts, MPI_INTEGER, comm AND_ERROR)
  call MPI_Type_free(pair AND_ERROR)
  call MPI_Comm_free(comm AND_ERROR)
  if (rank == 0) print '(a, 3(1x, i0))', name(:length), TAG_OF(status), got(4), got(7)
  call MPI_Finalize(error)
end program
