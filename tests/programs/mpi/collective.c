// Collective cases for three ranks. Counts differ, so that each line of a trace has one cause.
#include "cases.h"

static const int counts[] = {1, 2, 3}, starts[] = {0, 10, 20}, byte_starts[] = {0, 80, 160};

// Each macro names a collective in one of its forms, and each list below is written once.
#define BLOCKING(name, lower, ...) MPI_##name(__VA_ARGS__)
#define IMMEDIATE(name, lower, ...)                                                                \
    (MPI_I##lower(__VA_ARGS__, &request), MPI_Wait(&request, MPI_STATUS_IGNORE))
#define PERSISTENT(name, lower, ...)                                                               \
    (MPI_##name##_init(__VA_ARGS__, MPI_INFO_NULL, &request), MPI_Start(&request),                 \
     MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_Request_free(&request))

#define ALL(form)                                                                                  \
    const int own[] = {rank + 1, rank + 1, rank + 1}, ones[] = {1, 1, 1};                          \
    const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_DOUBLE};                                \
    const MPI_Datatype own_types[] = {types[rank], types[rank], types[rank]};                      \
    form(Barrier, barrier, WORLD);                                                                 \
    form(Bcast, bcast, in, 2, MPI_INT, 1, WORLD);                                                  \
    form(Reduce, reduce, out, in, 2, MPI_INT, MPI_SUM, 1, WORLD);                                  \
    form(Allreduce, allreduce, out, in, 2, MPI_INT, MPI_SUM, WORLD);                               \
    form(Gather, gather, out, 2, MPI_INT, in, 2, MPI_INT, 1, WORLD);                               \
    form(Gatherv, gatherv, out, rank + 1, MPI_INT, in, counts, starts, MPI_INT, 1, WORLD);         \
    form(Scatter, scatter, out, 2, MPI_INT, in, 2, MPI_INT, 1, WORLD);                             \
    form(Scatterv, scatterv, out, counts, starts, MPI_INT, in, rank + 1, MPI_INT, 1, WORLD);       \
    form(Allgather, allgather, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);                            \
    form(Allgatherv, allgatherv, out, rank + 1, MPI_INT, in, counts, starts, MPI_INT, WORLD);      \
    form(Alltoall, alltoall, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);                              \
    form(Alltoallv, alltoallv, out, counts, starts, MPI_INT, in, own, starts, MPI_INT, WORLD);     \
    form(Alltoallw, alltoallw, out, ones, byte_starts, types, in, ones, byte_starts, own_types,    \
         WORLD);                                                                                   \
    form(Reduce_scatter, reduce_scatter, out, in, counts, MPI_INT, MPI_SUM, WORLD);                \
    form(Reduce_scatter_block, reduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM, WORLD);         \
    form(Scan, scan, out, in, 2, MPI_INT, MPI_SUM, WORLD);                                         \
    form(Exscan, exscan, out, in, 2, MPI_INT, MPI_SUM, WORLD)

static MPI_Request request;

static void blocking(void)
{
    ALL(BLOCKING);
}

static void immediate(void)
{
    ALL(IMMEDIATE);
}

static void persistent(void)
{
#ifdef HAS_MPI_4
    ALL(PERSISTENT);
#endif
}

// Arguments that do not count are given values that would break anything that read them.
static void in_place(void)
{
    MPI_Datatype none = MPI_DATATYPE_NULL;
    const int twos[] = {2, 2, 2};
    if (rank == 1) {
        MPI_Reduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, 1, WORLD);
        MPI_Gather(MPI_IN_PLACE, 77, none, in, 2, MPI_INT, 1, WORLD);
        MPI_Gatherv(MPI_IN_PLACE, 77, none, in, counts, starts, MPI_INT, 1, WORLD);
        MPI_Scatter(out, 2, MPI_INT, MPI_IN_PLACE, 77, none, 1, WORLD);
        MPI_Scatterv(out, counts, starts, MPI_INT, MPI_IN_PLACE, 77, none, 1, WORLD);
    } else {
        MPI_Reduce(out, NULL, 2, MPI_INT, MPI_SUM, 1, WORLD);
        MPI_Gather(out, 2, MPI_INT, NULL, 77, none, 1, WORLD);
        MPI_Gatherv(out, rank + 1, MPI_INT, NULL, NULL, NULL, none, 1, WORLD);
        MPI_Scatter(NULL, 77, none, in, 2, MPI_INT, 1, WORLD);
        MPI_Scatterv(NULL, NULL, NULL, none, in, rank + 1, MPI_INT, 1, WORLD);
    }
    MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 77, none, in, 2, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 77, none, in, counts, starts, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 77, none, in, 2, MPI_INT, WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, none, in, twos, starts, MPI_INT, WORLD);
    MPI_Reduce_scatter(MPI_IN_PLACE, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
}

// Ranks 0 and 1 face rank 2.
static void inter(void)
{
    MPI_Comm side, both;
    MPI_Comm_split(WORLD, rank == 2, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 2 ? 0 : 2, 5, &both);
    int root = rank == 1 ? MPI_ROOT : rank == 0 ? MPI_PROC_NULL : 1;
    MPI_Bcast(in, 2, MPI_INT, root, both);
    MPI_Gatherv(out, rank + 1, MPI_INT, in, counts, starts, MPI_INT, rank == 2 ? MPI_ROOT : 0,
                both);
    MPI_Allgather(out, rank == 2 ? 5 : 2, MPI_INT, in, rank == 2 ? 2 : 5, MPI_INT, both);
    MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, both);
    if (rank == 1)
        MPI_Send(out, 1, MPI_INT, 0, 9, both);
    if (rank == 2)
        MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 9, both, MPI_STATUS_IGNORE);
}

static void neighbours(void)
{
    MPI_Comm line, star;
    MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, MPI_INT, line);
    MPI_Ineighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, line, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    // Rank 0 sends to the other two.
    const int others[] = {1, 2}, centre[] = {0}, weights[] = {1, 1};
    MPI_Dist_graph_create_adjacent(WORLD, rank != 0, centre, weights, rank ? 0 : 2, others, weights,
                                   MPI_INFO_NULL, 0, &star);
    MPI_Neighbor_alltoallv(out, counts, starts, MPI_INT, in, (int[]){rank}, starts, MPI_INT, star);
}

int main(int count, char **arguments)
{
    const struct test_case cases[] = {CASE(blocking),
                                      CASE(immediate),
                                      CASE(persistent),
                                      CASE(in_place),
                                      CASE(neighbours),
                                      CASE(inter),
                                      {0}};
    return run_case(cases, count, arguments);
}
