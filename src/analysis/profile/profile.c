#include "analysis/profile/profile.h"

#include <stdlib.h>
#include <sys/param.h>

static inline struct site_profile *site_of(struct profile *profile, uint32_t site)
{
    while (site >= profile->sites.count)
        ARRAY_ADD(profile->sites, (struct site_profile){0});
    return &profile->sites.items[site];
}

static void need_counts(const struct profile *profile, struct site_profile *site)
{
    if (!site->inside) {
        site->inside = allocate(2 * (size_t)profile->columns, sizeof *site->inside);
        site->before = site->inside + profile->columns;
    }
}

static inline uint64_t computing_since(const struct profile *profile, uint32_t location)
{
    const struct thread_profile *thread = &profile->threads[location];
    return thread->has_left_mpi ? thread->mpi_left
                                : profile->trace->locations.items[location].first_time;
}

static void on_enter(void *self, const struct lane *lane, const struct frame *frame)
{
    struct profile *profile = self;
    if (frame->kind != REGION_MPI || lane->mpi_depth > 1 ||
        profile->trace->regions.items[frame->region].role == ROLE_QUERY)
        return;
    struct thread_profile *thread = &profile->threads[lane->location];
    struct site_profile *site = site_of(profile, frame->site);
    uint64_t since = computing_since(profile, lane->location);
    uint64_t ticks = frame->enter > since ? frame->enter - since : 0;
    site->before_ticks += ticks;
    if (ticks > site->longest_before.ticks)
        site->longest_before = (struct longest){since, ticks, lane->location};
    if (!thread->counters)
        return;
    need_counts(profile, site);
    for (uint32_t column = 0; column < profile->columns; column++) {
        add_count(&site->before[column], thread->counters[column].since_mpi);
        thread->counters[column].since_mpi = (struct count){0};
    }
}

static void leave_mpi(struct profile *profile, const struct lane *lane, const struct frame *frame,
                      uint64_t time)
{
    struct thread_profile *thread = &profile->threads[lane->location];
    enum region_role role = profile->trace->regions.items[frame->region].role;
    bool is_setup = role == ROLE_MPI_INIT || role == ROLE_MPI_FINALIZE;
    *(is_setup ? &thread->setup_ticks : &thread->mpi_ticks) += time - frame->enter;
    thread->mpi_left = role == ROLE_QUERY
                           ? computing_since(profile, lane->location) + (time - frame->enter)
                           : time;
    thread->has_left_mpi = true;
    if (role == ROLE_MPI_INIT)
        thread->started = (struct moment){time, lane->mpi_ticks, lane->location, frame->site};
    else if (role == ROLE_MPI_FINALIZE)
        thread->finished =
            (struct moment){frame->enter, frame->mpi_ticks, lane->location, frame->site};
}

static void on_leave(void *self, const struct lane *lane, const struct frame *frame,
                     const struct event *event)
{
    struct profile *profile = self;
    struct thread_profile *thread = &profile->threads[lane->location];
    struct site_profile *site = site_of(profile, frame->site);
    uint64_t ticks = event->time - frame->enter;
    site->calls += frame->calls;
    site->ticks += frame->is_recursive ? 0 : ticks;
    site->own_ticks += ticks - frame->inner_ticks;
    if (ticks > site->longest.ticks)
        site->longest = (struct longest){frame->enter, ticks, lane->location};
    thread->probes += 2 * frame->calls;
    if (frame->kind == REGION_MPI && !lane->mpi_depth)
        leave_mpi(profile, lane, frame, event->time);
    else if (frame->kind == REGION_THREADING && !lane->mpi_depth)
        thread->threading_ticks += ticks - frame->inner_ticks;
    site->failures += (event->detail & LEAVE_FAILED) != 0;
    if (event->detail & LEAVE_CUT_SHORT)
        stands_add_cut(&profile->stands, lane, frame, event->time);
    else {
        thread->last_site = frame->site;
        thread->last_leave = event->time;
    }
}

static void on_reading(void *self, const struct lane *lane, const struct reading *reading)
{
    struct profile *profile = self;
    struct counter_profile *counter = &profile->counters[reading->counter];
    bool is_total = profile->trace->counters.items[reading->counter].is_total;
    struct count count = {is_total ? reading->increase : reading->value * (double)reading->ticks,
                          reading->ticks};
    add_count(&counter->total, count);
    counter->least = counter->readings ? MIN(counter->least, reading->value) : reading->value;
    counter->most = counter->readings++ ? MAX(counter->most, reading->value) : reading->value;
    if (counter->column == NONE || !is_total)
        return;

    struct thread_profile *thread = &profile->threads[lane->location];
    if (!thread->counters)
        thread->counters = allocate(profile->columns, sizeof *thread->counters);
    else
        thread->counted_ticks += reading->time - thread->last_reading;
    thread->last_reading = reading->time;
    thread->takes_turns = lane->takes_turns;
    add_count(&thread->counters[counter->column].total, count);
    if (!lane->mpi_depth)
        add_count(&thread->counters[counter->column].since_mpi, count);
    const struct frame *top = lane_top(lane);
    if (top) {
        struct site_profile *site = site_of(profile, top->site);
        need_counts(profile, site);
        add_count(&site->inside[counter->column], count);
    }
}

static void add_gap(struct profile *profile, const struct lane *lane, const struct event *event)
{
    uint64_t *index = table_at(&profile->gap_indexes, lane->location, event->subject);
    if (!*index) {
        ARRAY_ADD(profile->gaps, (struct gap){lane->location, event->time,
                                              profile->trace->strings.items[event->subject]});
        *index = profile->gaps.count;
    }
}

static void set_idle(struct thread_profile *thread, bool is_idle, uint64_t time)
{
    if (thread->is_idle)
        thread->idle_ticks += time - thread->idle_since;
    thread->is_idle = is_idle;
    thread->idle_since = time;
}

static void set_paused(struct thread_profile *thread, bool is_paused, uint64_t time)
{
    if (thread->is_paused) {
        thread->paused_ticks += time - thread->paused_since;
        thread->mpi_left = time;
        thread->has_left_mpi = true;
    }
    thread->is_paused = is_paused;
    thread->paused_since = time;
}

static void on_note(void *self, const struct lane *lane, const struct event *event)
{
    struct profile *profile = self;
    struct thread_profile *thread = &profile->threads[lane->location];
    switch (event->kind) {
    case EVENT_SAMPLE:
        profile->samples[event->subject]++;
        break;
    case EVENT_FLUSH:
        thread->flush_ticks += event->size > event->time ? event->size - event->time : 0;
        break;
    case EVENT_RECORDING:
        set_paused(thread, !event->detail, event->time);
        break;
    case EVENT_GAP:
        add_gap(profile, lane, event);
        break;
    case EVENT_WAITS_FOR:
        stands_add_need(&profile->stands, lane, event);
        break;
    default:
        set_idle(thread, lane_is_idle(lane), event->time);
    }
}

static void on_message(void *self, const struct message *message)
{
    struct profile *profile = self;
    const struct location *locations = profile->trace->locations.items;
    uint32_t sender = locations[message->sender].process;
    uint32_t receiver = locations[message->receiver].process;
    uint64_t *index = table_at(&profile->traffic_indexes, sender, receiver);
    if (!*index) {
        ARRAY_ADD(profile->traffic, (struct traffic){sender, receiver, 0, 0});
        *index = profile->traffic.count;
    }
    struct traffic *pair = &profile->traffic.items[*index - 1];
    struct traffic *size =
        &profile->sizes[message->bytes ? 64 - __builtin_clzll(message->bytes) : 0];
    pair->messages++;
    pair->bytes += message->bytes;
    size->messages++;
    size->bytes += message->bytes;
}

static inline void add_to_tally(struct profile *profile, const struct wait *wait, bool is_cause)
{
    uint32_t location = is_cause ? wait->cause.location : wait->waiter.location;
    uint64_t *index =
        table_at(&profile->tally_indexes, pair_of(wait->waiter.site, wait->cause.site),
                 pair_of(2 * wait->kind + is_cause, location));
    if (!*index) {
        ARRAY_ADD(profile->tallies, (struct tally){wait->kind, wait->waiter.site, wait->cause.site,
                                                   location, is_cause, .longest = *wait});
        *index = profile->tallies.count;
    }
    struct tally *tally = &profile->tallies.items[*index - 1];
    tally->count++;
    tally->ticks += wait_ticks(wait);
    if (wait_ticks(wait) > wait_ticks(&tally->longest))
        tally->longest = *wait;
}

static void on_wait(void *self, const struct wait *wait)
{
    struct profile *profile = self;
    path_add(&profile->path, wait);
    if (!is_waiting(profile->trace, wait))
        return;
    profile->threads[wait->waiter.location].waited[wait->kind] += wait_ticks(wait);
    profile->threads[wait->cause.location].caused += wait_ticks(wait);
    add_to_tally(profile, wait, false);
    add_to_tally(profile, wait, true);
}

static void on_leftover(void *self, const struct leftover *leftover)
{
    stands_add_leftover(&((struct profile *)self)->stands, leftover);
}

static void finish_thread(struct profile *profile, size_t location)
{
    struct thread_profile *thread = &profile->threads[location];
    thread->ends_idle = thread->is_idle;
    set_idle(thread, false, profile->trace->locations.items[location].last_time);
    set_paused(thread, false, profile->trace->locations.items[location].last_time);
    for (size_t i = 0; thread->takes_turns && i < profile->trace->counters.count; i++) {
        struct counter_profile *counter = &profile->counters[i];
        uint64_t ticks =
            counter->column == NONE ? 0 : thread->counters[counter->column].total.ticks;
        // A counter that is in every set misses only the moments of switching.
        counter->takes_turns |=
            ticks && ticks < thread->counted_ticks - thread->counted_ticks / 100;
    }
}

struct profile *profile_read(struct trace *trace, const struct observer *extra)
{
    struct profile *profile = allocate(1, sizeof *profile);
    *profile =
        (struct profile){.trace = trace,
                         .threads = allocate(trace->locations.count, sizeof *profile->threads),
                         .counters = allocate(trace->counters.count, sizeof *profile->counters),
                         .samples = allocate(trace->contexts.count, sizeof *profile->samples),
                         .path = path_new(trace->locations.count),
                         .stands = stands_new(trace)};
    for (size_t i = 0; i < trace->counters.count; i++)
        profile->counters[i].column = trace->counters.items[i].host ? NONE : profile->columns++;
    for (size_t i = 0; i < trace->locations.count; i++)
        profile->threads[i].last_site = NONE;
    struct observer observers[2] = {
        {profile, on_enter, on_leave, on_reading, on_note, on_message, on_wait, on_leftover}};
    if (extra)
        observers[1] = *extra;
    if (!pass_run(trace, observers, extra ? 2 : 1, &profile->totals)) {
        profile_free(profile);
        return NULL;
    }
    for (size_t i = 0; i < trace->locations.count; i++)
        finish_thread(profile, i);
    if (trace->sites.count)
        site_of(profile, (uint32_t)trace->sites.count - 1);
    return profile;
}

static struct moment start_of(void *self, uint32_t location)
{
    struct profile *profile = self;
    if (profile->threads[location].started.time)
        return profile->threads[location].started;
    return (struct moment){profile->trace->locations.items[location].first_time, 0, location, NONE};
}

uint64_t profile_walk_path(struct profile *profile, path_visitor visit, void *data)
{
    // The path ends where the last rank calls MPI_Finalize, or else at the last event.
    struct moment last = {.location = NONE}, finalize = last;
    for (uint32_t i = 0; i < profile->trace->locations.count; i++) {
        const struct location *location = &profile->trace->locations.items[i];
        const struct thread_profile *thread = &profile->threads[i];
        if (thread->finished.time > finalize.time)
            finalize = thread->finished;
        if (location->thread != NONE && location->last_time > last.time)
            last = (struct moment){location->last_time, thread->mpi_ticks + thread->setup_ticks, i,
                                   NONE};
    }
    if (last.location == NONE)
        return 0;
    return path_walk(&profile->path, finalize.time ? finalize : last, start_of, profile, visit,
                     data);
}

void profile_free(struct profile *profile)
{
    ARRAY_EACH (site, profile->sites)
        free(site->inside);
    for (size_t i = 0; i < profile->trace->locations.count; i++)
        free(profile->threads[i].counters);
    free(profile->sites.items);
    free(profile->threads);
    free(profile->counters);
    free(profile->samples);
    free(profile->tallies.items);
    free(profile->traffic.items);
    free(profile->gaps.items);
    free(profile->tally_indexes.entries);
    free(profile->traffic_indexes.entries);
    free(profile->gap_indexes.entries);
    path_free(&profile->path);
    stands_free(&profile->stands);
    free(profile);
}
