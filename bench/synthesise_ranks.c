// Writes the journals of an MPI job that never ran, through the tracer's own writer.
//
// The ranks split MPI_COMM_WORLD in many ways. In each round they pass a message to both
// neighbours on a ring and join an allreduce, which makes five calls. Each host's clock has an
// offset of seconds and a drift that its wall clock does not tell.
#include "archive/archive.h"
#include "common/files.h"
#include "common/hash.h"
#include "common/journal_writer.h"
#include "common/mpi_records.h"
#include "translate/translate.h"

#include <stdio.h>
#include <stdlib.h>

enum { WORLD = 1, SELF, COPY, FIRST_CHILD, DOUBLE_TYPE = 1 };
enum { REGION_SPLIT = 1, REGION_SEND, REGION_RECEIVE, REGION_ALLREDUCE };
enum { CALL_NS = 2000, START_NS = 100000 };
static const uint64_t uptime_ns = 1000000000000000, wall_ns = 1800000000000000000;

static struct {
    const char *folder;
    uint32_t ranks, hosts, communicators, rounds;
    bool is_killed;
} job;

struct rank {
    uint32_t number, host;
    uint64_t true_ns;
    struct journal journal;
    struct journal_lane lane;
};

static uint64_t now(const struct rank *rank)
{
    int64_t drift = (int64_t)rank->true_ns * (int64_t)(rank->host % 3) / 20000;
    return uptime_ns + rank->host * UINT64_C(1300000000) + rank->true_ns + (uint64_t)drift;
}

static struct clock_sample sample(const struct rank *rank)
{
    uint64_t wall_error = rank->host % 5 * UINT64_C(2000000000);
    return (struct clock_sample){now(rank), now(rank), wall_ns + wall_error + rank->true_ns};
}

static void record(struct rank *rank, uint32_t kind, const void *payload, size_t bytes)
{
    lane_append(&rank->lane, now(rank), kind, payload, WORDS_FOR(bytes));
}

static void enter(struct rank *rank, uint32_t region, uint16_t operation, const void *arguments,
                  size_t bytes)
{
    struct {
        struct call_head head;
        uint64_t arguments[CALL_ARGUMENT_WORDS_MAX];
    } call = {.head = {.region = region, .operation = operation}};
    memcpy(call.arguments, arguments, bytes);
    record(rank, RECORD_ENTER, &call, sizeof call.head + bytes);
    rank->true_ns += CALL_NS;
}

static void start(struct rank *rank)
{
    static const struct {
        const char *name;
        uint16_t role;
    } regions[] = {[REGION_SPLIT] = {"MPI_Comm_split", ROLE_OTHER_COLLECTIVE},
                   [REGION_SEND] = {"MPI_Send", ROLE_POINT_TO_POINT},
                   [REGION_RECEIVE] = {"MPI_Recv", ROLE_POINT_TO_POINT},
                   [REGION_ALLREDUCE] = {"MPI_Allreduce", ROLE_ALL_TO_ALL}};
    for (uint32_t id = REGION_SPLIT; id <= REGION_ALLREDUCE; id++) {
        struct region_record region = {id, PARADIGM_MPI, regions[id].role};
        lane_append_text(&rank->lane, now(rank), RECORD_REGION, &region, sizeof region,
                         regions[id].name);
    }
    record(rank, RECORD_MPI_CONSTANTS,
           &(struct mpi_constants){.any_source = -1, .proc_null = -2, .root = -4},
           sizeof(struct mpi_constants));
    record(rank, RECORD_MPI_TYPE, (uint64_t[]){DOUBLE_TYPE, sizeof(double)}, 2 * sizeof(uint64_t));
    record(rank, RECORD_MPI_COMM, &(struct mpi_comm_fact){WORLD, .origin = COMM_WORLD},
           sizeof(struct mpi_comm_fact));
    record(rank, RECORD_MPI_COMM, &(struct mpi_comm_fact){SELF, .origin = COMM_SELF},
           sizeof(struct mpi_comm_fact));
}

// Into blocks of neighbours, of 4 to 64 ranks, and into that many interleaved parts, by turns.
static void split(struct rank *rank, uint32_t turn)
{
    uint32_t width = 4u << turn / 2 % 5, stride = turn % 2 ? width : 1;
    uint32_t first = turn % 2 ? rank->number % width : rank->number / width * width;
    uint32_t size = (job.ranks - first + stride - 1) / stride;
    size = turn % 2 || size < width ? size : width;
    union {
        struct mpi_comm_fact fact;
        char room[sizeof(struct mpi_comm_fact) + LISTED_MEMBERS_MAX * sizeof(int32_t)];
    } comm = {.room = {0}};
    comm.fact = (struct mpi_comm_fact){FIRST_CHILD + turn,
                                       WORLD,
                                       hash_add(0, first),
                                       COMM_SUBSET,
                                       (rank->number - first) / stride,
                                       size,
                                       0};
    for (uint32_t i = 0; i < listed_members(size); i++)
        comm.fact.members[i] = (int32_t)(first + i * stride);
    enter(rank, REGION_SPLIT, OPERATION_COLLECTIVE,
          &(struct mpi_collective){WORLD, .kind = COLLECTIVE_CREATE_COMM},
          offsetof(struct mpi_collective, send_count));
    record(rank, RECORD_MPI_COMM, &comm, sizeof comm.fact + listed_members(size) * sizeof(int32_t));
    record(rank, RECORD_LEAVE, &(struct mpi_result){.new_comm = FIRST_CHILD + turn},
           sizeof(struct mpi_result));
}

static void pass_on(struct rank *rank, uint32_t distance, int32_t tag)
{
    int32_t next = (int32_t)((rank->number + distance) % job.ranks);
    int32_t previous = (int32_t)((rank->number + job.ranks - distance) % job.ranks);
    enter(rank, REGION_SEND, OPERATION_SEND,
          &(struct mpi_transfer){WORLD, next, tag, 1, DOUBLE_TYPE}, sizeof(struct mpi_transfer));
    record(rank, RECORD_LEAVE, NULL, 0);
    enter(rank, REGION_RECEIVE, OPERATION_RECEIVE,
          &(struct mpi_transfer){WORLD, previous, tag, 1, DOUBLE_TYPE},
          sizeof(struct mpi_transfer));
    record(rank, RECORD_LEAVE,
           &(struct mpi_result){.source = previous, .tag = tag, .size = sizeof(double)},
           sizeof(struct mpi_result));
}

static void play(struct rank *rank)
{
    start(rank);
    record(rank, RECORD_MPI_COMM, &(struct mpi_comm_fact){COPY, WORLD, .origin = COMM_COPY},
           sizeof(struct mpi_comm_fact));
    rank->true_ns += START_NS;
    for (uint32_t turn = 0; turn < job.communicators; turn++)
        split(rank, turn);
    for (uint32_t round = 0; round < job.rounds; round++) {
        pass_on(rank, 1, (int32_t)(round % 3));
        pass_on(rank, job.ranks - 1, 3);
        enter(rank, REGION_ALLREDUCE, OPERATION_COLLECTIVE,
              &(struct mpi_collective){WORLD, .kind = COLLECTIVE_ALLREDUCE, .send_count = 1,
                                       DOUBLE_TYPE, 1, DOUBLE_TYPE},
              sizeof(struct mpi_collective));
        record(rank, RECORD_LEAVE, NULL, 0);
    }
}

static bool synthesise(uint32_t number)
{
    struct rank rank = {number, .host = (uint32_t)((uint64_t)number * job.hosts / job.ranks)};
    struct process_identity who = {1,          rank.host,         (int32_t)number,       job.ranks,
                                   number + 1, CLOCK_KIND_SYSTEM, .program = "synthetic"};
    snprintf(who.host, sizeof who.host, "node%u", rank.host);
    if (!journal_create(&rank.journal, job.folder, &who, (struct journal_limit){0}) ||
        !lane_acquire(&rank.lane, &rank.journal, 0)) {
        say("cannot write to %s: %m", job.folder);
        return false;
    }
    rank.journal.header->first_sample = sample(&rank);
    journal_set_flag(&rank.journal, JOURNAL_HAS_CALLS);
    play(&rank);
    if (!job.is_killed) {
        journal_set_flag(&rank.journal, JOURNAL_MPI_FINALIZED);
        journal_finish(&rank.journal);
    }
    rank.journal.header->last_sample = sample(&rank);
    lane_release(&rank.lane);
    journal_close(&rank.journal);
    char problem[MESSAGE_MAX];
    if (job.is_killed ||
        translate_journal(rank.journal.path, job.folder, problem) == TRANSLATION_DONE)
        return true;
    say("cannot translate rank %u: %s", number, problem);
    return false;
}

static uint32_t number_of(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 10);
}

int main(int count, char **arguments)
{
    if (count != 7) {
        say("usage: synthesise_ranks RUN_FOLDER RANKS HOSTS COMMUNICATORS ROUNDS finished|killed");
        return EXIT_FAILURE;
    }
    archive_capture_errors();
    job.folder = arguments[1];
    job.ranks = number_of(arguments[2]);
    job.hosts = number_of(arguments[3]);
    job.communicators = number_of(arguments[4]);
    job.rounds = number_of(arguments[5]);
    job.is_killed = strcmp(arguments[6], "killed") == 0;
    make_folders(job.folder);
    for (uint32_t number = 0; number < job.ranks; number++)
        if (!synthesise(number))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
