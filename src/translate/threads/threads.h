// Threads, locks, teams, samples and the user's regions, from the journal's records to OTF2.
#pragma once

#include "translate/translator.h"

// RECORD_ATTACH, RECORD_DETACH, or a record from RECORD_FIRST_THREAD on. LOCATION is NULL for a
// fact in the shared lane.
void threads_take(struct translator *translator, struct location *location,
                  const struct record *record);
// The location's record ends or breaks off here, and its open calls have been closed.
void threads_break_off(struct location *location, uint64_t time);
// otf2-print warns of definitions that are not in the order of their references, and ours of these
// two kinds are numbered among those of MPI and of the counters. Whoever writes one calls this
// first.
void threads_define_comms_before(struct translator *translator, OTF2_CommRef next);
void threads_define_metrics_before(struct translator *translator, OTF2_MetricRef next);
// After the locations are defined: writes any definitions that refer to them, and frees all.
void threads_finish(struct translator *translator);
