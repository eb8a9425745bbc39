// OpenMP's forks, teams and tasks.
#include "translate/calls.h"
#include "translate/metrics.h"
#include "translate/threads/parts.h"
#include "translate/threads/rosters.h"

#include <stdio.h>
#include <stdlib.h>
#include <uthash.h>

// Forks with the same members in the same order share a team, which is a communicator.
struct team {
    struct roster roster;
    OTF2_CommRef comm;
    struct location **locations; // by rank; NULL for a member that has never been met
    UT_hash_handle hh;
};

struct fork {
    struct fork_record record;
    struct team *team; // NULL if no member is recorded
    UT_hash_handle hh;
};

// From its creation to its end.
struct task {
    uint64_t id, site;
    struct task_name name;
    struct location *runner; // while a part of it is open
    UT_hash_handle hh;
};

struct teams {
    struct rosters *rosters;
    struct team *teams;
    struct fork *forks;
    struct task *tasks;
    struct task *completing; // while its scope is being closed
};

static struct team *team_of(struct teams *teams, struct roster roster)
{
    struct team *team = NULL;
    unsigned bytes = (unsigned)(roster.members.count * sizeof *roster.members.items);
    if (bytes)
        HASH_FIND(hh, teams->teams, roster.members.items, bytes, team);
    if (team || !bytes) {
        free(roster.members.items);
        return team;
    }
    team = allocate(1, sizeof *team);
    team->roster = roster;
    team->comm = OTF2_UNDEFINED_COMM;
    team->locations = allocate(roster.members.count, sizeof(struct location *));
    HASH_ADD_KEYPTR(hh, teams->teams, roster.members.items, bytes, team);
    return team;
}

static struct fork *find_fork(const struct teams *teams, uint64_t id)
{
    struct fork *fork;
    HASH_FIND(hh, teams->forks, &id, sizeof id, fork);
    return fork;
}

static void take_fork(struct teams *teams, struct location *location, const struct record *record)
{
    struct fork_record begun;
    record_read(record, 0, &begun, sizeof begun);
    if (!teams->rosters)
        teams->rosters = rosters_open(location->translator);
    struct team *team = team_of(teams, rosters_take(teams->rosters, begun.id, record->time));
    if (find_fork(teams, begun.id) ||
        !scope_open(location, record->time,
                    (struct scope){SCOPE_FORK, OTF2_UNDEFINED_REGION, .key = begun.id}))
        return;
    struct fork *fork = allocate(1, sizeof *fork);
    *fork = (struct fork){.record = begun, .team = team};
    HASH_ADD(hh, teams->forks, record.id, sizeof begun.id, fork);
    OTF2_EvtWriter_ThreadFork(location->writer, NULL, location_time(location, record->time),
                              OTF2_PARADIGM_OPENMP, begun.threads_wanted);
}

static void take_join(struct teams *teams, struct location *location, const struct record *record)
{
    struct fork *fork = find_fork(teams, first_word(record));
    if (!fork)
        return;
    uint64_t id = fork->record.id;
    const struct team *team = fork->team;
    HASH_DEL(teams->forks, fork);
    free(fork);
    for (size_t rank = 0; team && rank < team->roster.members.count; rank++) {
        struct location *member = team->locations[rank];
        if (!member || !member->threads->scopes.count || member->threads->seat.comm != team->comm)
            continue;
        metrics_hold(member);
        scope_close(member, record->time, SCOPE_TEAM, id, 0);
    }
    scope_close(location, record->time, SCOPE_FORK, id, 0);
}

// The count of members if the location is not among them.
static uint32_t rank_in(const struct team *team, const struct location *location, uint32_t member)
{
    const struct arrival *members = team->roster.members.items;
    size_t count = team->roster.members.count;
    if (member < count && members[member].location == location->threads->number)
        return member;
    uint32_t rank = 0;
    while (rank < count && members[rank].location != location->threads->number)
        rank++;
    return rank;
}

// Opens a team's or a task's scope, whose event must come before its ENTER.
static struct scope *open_hidden(struct location *location, uint64_t time, enum scope_kind kind,
                                 uint64_t key)
{
    struct location_threads *threads = location->threads;
    struct scope scope = {kind, OTF2_UNDEFINED_REGION, key, .outer_seat = threads->seat,
                          .outer_task = threads->task};
    return scope_open(location, time, scope) ? &threads->scopes.items[threads->scopes.count - 1]
                                             : NULL;
}

static void reveal(struct location *location, uint64_t time, struct scope *scope, uint32_t region,
                   uint64_t site)
{
    call_leave(location, time);
    scope->region = calls_region(location->translator, region);
    call_enter(location, time, scope->region, site);
}

static void take_team(struct teams *teams, struct location *location, const struct record *record)
{
    struct team_record begun;
    record_read(record, 0, &begun, sizeof begun);
    const struct fork *fork = find_fork(teams, begun.fork);
    struct team *team = fork ? fork->team : NULL;
    uint32_t rank = team ? rank_in(team, location, begun.member) : 0;
    struct scope *scope = team && rank < team->roster.members.count
                              ? open_hidden(location, record->time, SCOPE_TEAM, begun.fork)
                              : NULL;
    if (!scope)
        return;
    if (team->comm == OTF2_UNDEFINED_COMM)
        team->comm = threads_add_comm(location->translator, "OpenMP team", OTF2_PARADIGM_OPENMP,
                                      team->locations, team->roster.members.count);
    team->locations[rank] = location;
    location->threads->seat = (struct seat){team->comm, rank};
    location->threads->task = (struct task_name){location->threads->seat, 0};
    OTF2_EvtWriter_ThreadTeamBegin(location->writer, NULL, location_time(location, record->time),
                                   team->comm);
    reveal(location, record->time, scope, fork->record.region, fork->record.site);
    if (begun.member && !location->threads->name) {
        char name[32];
        snprintf(name, sizeof name, "OpenMP thread %u", begun.member);
        lives_suggest_name(location, name);
    }
}

static struct task *find_task(const struct teams *teams, uint64_t id)
{
    struct task *task;
    HASH_FIND(hh, teams->tasks, &id, sizeof id, task);
    return task;
}

// OTF2 names a task by its team, so one outside any team is only a region.
static void write_task_event(__typeof__(&OTF2_EvtWriter_ThreadTaskCreate) write,
                             struct location *location, uint64_t time, struct task_name name)
{
    if (name.creator.comm != OTF2_UNDEFINED_COMM)
        write(location->writer, NULL, location_time(location, time), name.creator.comm,
              name.creator.rank, name.generation);
}

static void take_task_create(struct teams *teams, struct location *location,
                             const struct record *record)
{
    struct task_record created;
    record_read(record, 0, &created, sizeof created);
    if (!(uint32_t)created.id || find_task(teams, created.id))
        return;
    struct task *task = allocate(1, sizeof *task);
    *task = (struct task){created.id, created.site,
                          .name = {location->threads->seat, (uint32_t)created.id}};
    HASH_ADD(hh, teams->tasks, id, sizeof task->id, task);
    write_task_event(OTF2_EvtWriter_ThreadTaskCreate, location, record->time, task->name);
}

static void take_task_begin(struct teams *teams, struct location *location,
                            const struct record *record)
{
    struct task_record begun;
    record_read(record, 0, &begun, sizeof begun);
    struct task *task = find_task(teams, begun.id);
    struct scope *scope = open_hidden(location, record->time, SCOPE_TASK, begun.id);
    if (!scope)
        return;
    if (task) {
        task->runner = location;
        location->threads->task = task->name;
        write_task_event(OTF2_EvtWriter_ThreadTaskSwitch, location, record->time, task->name);
    }
    reveal(location, record->time, scope, (uint32_t)begun.region, task ? task->site : begun.site);
}

static bool is_directly_in_task(const struct location *location, uint64_t id)
{
    size_t count = location->threads->scopes.count;
    const struct scope *scope = count ? &location->threads->scopes.items[count - 1] : NULL;
    return scope && scope->kind == SCOPE_TASK && scope->key == id &&
           location->stack.count == scope->depth + 1;
}

static void take_task_end(struct teams *teams, struct location *location,
                          const struct record *record)
{
    uint64_t words[2];
    record_read(record, 0, words, sizeof words);
    struct task *task = find_task(teams, words[0]);
    // Another thread may hear of an untied task's end long before the one that ran it does.
    if (task && task->runner && task->runner != location) {
        location = task->runner;
        if (!is_directly_in_task(location, task->id))
            return;
        metrics_hold(location);
    }
    if (task)
        task->runner = NULL;
    teams->completing = words[1] ? task : NULL;
    scope_close(location, record->time, SCOPE_TASK, words[0], 0);
    if (teams->completing)
        HASH_DEL(teams->tasks, teams->completing);
    free(teams->completing);
    teams->completing = NULL;
}

void teams_end_scope(struct location *location, uint64_t time, const struct scope *scope)
{
    struct location_threads *threads = location->threads;
    const struct task *completing = location->translator->threads->teams->completing;
    time = location_time(location, time);
    if (scope->kind == SCOPE_FORK) {
        OTF2_EvtWriter_ThreadJoin(location->writer, NULL, time, OTF2_PARADIGM_OPENMP);
        return;
    }
    if (scope->kind == SCOPE_TEAM) {
        OTF2_EvtWriter_ThreadTeamEnd(location->writer, NULL, time, threads->seat.comm);
    } else if (memcmp(&threads->task, &scope->outer_task, sizeof threads->task) != 0) {
        if (completing && completing->id == scope->key)
            write_task_event(OTF2_EvtWriter_ThreadTaskComplete, location, time, threads->task);
        write_task_event(OTF2_EvtWriter_ThreadTaskSwitch, location, time, scope->outer_task);
    }
    threads->seat = scope->outer_seat;
    threads->task = scope->outer_task;
}

void teams_take(struct location *location, const struct record *record)
{
    struct threads *threads = location->translator->threads;
    if (!threads->teams)
        threads->teams = allocate(1, sizeof *threads->teams);
    switch (record->kind) {
    case RECORD_FORK:
        take_fork(threads->teams, location, record);
        break;
    case RECORD_JOIN:
        take_join(threads->teams, location, record);
        break;
    case RECORD_TEAM_BEGIN:
        take_team(threads->teams, location, record);
        break;
    case RECORD_TEAM_END:
        scope_close(location, record->time, SCOPE_TEAM, first_word(record), 0);
        break;
    case RECORD_TASK_CREATE:
        take_task_create(threads->teams, location, record);
        break;
    case RECORD_TASK_BEGIN:
        take_task_begin(threads->teams, location, record);
        break;
    case RECORD_TASK_END:
        take_task_end(threads->teams, location, record);
        break;
    default:
        break;
    }
}

void teams_finish(struct translator *translator)
{
    struct teams *teams = translator->threads->teams;
    if (!teams)
        return;
    for (struct team *team = teams->teams; team; team = team->hh.next) {
        free(team->roster.members.items);
        free(team->locations);
    }
    if (teams->rosters)
        rosters_close(teams->rosters);
    TABLE_FREE(teams->teams);
    TABLE_FREE(teams->forks);
    TABLE_FREE(teams->tasks);
    free(teams);
}
