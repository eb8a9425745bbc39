// Where the threads of a hung or killed job stand, and whether they wait for each other.
#pragma once

#include "analysis/pass.h"

enum need_kind { NEED_SEND, NEED_RECEIVE, NEED_COLLECTIVE };

// An operation that a call was waiting for.
struct need {
    enum need_kind kind;
    uint32_t communicator; // or NONE
    uint32_t rank, tag;    // as the program gave them; NONE for any
    uint32_t peer;         // the process that RANK names, or NONE
    uint64_t bytes;
};

// The innermost call of a location that was cut short.
struct stand {
    uint32_t site; // NONE if there is none
    uint64_t since, until;
    bool has_records; // its operations are in the trace, and so were matched if they could be
    ARRAY(struct need) needs;
};

struct stands {
    struct trace *trace;
    struct stand *of_location;
    struct table marks;
};

struct stands stands_new(struct trace *trace);
void stands_add_need(struct stands *stands, const struct lane *lane, const struct event *event);
void stands_add_cut(struct stands *stands, const struct lane *lane, const struct frame *frame,
                    uint64_t time);
void stands_add_leftover(struct stands *stands, const struct leftover *leftover);
void stands_free(struct stands *stands);

// Each location waits for the process of the next, and the last for that of the first.
struct cycle {
    ARRAY(uint32_t) locations; // empty if there is no deadlock
    uint32_t stuck_processes;  // those of the cycle, and those that wait for them
};

// CALLS_MPI says, by location, whether a thread that is not in MPI now may come back to it. END is
// the time of the trace's last event.
struct cycle find_deadlock(struct stands *stands, const bool *calls_mpi, uint64_t end);
