// Point-to-point cases for two ranks.
#include "cases.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdatomic.h>

#define IGNORE MPI_STATUS_IGNORE

static void modes(void)
{
    static char buffer[4096];
    MPI_Request requests[8];
    void *detached;
    int length;
    for (int tag = 1; rank == 1 && tag <= 8; tag++)
        MPI_Irecv(in + 100 * tag, 100, MPI_INT, 0, tag, WORLD, &requests[tag - 1]);
    MPI_Barrier(WORLD);
    if (rank == 1) {
        MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
        return;
    }
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Send(out, 1, MPI_INT, 1, 1, WORLD);
    MPI_Bsend(out, 2, MPI_INT, 1, 2, WORLD);
    MPI_Ssend(out, 3, MPI_INT, 1, 3, WORLD);
    MPI_Rsend(out, 4, MPI_INT, 1, 4, WORLD);
    MPI_Isend(out, 5, MPI_INT, 1, 5, WORLD, &requests[0]);
    MPI_Ibsend(out, 6, MPI_INT, 1, 6, WORLD, &requests[1]);
    MPI_Issend(out, 7, MPI_INT, 1, 7, WORLD, &requests[2]);
    MPI_Irsend(out, 8, MPI_INT, 1, 8, WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Buffer_detach(&detached, &length);
}

static void wildcards(void)
{
    MPI_Request request;
    MPI_Message message;
    int found = 0;
    for (int tag = 11; rank == 0 && tag <= 14; tag++)
        MPI_Send(out, tag - 10, MPI_DOUBLE, 1, tag, WORLD);
    if (rank == 1) {
        MPI_Recv(in, 100, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
        MPI_Irecv(in, 100, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
        MPI_Wait(&request, IGNORE);
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, IGNORE);
        MPI_Mrecv(in, 100, MPI_DOUBLE, &message, IGNORE);
        while (!found)
            MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found, &message, IGNORE);
        MPI_Imrecv(in, 100, MPI_DOUBLE, &message, &request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Sendrecv(out, 1 + rank, MPI_INT, !rank, 20 + rank, in, 9, MPI_INT, MPI_ANY_SOURCE,
                 MPI_ANY_TAG, WORLD, IGNORE);
    MPI_Sendrecv_replace(in, 3, MPI_INT, !rank, 30, !rank, 30, WORLD, IGNORE);
}

static void nobody(void)
{
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, IGNORE);
    MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Wait(requests, IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, IGNORE);
    MPI_Mrecv(in, 1, MPI_INT, &message, IGNORE);
    MPI_Sendrecv(out, 1, MPI_INT, rank ? MPI_PROC_NULL : 1, 5, in, 1, MPI_INT,
                 rank ? 0 : MPI_PROC_NULL, 5, WORLD, IGNORE);
}

static void pass(void *buffer, int count, MPI_Datatype type, int tag, MPI_Comm comm)
{
    if (rank == 0)
        MPI_Send(buffer, count, type, 1, tag, comm);
    else
        MPI_Recv(buffer, count, type, 0, tag, comm, IGNORE);
}

static void pass_and_free(void *buffer, int count, MPI_Datatype type, int tag)
{
    MPI_Type_commit(&type);
    pass(buffer, count, type, tag, WORLD);
    MPI_Type_free(&type);
}

// Each type is freed before the next is made, and so is likely to have the same handle.
static void types(void)
{
    MPI_Datatype type, copy;
    MPI_Aint address;
    MPI_Type_vector(3, 2, 5, MPI_INT, &type);
    pass_and_free(in, 2, type, 1);
    MPI_Type_contiguous(7, MPI_CHAR, &type);
    pass_and_free(in, 1, type, 2);
    MPI_Get_address(in, &address);
    MPI_Type_create_hindexed(1, (int[]){5}, &address, MPI_INT, &type);
    pass_and_free(MPI_BOTTOM, 1, type, 3);
    MPI_Type_dup(MPI_SHORT, &copy);
    pass(in, 3, copy, 4, WORLD);
    MPI_Type_free(&copy);
    pass(in, 1, MPI_DOUBLE_INT, 5, WORLD);
    pass(in, 0, MPI_INT, 6, WORLD);
}

// The same megabyte over and over, so that it needs no memory.
static void huge(void)
{
    static char block[1 << 20];
    MPI_Datatype type;
    MPI_Type_vector(4097, sizeof block, 0, MPI_CHAR, &type);
    pass_and_free(block, 1, type, 1);
}

static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Recv_init(in, 10, MPI_INT, MPI_ANY_SOURCE, 7, WORLD, &requests[0]);
    MPI_Ssend_init(out, 2, MPI_INT, !rank, 7, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int round = 0; round < 3; round++) {
        if (round) {
            MPI_Startall(2, requests);
        } else {
            MPI_Start(&requests[0]);
            MPI_Start(&requests[1]);
        }
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Wait(&requests[0], IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

// The second start comes while the first message still waits in the buffer.
static void buffered_again(void)
{
    enum { BYTES = 1 << 20 };
    static char buffer[3 * BYTES], message[BYTES];
    MPI_Request request;
    void *detached;
    int length;
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Bsend_init(message, BYTES, MPI_CHAR, !rank, 1, WORLD, &request);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
    for (int round = 0; round < 2; round++)
        MPI_Recv(message, BYTES, MPI_CHAR, !rank, 1, WORLD, IGNORE);
    MPI_Buffer_detach(&detached, &length);
}

static void cancel_and_free(void)
{
    MPI_Request request;
    int done = 0;
    MPI_Irecv(in, 1, MPI_INT, !rank, 99, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, IGNORE);
    MPI_Irecv(in, 1, MPI_INT, !rank, 99, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Request_free(&request);
    MPI_Isend(out, 3, MPI_INT, !rank, 1, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Irecv(in, 9, MPI_INT, !rank, 1, WORLD, &request);
    while (!done)
        MPI_Request_get_status(request, &done, IGNORE);
    MPI_Wait(&request, IGNORE);
}

static int queries;

static int query(void *state, MPI_Status *status)
{
    (void)state;
    queries++;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int release(void *state)
{
    return state != NULL;
}

static int cancel(void *state, int complete)
{
    return state && complete;
}

static void generalized(void)
{
    MPI_Request requests[3];
    MPI_Grequest_start(query, release, cancel, NULL, &requests[0]);
    MPI_Irecv(in, 9, MPI_INT, !rank, 1, WORLD, &requests[1]);
    MPI_Isend(out, 1, MPI_INT, !rank, 1, WORLD, &requests[2]);
    MPI_Grequest_complete(requests[0]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Grequest_start(query, release, cancel, NULL, &requests[0]);
    MPI_Grequest_complete(requests[0]);
    MPI_Request_free(&requests[0]);
    EXPECT(queries == 1);
}

static void errors(void)
{
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    EXPECT(MPI_Send(out, 1, MPI_INT, 7, 1, WORLD));
    EXPECT(MPI_Send(out, -1, MPI_INT, !rank, 1, WORLD));
    EXPECT(MPI_Isend(out, 1, MPI_DATATYPE_NULL, !rank, 1, WORLD, &request));
    EXPECT(MPI_Recv(in, 1, MPI_INT, !rank, -5, WORLD, IGNORE));
    EXPECT(MPI_Bcast(in, 1, MPI_INT, 7, WORLD));
    EXPECT(MPI_Wait(NULL, IGNORE));
    EXPECT(MPI_Waitall(2, NULL, MPI_STATUSES_IGNORE));
    pass(in, 2, MPI_INT, 1, WORLD);
}

static void truncated(void)
{
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int tag = 1; rank == 0 && tag <= 3; tag++)
        MPI_Send(out, 4, MPI_INT, 1, tag, WORLD);
    if (rank == 0)
        return;
    EXPECT(MPI_Recv(in, 1, MPI_INT, 0, 1, WORLD, IGNORE));
    MPI_Irecv(in, 1, MPI_INT, 0, 2, WORLD, &request);
    EXPECT(MPI_Wait(&request, IGNORE));
    MPI_Irecv(in, 1, MPI_INT, 0, 3, WORLD, &request);
    EXPECT(MPI_Waitall(1, &request, MPI_STATUSES_IGNORE));
}

static jmp_buf escape;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static void jump_out(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(escape, 1);
}

static void escapes(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Errhandler_free(&handler);
    if (!setjmp(escape))
        MPI_Send(out, 1, MPI_INT, 7, 1, WORLD);
    pass(in, 2, MPI_INT, 1, WORLD);
}

static int talk_while_freed(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    pass(in, 3, MPI_INT, 8, WORLD);
    return MPI_SUCCESS;
}

static void callback(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, talk_while_freed, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void outlives_comm(void)
{
    MPI_Request requests[2];
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_name(comm, "first");
    MPI_Irecv(in, 9, MPI_INT, !rank, 1, comm, &requests[0]);
    MPI_Isend(out, 1, MPI_INT, !rank, 1, comm, &requests[1]);
    MPI_Barrier(WORLD);
    MPI_Comm_free(&comm);
    for (int round = 0; round < 2; round++) {
        MPI_Comm_dup(WORLD, &comm);
        MPI_Comm_set_name(comm, round ? "third" : "second");
        pass(in + 10, 2 + round, MPI_INT, 1, comm);
        MPI_Comm_free(&comm);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

enum { THREADS = 3, ROUNDS = 300 };
static MPI_Request handed_over[THREADS];

static void *exchange(void *argument)
{
    int id = (int)(long)argument, received[THREADS + 1];
    MPI_Wait(&handed_over[id], IGNORE);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Irecv(received, THREADS + 1, MPI_INT, MPI_ANY_SOURCE, id, WORLD, &requests[0]);
        MPI_Isend(out, id + 1, MPI_INT, !rank, id, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t ids[THREADS];
    for (int id = 0; id < THREADS; id++) {
        MPI_Irecv(&in[id], 1, MPI_INT, !rank, 100 + id, WORLD, &handed_over[id]);
        MPI_Send(out, 1, MPI_INT, !rank, 100 + id, WORLD);
    }
    for (long id = 0; id < THREADS; id++)
        pthread_create(&ids[id], NULL, exchange, (void *)id);
    for (int id = 0; id < THREADS; id++)
        pthread_join(ids[id], NULL);
}

// These hand over with a bare store, so that the clock may be read before the handle has come.
enum { HANDOVERS = 50000 };
static _Atomic MPI_Datatype newest_type;
static MPI_Message messages[HANDOVERS];
static atomic_int made;

static void *make_types(void *argument)
{
    for (int i = 0; i < HANDOVERS; i++) {
        MPI_Datatype type;
        MPI_Type_contiguous(2, MPI_INT, &type);
        MPI_Type_commit(&type);
        atomic_store_explicit(&newest_type, type, memory_order_release);
    }
    return argument;
}

static void types_between_threads(void)
{
    pthread_t maker;
    newest_type = MPI_2INT;
    pthread_create(&maker, NULL, make_types, NULL);
    for (int i = 0; i < HANDOVERS; i++)
        MPI_Sendrecv(out, 1, newest_type, 0, 0, in, 2, MPI_INT, 0, 0, MPI_COMM_SELF, IGNORE);
    pthread_join(maker, NULL);
}

static void *match_messages(void *argument)
{
    for (int i = 0; i < HANDOVERS; i++) {
        MPI_Bsend(out, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
        MPI_Mprobe(0, 0, MPI_COMM_SELF, &messages[i], IGNORE);
        atomic_store_explicit(&made, i + 1, memory_order_release);
    }
    return argument;
}

static void messages_between_threads(void)
{
    static char buffer[HANDOVERS * (MPI_BSEND_OVERHEAD + 64)];
    pthread_t matcher;
    MPI_Buffer_attach(buffer, sizeof buffer);
    pthread_create(&matcher, NULL, match_messages, NULL);
    for (int i = 0; i < HANDOVERS; i++) {
        while (made <= i)
            sched_yield();
        MPI_Mrecv(in, 1, MPI_INT, &messages[i], IGNORE);
    }
    pthread_join(matcher, NULL);
}

static void many(void)
{
    enum { COUNT = 10000 };
    static MPI_Request requests[2 * COUNT];
    static int received[COUNT];
    for (int i = 0; i < COUNT; i++) {
        MPI_Recv_init(&received[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[2 * i]);
        MPI_Send_init(out, 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[2 * i + 1]);
    }
    MPI_Startall(2 * COUNT, requests);
    MPI_Waitall(2 * COUNT, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2 * COUNT; i++)
        MPI_Request_free(&requests[i]);
}

static void large_counts(void)
{
#if MPI_VERSION >= 4
    if (rank == 0)
        MPI_Send_c(out, 5, MPI_INT, 1, 1, WORLD);
    else
        MPI_Recv_c(in, 9, MPI_INT, 0, 1, WORLD, IGNORE);
    MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, (MPI_Count[]){1, 2}, (MPI_Aint[]){0, 1}, MPI_INT,
                     WORLD);
#endif
}

static void partitioned(void)
{
#ifdef HAS_MPI_4
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(out, 4, 3, MPI_INT, 1, 2, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 2, 6, MPI_INT, 0, 2, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0)
        MPI_Pready_range(0, 3, request);
    MPI_Wait(&request, IGNORE);
    MPI_Request_free(&request);
#endif
}

static void immediate_exchange(void)
{
#ifdef HAS_MPI_4
    MPI_Request request;
    MPI_Isendrecv(out, 2, MPI_INT, !rank, 3, in, 2, MPI_INT, !rank, 3, WORLD, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Isendrecv_replace(in, 2, MPI_INT, !rank, 4, !rank, 4, WORLD, &request);
    MPI_Wait(&request, IGNORE);
#endif
}

int main(int count, char **arguments)
{
    const struct test_case cases[] = {CASE(modes),
                                      CASE(wildcards),
                                      CASE(nobody),
                                      CASE(types),
                                      CASE(huge),
                                      CASE(persistent),
                                      CASE(cancel_and_free),
                                      CASE(generalized),
                                      CASE(errors),
                                      CASE(truncated),
                                      CASE(escapes),
                                      CASE(callback),
                                      CASE(threads),
                                      CASE(types_between_threads),
                                      CASE(messages_between_threads),
                                      CASE(many),
                                      CASE(large_counts),
                                      CASE(partitioned),
                                      CASE(immediate_exchange),
                                      CASE(outlives_comm),
                                      CASE(buffered_again),
                                      {0}};
    return run_case(cases, count, arguments);
}
