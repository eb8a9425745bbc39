// Folds a long run of empty polls into a few records, which keep the number of calls from each
// place and the time inside them.
//
// Every poll writes its ENTER, so that a kill finds it. If the poll turns out empty, the ENTER is
// taken back and a record at the end of the lane is updated in its place.
#pragma once

#include "common/journal_writer.h"

enum { POLLS_KEPT_WHOLE = 32, POLL_PLACES_MAX = 8 };

struct thread;

struct poll_run {
    uint64_t end;     // the lane's position after the latest empty poll
    uint64_t started; // when the open records were begun
    uint32_t length;
    uint32_t open;
    struct polls_record *records[POLL_PLACES_MAX];
};

struct poll {
    struct call_head head;
    struct lane_stretch enter;
    uint64_t entered;
};

// Leaves a poll that found nothing. One that is a BYSTANDER, such as a read of the clock, starts
// no run but breaks none.
void poll_leave_empty(struct thread *thread, const struct poll *poll, bool bystander);
