// The sums that a report is made from. All times are in ticks.
#pragma once

#include "analysis/pass.h"
#include "analysis/profile/path.h"
#include "analysis/profile/stands.h"

// What a counter counted, and for how long. For a gauge, the sum of value times ticks.
struct count {
    double value;
    uint64_t ticks;
};

static inline void add_count(struct count *sum, struct count count)
{
    sum->value += count.value;
    sum->ticks += count.ticks;
}

struct longest {
    uint64_t start, ticks;
    uint32_t location;
};

struct site_profile {
    uint64_t calls, failures;
    uint64_t ticks, own_ticks; // with and without the regions inside
    uint64_t before_ticks;     // outside MPI, since the previous MPI call
    struct longest longest, longest_before;
    struct count *inside, *before; // by column; NULL until there is a reading
};

struct thread_counter {
    struct count total;
    struct count since_mpi;
};

struct thread_profile {
    uint64_t mpi_ticks; // apart from starting and ending MPI, which is in SETUP_TICKS
    uint64_t setup_ticks;
    uint64_t threading_ticks; // in locks, barriers and the like
    uint64_t idle_ticks;      // between teams, or between the threads that share the location
    uint64_t paused_ticks, flush_ticks;
    uint64_t waited[WAIT_KINDS], caused;
    uint64_t probes;
    uint64_t counted_ticks, last_reading; // the time that its counters could have counted
    struct moment started,
        finished; // the end of MPI_Init and the start of MPI_Finalize; time 0 if none
    uint64_t last_leave, mpi_left, idle_since, paused_since;
    uint32_t last_site; // of the last call that ended, or NONE
    bool takes_turns, is_idle, ends_idle, is_paused, has_left_mpi;
    struct thread_counter *counters; // by column; NULL until there is a reading
};

struct counter_profile {
    uint32_t column; // NONE for the counter of a host
    uint64_t readings;
    struct count total;
    double least, most;
    bool takes_turns; // somewhere it counted for only a part of the time
};

// The waits of one kind at one site for one other site, that one location had, or caused.
struct tally {
    enum wait_kind kind;
    uint32_t waiter_site, cause_site, location;
    bool is_cause;
    uint64_t count, ticks;
    struct wait longest;
};

struct traffic {
    uint32_t sender, receiver; // processes
    uint64_t messages, bytes;
};

struct gap {
    uint32_t location;
    uint64_t time;
    const char *reason;
};

enum { SIZE_CLASSES = 65 }; // by the number of bits in the size

struct profile {
    struct trace *trace;
    struct pass_totals totals;
    ARRAY(struct site_profile) sites;
    struct thread_profile *threads;   // by location
    struct counter_profile *counters; // by counter
    uint32_t columns;
    uint64_t *samples; // by context
    ARRAY(struct tally) tallies;
    ARRAY(struct traffic) traffic;
    struct traffic sizes[SIZE_CLASSES];
    ARRAY(struct gap) gaps; // the first of each location and reason
    struct table tally_indexes, traffic_indexes, gap_indexes;
    struct path path;
    struct stands stands;
};

// Runs the pass, with one more observer if EXTRA is not NULL. Returns NULL after a message.
struct profile *profile_read(struct trace *trace, const struct observer *extra);
void profile_free(struct profile *profile);

// Visits the critical path from its end back to its start. Returns its ticks inside MPI.
uint64_t profile_walk_path(struct profile *profile, path_visitor visit, void *data);
