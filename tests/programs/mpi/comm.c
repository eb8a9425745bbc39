// Communicator cases.
#include "cases.h"

static char *program;

// Names it, and sends a message from each member to the next.
static void use(MPI_Comm comm, const char *name)
{
    int own, peers, is_inter;
    if (comm == MPI_COMM_NULL)
        return;
    MPI_Comm_set_name(comm, name);
    MPI_Comm_rank(comm, &own);
    MPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &peers);
    MPI_Sendrecv(out, 1, MPI_INT, (own + 1) % peers, 0, in, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm,
                 MPI_STATUS_IGNORE);
}

static void use_once(MPI_Comm *comm, const char *name)
{
    use(*comm, name);
    if (*comm != MPI_COMM_NULL)
        MPI_Comm_free(comm);
}

// For four ranks.
static void constructors(void)
{
    MPI_Comm comm, half, grid, both;
    MPI_Group world, some;
    MPI_Request request;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){3, 1}, &some);

    MPI_Comm_dup(WORLD, &comm);
    use_once(&comm, "dup");
    MPI_Comm_dup_with_info(MPI_COMM_SELF, MPI_INFO_NULL, &comm);
    use_once(&comm, "self");
    MPI_Comm_idup(WORLD, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    use_once(&comm, "idup");
    MPI_Comm_split(WORLD, rank ? 1 : MPI_UNDEFINED, -rank, &comm);
    use_once(&comm, "split");
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    use_once(&comm, "host");
    MPI_Comm_create(WORLD, some, &comm);
    use_once(&comm, "create");
    for (int round = 0; rank % 2 && round < 2; round++) {
        MPI_Comm_create_group(WORLD, some, 0, &comm);
        use_once(&comm, "group");
    }
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){1, 0}, 0, &grid);
    use(grid, "grid");
    MPI_Cart_sub(grid, (int[]){1, 0}, &comm);
    use_once(&comm, "column");
    MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm);
    use_once(&comm, "graph");
    MPI_Dist_graph_create(WORLD, 1, &rank, (int[]){1}, (int[]){0}, (int[]){1}, MPI_INFO_NULL, 0,
                          &comm);
    use_once(&comm, "distributed");
    MPI_Comm_split(WORLD, rank / 2, 0, &half);
    use(half, "half");
    MPI_Intercomm_create(half, 0, WORLD, rank < 2 ? 2 : 0, 1, &both);
    use(both, "inter");
    MPI_Comm_dup(both, &comm);
    use_once(&comm, "inter dup");
    MPI_Comm_split(both, rank % 2, 0, &comm);
    use_once(&comm, "inter split");
    MPI_Intercomm_merge(both, rank < 2, &comm);
    use_once(&comm, "merged");
    MPI_Group_free(&some);
    MPI_Group_free(&world);
}

static void many(void)
{
    for (int i = 0; i < 3000; i++) {
        MPI_Comm comm;
        MPI_Comm_dup(WORLD, &comm);
        use_once(&comm, "again");
    }
}

static void ring(void)
{
    use(WORLD, "ring");
}

static void spawn(void)
{
    MPI_Comm family;
    MPI_Comm_get_parent(&family);
    if (family == MPI_COMM_NULL)
        MPI_Comm_spawn(program, (char *[]){(char[]){"spawn"}, NULL}, size, MPI_INFO_NULL, 0, WORLD,
                       &family, MPI_ERRCODES_IGNORE);
    use(family, "family");
    ring();
    MPI_Comm_disconnect(&family);
}

static int session(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session handle;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &handle);
    MPI_Group_from_session_pset(handle, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    use_once(&comm, "session");
    MPI_Group_free(&group);
    MPI_Session_finalize(&handle);
#endif
    return 0;
}

int main(int count, char **arguments)
{
    const struct test_case cases[] = {CASE(constructors), CASE(many), CASE(ring), CASE(spawn), {0}};
    program = arguments[0];
    return count > 1 && !strcmp(arguments[1], "session") ? session()
                                                         : run_case(cases, count, arguments);
}
