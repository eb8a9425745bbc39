// The twin of same.F90: both must give the same calls, messages and output.
#include <mpi.h>
#include <stdio.h>

int main(void)
{
    int rank, key, length, values[4] = {1, 2, 3, 4}, got[8] = {0}, counts[] = {1, 2},
                           starts[] = {0, 1};
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Comm comm;
    MPI_Datatype pair;
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Status status;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_name(comm, "twin");
    MPI_Comm_get_name(comm, name, &length);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_free_keyval(&key);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Wtime();
    MPI_Irecv(got, 4, pair, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]);
    MPI_Isend(values, 2, pair, 1 - rank, 5, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Waitall(0, requests, MPI_STATUSES_IGNORE);
    MPI_Send(values, 3, MPI_INT, 1 - rank, 6, comm);
    MPI_Mprobe(1 - rank, 6, comm, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(got, 8, MPI_INT, &message, &status);
    MPI_Send(values, 1, MPI_INT, MPI_PROC_NULL, 7, comm);
    MPI_Allreduce(MPI_IN_PLACE, got, 4, MPI_INT, MPI_SUM, comm);
    MPI_Allgatherv(values, rank + 1, MPI_INT, got + 4, counts, starts, MPI_INT, comm);
    MPI_Type_free(&pair);
    MPI_Comm_free(&comm);
    if (rank == 0)
        printf("%s %d %d %d\n", name, status.MPI_TAG, got[3], got[6]);
    MPI_Finalize();
    return 0;
}
