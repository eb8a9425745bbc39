#include "merge/communicators.h"

#include <stdlib.h>
#include <string.h>

// A new definition's group field holds this until the groups are made, and then its number in
// job.communicators above that.
#define UNGROUPED (UINT64_C(1) << 40)

static int32_t first_member(const struct group_identity *group, const int32_t *listed)
{
    return group->listed ? listed[group->first_listed] : NO_RANK;
}

static void note_listed(const struct job *job, struct communicator *communicator, uint32_t side,
                        const struct group_identity *group, const int32_t *listed)
{
    const struct world *world = &job->worlds.items[communicator->world];
    for (uint32_t rank = 0; rank < group->listed; rank++) {
        uint32_t world_rank = (uint32_t)listed[group->first_listed + rank];
        if (world_rank < world->size)
            communicator->members[side][rank] = world->first_process + world_rank;
    }
}

struct definition *communicator_define(struct job *job, uint32_t process, enum kind kind,
                                       const uint64_t *fields, size_t count,
                                       const struct comm_identity *identity,
                                       const int32_t *listed_members, struct route *route)
{
    // Both sides of an intercommunicator agree on which has the lower first member.
    uint32_t side = identity->remote.size && first_member(&identity->local, listed_members) >
                                                 first_member(&identity->remote, listed_members);
    struct communicator new = {.world = job->processes.items[process].world,
                               .original = NO_PROCESS};
    new.size[side] = identity->local.size;
    new.size[!side] = identity->remote.size;
    new.definition =
        catalogue_add_keyed(job->catalogue, kind, fields, count,
                            FIELDS(new.world, identity->key, new.size[0], new.size[1]));
    uint64_t *number = &fields_of(new.definition)[COMM_GROUP];
    if (*number < UNGROUPED) {
        *number = UNGROUPED + job->communicators.count;
        for (int i = 0; i < 2; i++) {
            new.members[i] = allocate(new.size[i], sizeof(uint32_t));
            memset(new.members[i], 0xff, new.size[i] * sizeof(uint32_t));
        }
        ARRAY_ADD(job->communicators, new);
    }
    *route = (struct route){(uint32_t)(*number - UNGROUPED), side, identity->rank};
    struct communicator *communicator = &job->communicators.items[route->communicator];
    note_listed(job, communicator, side, &identity->local, listed_members);
    note_listed(job, communicator, !side, &identity->remote, listed_members);
    communicator->members[side][identity->rank] = process;
    return new.definition;
}

// Fills in the untraced members where there is only one way to do it.
static void deduce_members(const struct job *job, struct communicator *communicator)
{
    if (communicator->original != NO_PROCESS) {
        const struct communicator *original = &job->communicators.items[communicator->original];
        for (uint32_t rank = 0; rank < communicator->size[0] && rank < original->size[0]; rank++)
            if (communicator->members[0][rank] == NO_PROCESS)
                communicator->members[0][rank] = original->members[0][rank];
    }
    const struct world *world = &job->worlds.items[communicator->world];
    if (communicator->size[0] != world->size || communicator->size[1])
        return;
    const char *name =
        catalogue_text(job->catalogue, fields_of(communicator->definition)[FIELD_NAME]);
    uint32_t *members = communicator->members[0], *vacancy = NULL, vacancies = 0, absentee = 0;
    for (uint32_t rank = 0; rank < world->size; rank++) {
        if (members[rank] == NO_PROCESS && strcmp(name, "MPI_COMM_WORLD") == 0)
            members[rank] = world->first_process + rank;
        absentee ^= world->first_process + rank;
        if (members[rank] == NO_PROCESS) {
            vacancy = &members[rank];
            vacancies++;
        } else {
            absentee ^= members[rank];
        }
    }
    if (vacancies == 1 && absentee - world->first_process < world->size &&
        !job->processes.items[absentee].is_present)
        *vacancy = absentee;
}

void communicators_complete(struct job *job)
{
    // Every communicator draws on the same stand-ins, so that there are no more than the job has
    // ranks.
    size_t first_stand_in = job->processes.count;
    uint64_t name = catalogue_add_text(job->catalogue, "");
    ARRAY_EACH (communicator, job->communicators) {
        deduce_members(job, communicator);
        size_t stand_in = first_stand_in;
        for (int side = 0; side < (communicator->size[1] ? 2 : 1); side++) {
            size_t count = GROUP_MEMBERS + (size_t)communicator->size[side];
            uint64_t *group = allocate(count, sizeof *group);
            group[FIELD_NAME] = name;
            group[GROUP_TYPE] = OTF2_GROUP_TYPE_COMM_GROUP;
            group[GROUP_PARADIGM] = OTF2_PARADIGM_MPI;
            for (uint32_t rank = 0; rank < communicator->size[side]; rank++) {
                uint32_t member = communicator->members[side][rank];
                group[GROUP_MEMBERS + rank] = member == NO_PROCESS ? stand_in++ : member;
            }
            fields_of(communicator->definition)[COMM_GROUP + side] =
                catalogue_add(job->catalogue, KIND_GROUP, group, count)->reference;
            free(group);
        }
        while (job->processes.count < stand_in)
            ARRAY_ADD(job->processes, (struct process){.who.rank = NO_RANK});
    }
}
