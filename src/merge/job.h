// What the merge knows of one run, and the steps that fill it in.
#pragma once

#include "common/identity.h"
#include "common/message.h"
#include "merge/packet.h"
#include "merge/run_folder.h"

#include <limits.h>

#define NO_PROCESS UINT32_MAX
// A group of that many still fits in the largest definition that OTF2 can store.
enum { PROCESSES_MAX = 1 << 21 };

struct process {
    char *name;    // of its folder in the run; NULL if it left nothing
    char *problem; // why it is not in the trace although it left something, or NULL
    bool is_known; // whether `who` could be read
    bool is_present;
    struct process_identity who;
    uint64_t started_ns;
    uint64_t first_tick, last_tick;
    struct clock_sample first_sample, last_sample;
    enum process_end end;
    bool is_partial;

    uint32_t world, clock;
    uint32_t locations;
    struct packet mappings; // one array of uint32_t for each OTF2_MappingType
    struct packet routes;   // an array of struct route, then its neighbourhood regions
};
typedef ARRAY(struct process) process_list;

struct world {
    uint32_t first_process, size;
};

// Which of the job's communicators one of a process's own is, and where it stands in that.
struct route {
    uint32_t communicator; // NO_PROCESS for one that does not leave the process
    uint32_t side, rank;
};

// An MPI communicator. Only an intercommunicator has a second side.
struct communicator {
    struct definition *definition;
    uint32_t world;
    uint32_t original; // the communicator that it is a copy of, or NO_PROCESS
    uint32_t size[2];
    uint32_t *members[2]; // process numbers, or NO_PROCESS
};

struct clock_offset {
    uint64_t tick;
    int64_t offset;
};

// The clock that the processes of one host share. The first is the trace's own.
struct host_clock {
    uint64_t first_tick, last_tick;
    uint64_t ticks_per_second;
    uint64_t wall_ns; // at its first tick
    ARRAY(struct clock_offset) offsets;
};

struct timeline {
    uint64_t ticks_per_second, first_tick, length, wall_ns;
    size_t unproven_clocks; // those that only their wall clock places
    double uncertainty_ns;  // among the others
    double disorder_ns;     // the most by which a message still arrives before it was sent
};

struct job {
    const char *run; // absolute
    char staging[PATH_MAX];
    struct stamp stamp;
    bool has_ranks;
    bool was_split;         // an earlier job has just left for a run of its own
    process_list processes; // by number: the worlds' ranks, then stand-ins for unknown members
    process_list strays;    // too damaged to have a number
    ARRAY(struct world) worlds;
    ARRAY(struct communicator) communicators;
    ARRAY(struct host_clock) clocks;
    struct timeline timeline;
    struct catalogue *catalogue;
    struct finding *diagnostics;
    char problem[MESSAGE_MAX];
};

// Keeps the first cause of failure, and returns false.
bool job_fail(struct job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
void job_free(struct job *job);
void processes_free(process_list *processes);

// Brings the processes of the folder SOURCE into RUN, translating their journals. The two may be
// the same. Returns those that it could not bring.
process_list recover_processes(const char *source, const char *run);

// Adds the run's translated processes to FOUND, and checks their files.
void roster_inspect(struct job *job, process_list *found);
// If FOUND holds an earlier job that had the same identity, moves that to a run of its own and
// returns that run's path, to be freed.
char *roster_set_aside_earlier_job(struct job *job, const process_list *found);
// Takes over FOUND, and numbers its processes.
bool roster_number(struct job *job, process_list *found);

void unify_definitions(struct job *job);
bool fit_clocks(struct job *job);
// Writes the archive into the staging folder.
bool write_archive(struct job *job);

bool staging_create(struct job *job);
// Puts the new archive in the old one's place.
bool staging_publish(struct job *job);
void staging_remove_all(const char *run);
