#include "analysis/replay/replay.h"

// Any thread of a process may use an MPI communicator, whose group names just one of them.
static uint64_t member_key(const struct trace *trace, const struct group *group, uint32_t location)
{
    return group->paradigm == OTF2_PARADIGM_MPI ? trace->locations.items[location].process
                                                : location;
}

static uint32_t position_in(struct trace *trace, uint32_t index, uint64_t key)
{
    struct group *group = &trace->groups.items[index];
    if (group->is_self)
        return 0;
    for (uint32_t i = 0; !group->has_positions && i < group->size; i++)
        if (group->members[i] != NONE)
            *table_at(&trace->positions, index, member_key(trace, group, group->members[i])) =
                i + 1;
    group->has_positions = true;
    return (uint32_t)table_get(&trace->positions, index, key) - 1;
}

uint32_t communicator_position(struct trace *trace, uint32_t index, uint32_t location)
{
    const struct communicator *communicator = &trace->communicators.items[index];
    const struct group *group = &trace->groups.items[communicator->group];
    uint64_t key = member_key(trace, group, location);
    uint32_t position = position_in(trace, communicator->group, key);
    if (position != NONE || communicator->other_group == NONE)
        return position;
    position = position_in(trace, communicator->other_group, key);
    return position == NONE ? NONE : group->size + position;
}

uint32_t communicator_peer(struct trace *trace, uint32_t index, uint32_t process, uint32_t rank)
{
    const struct communicator *communicator = &trace->communicators.items[index];
    bool looks_across = communicator->other_group != NONE &&
                        position_in(trace, communicator->group, process) != NONE;
    const struct group *group =
        &trace->groups.items[looks_across ? communicator->other_group : communicator->group];
    if (group->is_self)
        return rank == 0 ? process : NONE;
    group = &trace->groups.items[group->ranked_by];
    if (rank >= group->size || group->members[rank] == NONE)
        return NONE;
    return trace->locations.items[group->members[rank]].process;
}

uint32_t communicator_size(const struct trace *trace, uint32_t index)
{
    const struct communicator *communicator = &trace->communicators.items[index];
    uint32_t other = communicator->other_group;
    return trace->groups.items[communicator->group].size +
           (other == NONE ? 0 : trace->groups.items[other].size);
}

uint32_t communicator_member(const struct trace *trace, uint32_t index, uint32_t position)
{
    const struct communicator *communicator = &trace->communicators.items[index];
    const struct group *group = &trace->groups.items[communicator->group];
    if (position < group->size)
        return group->members[position];
    return trace->groups.items[communicator->other_group].members[position - group->size];
}
