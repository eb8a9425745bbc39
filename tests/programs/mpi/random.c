// Runs the valid communication program that a seed stands for, and prints its own tally of
// messages and bytes. Every rank draws the same plan, and carries out its part.
//
//     random SEED ROUNDS
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGES_MAX = 12, COMMS_MAX = 4, ROOM = 1 << 17, TYPES = 4 };

static uint64_t state;
static int rank, size;
static long long messages, bytes;
static char out[ROOM], in[MESSAGES_MAX][ROOM];

static int draw(int choices)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int)((state >> 33) % (unsigned)choices);
}

struct message {
    int from, to, tag, count, type, send_way, receive_way;
};

struct batch {
    MPI_Comm comm;
    MPI_Datatype types[TYPES];
    MPI_Request requests[2 * MESSAGES_MAX], persistent[2 * MESSAGES_MAX];
    int open, persistents;
};

static void start_last(struct batch *batch)
{
    MPI_Start(&batch->requests[batch->open - 1]);
    batch->persistent[batch->persistents++] = batch->requests[batch->open - 1];
}

static void post_receive(struct batch *batch, const struct message *m, char *buffer)
{
    int source = m->receive_way % 2 ? MPI_ANY_SOURCE : m->from;
    (m->receive_way < 2 ? MPI_Irecv : MPI_Recv_init)(buffer, m->count + 1, batch->types[m->type],
                                                     source, m->tag, batch->comm,
                                                     &batch->requests[batch->open++]);
    if (m->receive_way >= 2)
        start_last(batch);
}

static void send_it(struct batch *batch, const struct message *m)
{
    int type_size;
    MPI_Type_size(batch->types[m->type], &type_size);
    messages++;
    bytes += (long long)m->count * type_size;
    if (m->send_way == 0 && m->receive_way < 4) {
        MPI_Send(out, m->count, batch->types[m->type], m->to, m->tag, batch->comm);
        return;
    }
    (m->send_way < 2    ? MPI_Isend
     : m->send_way == 2 ? MPI_Issend
                        : MPI_Send_init)(out, m->count, batch->types[m->type], m->to, m->tag,
                                         batch->comm, &batch->requests[batch->open++]);
    if (m->send_way == 3)
        start_last(batch);
}

static void receive_late(struct batch *batch, const struct message *m, char *buffer)
{
    MPI_Message handle;
    if (m->receive_way == 4) {
        MPI_Recv(buffer, m->count, batch->types[m->type], MPI_ANY_SOURCE, m->tag, batch->comm,
                 MPI_STATUS_IGNORE);
        return;
    }
    MPI_Mprobe(m->from, m->tag, batch->comm, &handle, MPI_STATUS_IGNORE);
    MPI_Imrecv(buffer, m->count, batch->types[m->type], &handle, &batch->requests[batch->open++]);
}

static void complete(struct batch *batch, int way)
{
    int count = batch->open, flag = 0, index = 0, done = 0, indices[2 * MESSAGES_MAX];
    MPI_Request *requests = batch->requests;
    MPI_Status statuses[2 * MESSAGES_MAX];
    if (way == 0)
        MPI_Waitall(count, requests, statuses);
    while (way == 1 && !flag)
        MPI_Testall(count, requests, &flag, MPI_STATUSES_IGNORE);
    while (way == 2 && index != MPI_UNDEFINED)
        MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
    while (way == 3 && !(flag && index == MPI_UNDEFINED))
        MPI_Testany(count, requests, &index, &flag, statuses);
    while (way == 4 && done != MPI_UNDEFINED)
        MPI_Waitsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
    while (way == 5 && done != MPI_UNDEFINED)
        MPI_Testsome(count, requests, &done, indices, statuses);
    for (; way == 6 && count; count--)
        MPI_Wait(&requests[count - 1], MPI_STATUS_IGNORE);
    for (; way == 7 && count; count -= flag)
        MPI_Test(&requests[count - 1], &flag, MPI_STATUS_IGNORE);
    for (int i = 0; i < batch->persistents; i++)
        MPI_Request_free(&batch->persistent[i]);
}

static void exchange(MPI_Comm comm)
{
    struct batch batch = {.comm = comm, .types = {MPI_CHAR, MPI_DOUBLE}};
    struct message plan[MESSAGES_MAX];
    int own, members, count = 1 + draw(MESSAGES_MAX);
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &members);
    for (int i = 2; i < TYPES; i++) {
        MPI_Type_vector(1 + draw(3), 1, 2, draw(2) ? MPI_INT : MPI_SHORT, &batch.types[i]);
        MPI_Type_commit(&batch.types[i]);
    }
    for (struct message *m = plan; m < plan + count; m++) {
        m->from = draw(members), m->to = draw(members), m->tag = (int)(m - plan);
        m->count = draw(4) ? draw(10) : draw(5000), m->type = draw(TYPES);
        m->send_way = draw(4), m->receive_way = draw(6);
    }
    for (int i = 0; i < count; i++)
        if (plan[i].to == own && plan[i].receive_way < 4)
            post_receive(&batch, &plan[i], in[i]);
    for (int i = 0; i < count; i++)
        if (plan[i].from == own)
            send_it(&batch, &plan[i]);
    for (int i = 0; i < count; i++)
        if (plan[i].to == own && plan[i].receive_way >= 4)
            receive_late(&batch, &plan[i], in[i]);
    for (int i = 2; i < TYPES; i++)
        MPI_Type_free(&batch.types[i]);
    complete(&batch, draw(8));
    // No wildcard may take a message of the next batch.
    if (draw(2))
        MPI_Barrier(comm);
    else
        MPI_Allreduce(MPI_IN_PLACE, in, 1 + draw(4), MPI_INT, MPI_MAX, comm);
}

int main(int count, char **arguments)
{
    MPI_Comm comms[COMMS_MAX];
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    state = strtoull(arguments[1], NULL, 10);
    for (int i = 0; i < COMMS_MAX; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (long round = strtol(arguments[2], NULL, 10); round > 0; round--) {
        MPI_Comm *comm = &comms[draw(COMMS_MAX)];
        if (draw(4) == 0) {
            int colours = 1 + draw(2), order = draw(2) ? 1 : -1;
            MPI_Comm_free(comm);
            MPI_Comm_split(MPI_COMM_WORLD, rank % colours, order * rank, comm);
        }
        exchange(*comm);
    }
    long long own[] = {messages, bytes}, all[2];
    MPI_Reduce(own, all, 2, MPI_LONG_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%lld %lld\n", all[0], all[1]);
    MPI_Finalize();
    return 0;
}
