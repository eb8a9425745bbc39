// Where the tracer meets src/hwc. Unless it says otherwise, a function runs on the thread that it
// is given, while that thread's other probes are shut out.
#pragma once

#include "tracer/thread.h"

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

// Appends the values for the ENTER or LEAVE that follows. If that is an empty poll, what this
// appended may be taken back.
void counters_record(struct thread *thread, uint64_t now);

// The words that a struct polls_record needs for its counter_sums.
uint32_t counters_sum_words(const struct thread *thread);
// Adds to SUMS what was counted since counters_record. False, with SUMS untouched, if what that
// appended must stay, or sums begun earlier no longer fit, as when another set has taken its turn.
bool counters_add_poll(struct thread *thread, uint64_t now, uint64_t *sums);

// Bracket the tracer's own work, to keep it out of the counts. They may nest.
void counters_exclude(struct thread *thread, bool begin);
