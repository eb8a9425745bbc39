#include "translate/mpi/comms.h"

#include "common/hash.h"
#include "translate/definitions.h"
#include "translate/threads/threads.h"

#include <stdlib.h>

struct grid {
    uint8_t count;
    struct mpi_dimension dimensions[];
};

static struct comm *add_comm(struct translator *translator, const struct comm *parent, uint64_t key,
                             struct comm_identity identity)
{
    struct comm *comm = allocate(1, sizeof *comm);
    identity.key = key;
    identity.reference = definition_next(translator, DEFINITION_COMM);
    *comm = (struct comm){.identity = identity, .parent = parent};
    ARRAY_ADD(translator->mpi->comms, comm);
    return comm;
}

static bool list_group(struct identity *identity, struct group_identity *group, uint32_t size,
                       const int32_t *members)
{
    *group = (struct group_identity){size, listed_members(size), (uint32_t)identity->members.count};
    for (uint32_t i = 0; i < group->listed; i++) {
        int32_t member = members ? members[i] : (int32_t)i;
        if (member < 0 || (uint32_t)member >= identity->fixed.process.world_size)
            return false;
        ARRAY_ADD(identity->members, member);
    }
    return size <= identity->fixed.process.world_size;
}

static struct comm *add_predefined(struct translator *translator, bool is_world)
{
    struct identity *identity = &translator->identity;
    const struct process_identity *process = &identity->fixed.process;
    struct comm_identity members = {.rank = is_world ? (uint32_t)process->rank : 0};
    if (!list_group(identity, &members.local, is_world ? process->world_size : 1,
                    is_world ? NULL : &process->rank))
        return NULL;
    // The copies of MPI_COMM_SELF in two processes are different communicators.
    uint64_t key =
        is_world ? hash_add(0, COMM_WORLD) : hash_add(COMM_SELF, (uint64_t)process->rank);
    struct comm *comm = add_comm(translator, NULL, key, members);
    comm->is_predefined = true;
    comm->is_self = !is_world;
    comm->name = format_text(is_world ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    return comm;
}

static struct comm *add_listed(struct translator *translator, const struct comm *parent,
                               uint64_t key, const struct mpi_comm_fact *fact,
                               const struct record *record)
{
    int32_t members[2 * LISTED_MEMBERS_MAX];
    record_read(record, WORDS_OF(*fact), members, sizeof members);
    struct comm_identity identity = {.rank = fact->rank};
    if (fact->rank >= fact->size ||
        !list_group(&translator->identity, &identity.local, fact->size, members) ||
        !list_group(&translator->identity, &identity.remote, fact->remote_size,
                    members + identity.local.listed))
        return NULL;
    return add_comm(translator, parent, key, identity);
}

static struct comm *comm_from(struct translator *translator, const struct mpi_comm_fact *fact,
                              const struct record *record)
{
    struct comm *parent = comm_of(translator, fact->parent);
    if (fact->origin == COMM_WORLD || fact->origin == COMM_SELF)
        return add_predefined(translator, fact->origin == COMM_WORLD);
    if (fact->origin == COMM_OF_GROUP) {
        uint64_t group = hash_add(parent ? parent->identity.key : 0, fact->digest);
        uint64_t earlier = handles_place(&translator->mpi->group_counts, group)->number++;
        return add_listed(translator, parent, hash_add(hash_add(group, COMM_OF_GROUP), earlier),
                          fact, record);
    }
    if (!parent)
        return NULL;
    // Every member of a communicator makes its children in the same order.
    uint64_t key = hash_add(hash_add(parent->identity.key, parent->children++), fact->digest);
    if (fact->origin == COMM_SUBSET)
        return add_listed(translator, parent, key, fact, record);
    if (fact->origin != COMM_COPY)
        return NULL;
    struct comm *copy = add_comm(translator, parent, key, parent->identity);
    copy->grid = parent->grid;
    return copy;
}

void comms_take_fact(struct translator *translator, const struct record *record)
{
    struct mpi_comm_fact fact;
    record_read(record, 0, &fact, sizeof fact);
    if (translator->header->process.rank == NO_RANK)
        return;
    struct comm *comm = comm_from(translator, &fact, record);
    handles_place(&translator->mpi->comm_handles, fact.handle)->object = comm;
    if (fact.origin == COMM_UNLINKED)
        define_diagnostic(translator, "a communicator reaches processes of another launch, so "
                                      "calls on it have no message or collective records");
}

void comms_take_grid(struct translator *translator, const struct record *record)
{
    struct comm *comm = record->words ? comm_of(translator, record->payload[0]) : NULL;
    uint32_t count = comm ? (record->words - 1) / WORDS_OF(struct mpi_dimension) : 0;
    if (!count || count > UINT8_MAX)
        return;
    struct grid *grid = allocate(1, sizeof *grid + count * sizeof *grid->dimensions);
    grid->count = (uint8_t)count;
    record_read(record, 1, grid->dimensions, count * sizeof *grid->dimensions);
    comm->grid = *ARRAY_ADD(translator->mpi->grids, grid);
}

void comms_take_name(struct translator *translator, const struct record *record)
{
    struct comm *comm = record->words ? comm_of(translator, record->payload[0]) : NULL;
    if (!comm)
        return;
    free(comm->name);
    comm->name = format_text("%s", record_text(record, sizeof(uint64_t)));
}

static void define_grid(struct translator *translator, const struct comm *comm)
{
    const struct grid *grid = comm->grid;
    OTF2_CartDimensionRef dimensions[UINT8_MAX];
    uint32_t coordinates[UINT8_MAX];
    for (uint32_t i = 0; i < grid->count; i++) {
        uint32_t key[] = {i, (uint32_t)grid->dimensions[i].size, grid->dimensions[i].periodic != 0};
        coordinates[i] = (uint32_t)grid->dimensions[i].coordinate;
        if (!definition_intern(translator, DEFINITION_DIMENSION, key, sizeof key, &dimensions[i]))
            continue;
        char *name = format_text("Dimension %u", i);
        OTF2_GlobalDefWriter_WriteCartDimension(
            translator->writer, dimensions[i], define_string(translator, name), key[1],
            key[2] ? OTF2_CART_PERIODIC_TRUE : OTF2_CART_PERIODIC_FALSE);
        free(name);
    }
    OTF2_CartTopologyRef topology = definition_next(translator, DEFINITION_TOPOLOGY);
    OTF2_GlobalDefWriter_WriteCartTopology(
        translator->writer, topology,
        define_string(translator, comm->name ? comm->name : "Cartesian topology"),
        comm->identity.reference, grid->count, dimensions);
    OTF2_GlobalDefWriter_WriteCartCoordinate(translator->writer, topology, 0, grid->count,
                                             coordinates);
}

static OTF2_GroupRef define_lone_group(struct translator *translator, OTF2_GroupType type)
{
    const uint64_t main_thread = 0;
    OTF2_GroupRef group = definition_next(translator, DEFINITION_GROUP);
    OTF2_GlobalDefWriter_WriteGroup(translator->writer, group, define_string(translator, ""), type,
                                    OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                                    type != OTF2_GROUP_TYPE_COMM_SELF, &main_thread);
    return group;
}

void comms_define(struct translator *translator)
{
    if (translator->header->process.rank == NO_RANK)
        return;
    define_lone_group(translator, OTF2_GROUP_TYPE_COMM_LOCATIONS);
    OTF2_GroupRef self = define_lone_group(translator, OTF2_GROUP_TYPE_COMM_SELF);
    OTF2_GroupRef alone = define_lone_group(translator, OTF2_GROUP_TYPE_COMM_GROUP);
    ARRAY_EACH (entry, translator->mpi->comms) {
        const struct comm *comm = *entry, *parent = comm->parent;
        threads_define_comms_before(translator, comm->identity.reference);
        OTF2_StringRef name = define_string(translator, comm->name ? comm->name : "");
        OTF2_CommFlag flags =
            comm->is_predefined ? OTF2_COMM_FLAG_NONE : OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS;
        if (comm_is_inter(comm))
            OTF2_GlobalDefWriter_WriteInterComm(translator->writer, comm->identity.reference, name,
                                                alone, alone, OTF2_UNDEFINED_COMM, flags);
        else
            OTF2_GlobalDefWriter_WriteComm(
                translator->writer, comm->identity.reference, name, comm->is_self ? self : alone,
                parent && !comm_is_inter(parent) ? parent->identity.reference : OTF2_UNDEFINED_COMM,
                flags);
        if (!comm->is_self)
            ARRAY_ADD(translator->identity.comms, comm->identity);
        if (comm->grid)
            define_grid(translator, comm);
    }
}

void comms_free(struct mpi *mpi)
{
    ARRAY_EACH (comm, mpi->comms) {
        free((*comm)->name);
        free(*comm);
    }
    ARRAY_EACH (grid, mpi->grids)
        free(*grid);
    free(mpi->comms.items);
    free(mpi->grids.items);
    handles_clear(&mpi->comm_handles);
    handles_clear(&mpi->group_counts);
}
