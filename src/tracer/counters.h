// Where the tracer meets src/hwc. Unless it says otherwise, a function runs on the thread that it
// is given, while that thread's other probes are shut out.
#pragma once

#include "tracer/counter_journal.h"
#include "tracer/thread.h"

struct thread_counters {
    // Before this tick, and while the watch shows this mark, the journal's latest counts hold.
    uint64_t journal_holds_until;
    uint64_t mark;
    const volatile struct perf_event_mmap_page *watch;

    struct hwc_counters *hwc;
    struct shape_cache shape;
    uint64_t read_at;
    uint64_t values_hold_until; // as above, for the values in memory; 0 if they never do
    uint64_t turn_ends;
    uint64_t kept_at; // the time of the latest probe whose counts must not be taken back
    unsigned request;
    unsigned exclusions;
    bool may_skip; // in the current set
    union hwc_value before[];
};

void counters_start_process(void);
// In MPI_Init, once the rank is known.
void counters_start_rank(struct thread *thread);
// Other threads may still be running.
void counters_end_process(void);
// In the child of a fork, which may start anew. Every struct thread is already wiped.
void counters_reset_in_child(void);

// Sets thread->counters if there are any, and records their first values.
void counters_start_thread(struct thread *thread);
void counters_end_thread(struct thread *thread);

uint64_t counters_read_and_record(struct thread *thread, uint64_t now);

ALWAYS_INLINE bool counters_are_known(const struct thread_counters *counters, uint64_t now,
                                      uint64_t until)
{
    return now < until && hwc_watch_mark(counters->watch) == counters->mark;
}

// Appends the values for the ENTER or LEAVE that follows, unless translation can tell them from
// the latest. Returns the time that this event must have. If it is an empty poll, what this
// appended may be taken back.
ALWAYS_INLINE uint64_t counters_record(struct thread *thread, uint64_t now)
{
    const struct thread_counters *counters = thread->counters;
    if (likely(!counters) ||
        likely(counters_are_known(counters, now, counters->journal_holds_until)))
        return now;
    return counters_read_and_record(thread, now);
}

// Whoever takes back what counters_record appended must say so.
ALWAYS_INLINE void counters_taken_back(struct thread *thread)
{
    if (thread->counters)
        thread->counters->journal_holds_until = 0;
}

// The words that a struct polls_record needs for its counter_sums.
uint32_t counters_sum_words(const struct thread *thread);
// Adds to SUMS what was counted since the poll was ENTERED, whose counts are then taken back.
// False, with SUMS untouched, if those must stay, as when another set has taken its turn.
bool counters_add_poll(struct thread *thread, uint64_t entered, uint64_t now, uint64_t *sums);

// Bracket the tracer's own work, to keep it out of the counts. They may nest.
void counters_exclude(struct thread *thread, bool begin);

// Sends SIGNAL to the calling thread after every RANKTRACE_SAMPLE_PERIOD counts of
// RANKTRACE_SAMPLE_COUNTER in user mode, until hwc_alarm_stop. Returns NULL if that is unset, or
// after a diagnostic. The child of a fork must forget the result.
struct hwc_alarm *counters_start_alarm(int signal);
