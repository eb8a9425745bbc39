#include "tracer/mpi/comm.h"

#include "common/hash.h"
#include "tracer/facts.h"
#include "tracer/mpi/environment.h"

#include <stddef.h>

enum { DIMENSIONS_MAX = 64 };

void group_translate(MPI_Group from, int first, int count, MPI_Group to, int ranks[TRANSLATED_MAX])
{
    int members[TRANSLATED_MAX];
    for (int i = 0; i < count; i++) {
        members[i] = first + i;
        ranks[i] = MPI_UNDEFINED;
    }
    if (count > 0)
        REAL(MPI_Group_translate_ranks)(from, count, members, to, ranks);
}

// Lists the group's first members and frees it. Returns a digest of those, or of all if the
// communicator has no parent to be known by. Any member from another world unlinks it.
static uint64_t describe_group(struct mpi_comm_fact *fact, MPI_Group group, MPI_Group world,
                               int members, int32_t *listed)
{
    int ranks[TRANSLATED_MAX], room = (int)listed_members((uint32_t)members);
    int wanted = fact->origin == COMM_OF_GROUP ? members : room;
    uint64_t digest = 0;
    for (int first = 0; first < wanted; first += TRANSLATED_MAX) {
        int count = wanted - first < TRANSLATED_MAX ? wanted - first : TRANSLATED_MAX;
        group_translate(group, first, count, world, ranks);
        for (int i = 0; i < count; i++) {
            if (ranks[i] == MPI_UNDEFINED)
                fact->origin = COMM_UNLINKED;
            if (first + i < room)
                listed[first + i] = ranks[i];
            digest = hash_add(digest, (uint64_t)ranks[i]);
        }
    }
    REAL(MPI_Group_free)(&group);
    return digest;
}

static void describe_members(struct mpi_comm_fact *fact, MPI_Comm comm)
{
    MPI_Group world, group;
    if (!environment_world_group(&world)) {
        fact->origin = COMM_UNLINKED;
        return;
    }
    // The sizes are the communicator's: MPICH 5 gives a small graph its parent's whole group.
    int rank = 0, inter = 0, size = 0, remote_size = 0;
    REAL(MPI_Comm_rank)(comm, &rank);
    REAL(MPI_Comm_test_inter)(comm, &inter);
    REAL(MPI_Comm_size)(comm, &size);
    if (inter)
        REAL(MPI_Comm_remote_size)(comm, &remote_size);
    fact->rank = (uint32_t)rank;
    fact->size = (uint32_t)size;
    fact->remote_size = (uint32_t)remote_size;
    // The digests are added, so that both sides of an intercommunicator get the same sum.
    if (REAL(MPI_Comm_group)(comm, &group) == MPI_SUCCESS)
        fact->digest += describe_group(fact, group, world, size, fact->members);
    if (inter && REAL(MPI_Comm_remote_group)(comm, &group) == MPI_SUCCESS)
        fact->digest += describe_group(fact, group, world, remote_size,
                                       fact->members + listed_members(fact->size));
    REAL(MPI_Group_free)(&world);
}

static void record_grid(struct thread *thread, MPI_Comm comm)
{
    int topology = MPI_UNDEFINED, count = 0;
    int sizes[DIMENSIONS_MAX], periodic[DIMENSIONS_MAX], coordinates[DIMENSIONS_MAX];
    REAL(MPI_Topo_test)(comm, &topology);
    if (topology != MPI_CART || REAL(MPI_Cartdim_get)(comm, &count) || count < 1 ||
        count > DIMENSIONS_MAX || REAL(MPI_Cart_get)(comm, count, sizes, periodic, coordinates))
        return;
    struct {
        uint64_t comm;
        struct mpi_dimension dimensions[DIMENSIONS_MAX];
    } grid = {.comm = (word)comm};
    for (int i = 0; i < count; i++)
        grid.dimensions[i] = (struct mpi_dimension){sizes[i], periodic[i], coordinates[i], 0};
    fact_append(thread, RECORD_MPI_CARTESIAN, &grid,
                sizeof grid.comm + (size_t)count * sizeof *grid.dimensions, NULL);
}

static void record_comm(struct thread *thread, enum mpi_comm_origin origin, MPI_Comm parent,
                        uint64_t tag, MPI_Comm comm)
{
    union {
        struct mpi_comm_fact fact;
        char room[sizeof(struct mpi_comm_fact) + 2 * sizeof(int32_t) * LISTED_MEMBERS_MAX];
    } record = {.room = {0}};
    struct mpi_comm_fact *fact = &record.fact;
    if (comm == MPI_COMM_NULL && origin != COMM_SUBSET)
        return;
    *fact = (struct mpi_comm_fact){.handle = (word)comm,
                                   .parent = (word)parent,
                                   .digest = tag,
                                   .origin = comm == MPI_COMM_NULL ? COMM_NONE : origin};
    // A copy may not be ready yet, and needs no asking.
    bool is_asked = fact->origin == COMM_SUBSET || fact->origin == COMM_OF_GROUP;
    counters_exclude(thread, true);
    if (is_asked)
        describe_members(fact, comm);
    size_t listed = listed_members(fact->size) + listed_members(fact->remote_size);
    fact_append(thread, RECORD_MPI_COMM, fact,
                sizeof *fact + WORDS_FOR(listed * sizeof(int32_t)) * sizeof(uint64_t), NULL);
    if (is_asked && !fact->remote_size)
        record_grid(thread, comm);
    counters_exclude(thread, false);
}

void comm_record_predefined(struct thread *thread)
{
    record_comm(thread, COMM_WORLD, MPI_COMM_NULL, 0, MPI_COMM_WORLD);
    record_comm(thread, COMM_SELF, MPI_COMM_NULL, 0, MPI_COMM_SELF);
}

static void before_comm(struct call *call, enum mpi_collective_kind kind, MPI_Comm comm)
{
    struct mpi_collective arguments = {.comm = (word)comm, .kind = (uint16_t)kind};
    call_enter(call, OPERATION_COLLECTIVE, &arguments,
               WORDS_FOR(offsetof(struct mpi_collective, send_count)));
}

static void before_comm_free(struct call *call, const MPI_Comm *comm)
{
    before_comm(call, COLLECTIVE_FREE_COMM, comm ? *comm : MPI_COMM_NULL);
}

// TAG tells apart communicators of one group that threads make at the same time.
static void after_comm(struct call *call, enum mpi_comm_origin origin, MPI_Comm parent,
                       uint64_t tag, const MPI_Comm *comm)
{
    record_comm(call->thread, origin, parent, tag, *comm);
    struct mpi_result result = {.new_comm = (word)*comm};
    call_leave(call, result, WORDS_OF(result));
}

void after_naming(struct call *call, uint32_t kind, word handle, const char *name)
{
    uint64_t head = handle;
    fact_append(call->thread, kind, &head, sizeof head, name);
    after_call(call);
}

#include "tracer/mpi/comm.inc"
