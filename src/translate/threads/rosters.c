#include "translate/threads/rosters.h"

#include "translate/threads/parts.h"

#include <stdlib.h>
#include <uthash.h>

struct gathering {
    uint64_t fork;
    struct roster roster;
    bool is_whole;
    UT_hash_handle hh;
};

struct rosters {
    struct reader reader;
    struct gathering *gatherings;
};

struct rosters *rosters_open(const struct translator *translator)
{
    struct rosters *rosters = allocate(1, sizeof *rosters);
    reader_open(&rosters->reader, translator->descriptor, translator->header);
    return rosters;
}

void rosters_close(struct rosters *rosters)
{
    for (struct gathering *left = rosters->gatherings; left; left = left->hh.next)
        free(left->roster.members.items);
    TABLE_FREE(rosters->gatherings);
    reader_close(&rosters->reader);
    free(rosters);
}

static struct gathering *find(const struct rosters *rosters, uint64_t fork)
{
    struct gathering *gathering;
    HASH_FIND(hh, rosters->gatherings, &fork, sizeof fork, gathering);
    return gathering;
}

static void note(struct rosters *rosters, const struct record *record)
{
    struct team_record team;
    record_read(record, 0, &team, sizeof team);
    struct gathering *gathering = find(rosters, team.fork);
    if (!gathering && record->kind == RECORD_FORK) {
        gathering = allocate(1, sizeof *gathering);
        gathering->fork = team.fork;
        HASH_ADD(hh, rosters->gatherings, fork, sizeof team.fork, gathering);
    } else if (gathering && record->kind == RECORD_JOIN) {
        gathering->is_whole = true;
    } else if (gathering && !gathering->is_whole && record->kind == RECORD_TEAM_BEGIN) {
        ARRAY_ADD(gathering->roster.members, (struct arrival){team.member, record->location});
        size_t count = gathering->roster.members.count;
        gathering->is_whole = count >= team.size || count >= rosters->reader.slots.lanes.count;
    }
}

static int by_member(const void *first, const void *second)
{
    const struct arrival *one = first, *other = second;
    return compare_numbers(one->member, other->member);
}

struct roster rosters_take(struct rosters *rosters, uint64_t fork, uint64_t time)
{
    struct gathering *gathering = find(rosters, fork);
    for (const struct record *record; (record = reader_current(&rosters->reader)) &&
                                      (gathering ? !gathering->is_whole : record->time <= time);
         reader_advance(&rosters->reader)) {
        if (record->kind < RECORD_FORK || record->kind > RECORD_TEAM_BEGIN)
            continue;
        note(rosters, record);
        gathering = find(rosters, fork);
    }
    if (!gathering)
        return (struct roster){0};
    struct roster roster = gathering->roster;
    HASH_DEL(rosters->gatherings, gathering);
    free(gathering);
    if (roster.members.count)
        qsort(roster.members.items, roster.members.count, sizeof *roster.members.items, by_member);
    return roster;
}
