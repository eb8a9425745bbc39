// Times loops of MPI calls on one rank, and prints "NAME NANOSECONDS_PER_CALL" for each.
//
//     calls CALLS THREADS NAME...
#include "timing.h"

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OUTSTANDING = 10000, THREADS_MAX = 8 };

struct worker {
    const struct loop *loop;
    long calls;
    double nanoseconds;
    MPI_Comm comm;
    MPI_Win window;
    MPI_File file;
    MPI_Request requests[2 * OUTSTANDING];
    int in[OUTSTANDING], out;
};

struct loop {
    const char *name;
    void (*run)(struct worker *worker, long rounds);
    int calls_a_round;
    int share; // of the calls, for loops that are slow even untraced
};

static void clock_reads(struct worker *w, long rounds)
{
    (void)w;
    while (rounds-- > 0)
        read_clock_twice();
}

static void barrier(struct worker *w, long rounds)
{
    while (rounds-- > 0)
        MPI_Barrier(w->comm);
}

static void allreduce(struct worker *w, long rounds)
{
    while (rounds-- > 0)
        MPI_Allreduce(&w->out, w->in, 1, MPI_INT, MPI_SUM, w->comm);
}

static void send_recv(struct worker *w, long rounds)
{
    while (rounds-- > 0) {
        MPI_Send(&w->out, 1, MPI_INT, 0, 1, w->comm);
        MPI_Recv(w->in, 1, MPI_INT, 0, 1, w->comm, MPI_STATUS_IGNORE);
    }
}

static void nonblocking(struct worker *w, long rounds)
{
    while (rounds-- > 0) {
        MPI_Irecv(w->in, 1, MPI_INT, 0, 1, w->comm, &w->requests[0]);
        MPI_Isend(&w->out, 1, MPI_INT, 0, 1, w->comm, &w->requests[1]);
        MPI_Waitall(2, w->requests, MPI_STATUSES_IGNORE);
    }
}

// No two calls have the same arguments, so no record can share an earlier one's.
static void varied(struct worker *w, long rounds)
{
    while (rounds-- > 0) {
        MPI_Send(&w->out, 1, MPI_INT, 0, (int)(rounds % 30000), w->comm);
        MPI_Recv(w->in, 1, MPI_INT, 0, (int)(rounds % 30000), w->comm, MPI_STATUS_IGNORE);
    }
}

static void outstanding(struct worker *w, long rounds)
{
    while (rounds-- > 0) {
        for (int i = 0; i < OUTSTANDING; i++)
            MPI_Irecv(&w->in[i], 1, MPI_INT, 0, 1, w->comm, &w->requests[i]);
        for (int i = 0; i < OUTSTANDING; i++)
            MPI_Isend(&w->out, 1, MPI_INT, 0, 1, w->comm, &w->requests[OUTSTANDING + i]);
        MPI_Waitall(2 * OUTSTANDING, w->requests, MPI_STATUSES_IGNORE);
    }
}

static void waitany(struct worker *w, long rounds)
{
    int index;
    while (rounds-- > 0) {
        for (int i = 0; i < OUTSTANDING; i++)
            MPI_Irecv(&w->in[i], 1, MPI_INT, 0, 1, w->comm, &w->requests[i]);
        for (int i = 0; i < OUTSTANDING; i++) {
            MPI_Send(&w->out, 1, MPI_INT, 0, 1, w->comm);
            MPI_Waitany(OUTSTANDING, w->requests, &index, MPI_STATUS_IGNORE);
        }
    }
}

static void persistent(struct worker *w, long rounds)
{
    MPI_Recv_init(w->in, 1, MPI_INT, 0, 1, w->comm, &w->requests[0]);
    MPI_Send_init(&w->out, 1, MPI_INT, 0, 1, w->comm, &w->requests[1]);
    while (rounds-- > 0) {
        MPI_Startall(2, w->requests);
        MPI_Waitall(2, w->requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&w->requests[0]);
    MPI_Request_free(&w->requests[1]);
}

static void matched(struct worker *w, long rounds)
{
    MPI_Message message;
    while (rounds-- > 0) {
        MPI_Send(&w->out, 1, MPI_INT, 0, 1, w->comm);
        MPI_Mprobe(0, 1, w->comm, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(w->in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    }
}

static void polls(struct worker *w, long rounds)
{
    int found;
    while (rounds-- > 0)
        MPI_Iprobe(0, 1, w->comm, &found, MPI_STATUS_IGNORE);
}

static void iallreduce(struct worker *w, long rounds)
{
    while (rounds-- > 0) {
        MPI_Iallreduce(&w->out, w->in, 1, MPI_INT, MPI_SUM, w->comm, w->requests);
        MPI_Wait(w->requests, MPI_STATUS_IGNORE);
    }
}

static void alltoallv(struct worker *w, long rounds)
{
    const int one = 1, start = 0;
    while (rounds-- > 0)
        MPI_Alltoallv(&w->out, &one, &start, MPI_INT, w->in, &one, &start, MPI_INT, w->comm);
}

static void one_sided(struct worker *w, long rounds)
{
    MPI_Win_lock_all(0, w->window);
    while (rounds-- > 0) {
        MPI_Put(&w->out, 1, MPI_INT, 0, 0, 1, MPI_INT, w->window);
        MPI_Win_flush(0, w->window);
    }
    MPI_Win_unlock_all(w->window);
}

static void file_reads(struct worker *w, long rounds)
{
    while (rounds-- > 0)
        MPI_File_read_at(w->file, 0, w->in, 0, MPI_INT, MPI_STATUS_IGNORE);
}

static void datatypes(struct worker *w, long rounds)
{
    MPI_Datatype type;
    (void)w;
    while (rounds-- > 0) {
        MPI_Type_contiguous(4, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Type_free(&type);
    }
}

static void queries(struct worker *w, long rounds)
{
    while (rounds-- > 0)
        MPI_Comm_rank(w->comm, w->in);
}

static const struct loop loops[] = {
    {"floor", clock_reads, 1, 1},
    {"Barrier", barrier, 1, 1},
    {"Allreduce", allreduce, 1, 1},
    {"Send/Recv", send_recv, 2, 1},
    {"Irecv/Isend/Waitall", nonblocking, 3, 1},
    {"Send/Recv,varied", varied, 2, 1},
    {"10000-outstanding", outstanding, 2 * OUTSTANDING + 1, 1},
    {"10000-Waitany", waitany, 3 * OUTSTANDING, 10},
    {"Startall/Waitall", persistent, 2, 1},
    {"Send/Mprobe/Mrecv", matched, 3, 1},
    {"Iprobe", polls, 1, 1},
    {"Iallreduce/Wait", iallreduce, 2, 1},
    {"Alltoallv", alltoallv, 1, 1},
    {"Put/Flush", one_sided, 2, 1},
    {"File_read_at", file_reads, 1, 1},
    {"Type_commit", datatypes, 3, 1},
    {"Comm_rank", queries, 1, 1},
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    const struct loop *loop = worker->loop;
    long rounds = 1 + worker->calls / loop->share / BLOCKS / loop->calls_a_round;
    for (int block = 0; block < BLOCKS; block++) {
        double start = nanoseconds();
        loop->run(worker, rounds);
        double each = (nanoseconds() - start) / (double)(rounds * loop->calls_a_round);
        if (!block || each < worker->nanoseconds)
            worker->nanoseconds = each;
    }
    return NULL;
}

static void time_loop(const struct loop *loop, long calls, int threads)
{
    static struct worker workers[THREADS_MAX];
    pthread_t ids[THREADS_MAX];
    int *memory;
    for (struct worker *w = workers; w < workers + threads; w++) {
        *w = (struct worker){.loop = loop, .calls = calls, .comm = MPI_COMM_WORLD};
        if (threads > 1)
            MPI_Comm_dup(MPI_COMM_WORLD, &w->comm);
        if (loop->run == one_sided)
            MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, w->comm, &memory, &w->window);
        if (loop->run == file_reads)
            MPI_File_open(w->comm, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                          &w->file);
    }
    for (int i = 1; i < threads; i++)
        pthread_create(&ids[i], NULL, work, &workers[i]);
    work(workers);
    double sum = 0;
    for (int i = 0; i < threads; i++) {
        if (i)
            pthread_join(ids[i], NULL);
        sum += workers[i].nanoseconds;
        if (loop->run == one_sided)
            MPI_Win_free(&workers[i].window);
        if (loop->run == file_reads)
            MPI_File_close(&workers[i].file);
    }
    printf("%s %.2f\n", loop->name, sum / threads);
}

int main(int count, char **arguments)
{
    int threads = count > 2 ? (int)strtol(arguments[2], NULL, 10) : 0, provided;
    if (threads < 1 || threads > THREADS_MAX)
        return EXIT_FAILURE;
    if (threads > 1)
        MPI_Init_thread(&count, &arguments, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(&count, &arguments);
    for (int i = 3; i < count; i++)
        for (size_t j = 0; j < sizeof loops / sizeof *loops; j++)
            if (strcmp(arguments[i], loops[j].name) == 0 || strcmp(arguments[i], "all") == 0)
                time_loop(&loops[j], strtol(arguments[1], NULL, 10), threads);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
