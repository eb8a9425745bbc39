// Collectives. Where every block has the same size, translation works out the bytes. Where sizes
// differ by peer, they are summed here once the call has shown its arguments to be valid.
#include "tracer/mpi/call.h"

#include <stddef.h>

enum { WORDS_WITHOUT_SIZES = offsetof(struct mpi_collective, send_count) / sizeof(uint64_t) };
enum { WORDS_WITH_ONE_SIZE = offsetof(struct mpi_collective, receive_count) / sizeof(uint64_t) };

ALWAYS_INLINE struct mpi_collective collective(enum mpi_collective_kind kind, MPI_Comm comm,
                                               int root, const void *buffer)
{
    struct mpi_collective arguments = {.comm = (word)comm};
    payload_set_pair(&arguments.root, (uint32_t)root,
                     kind | (uint32_t)(buffer == MPI_IN_PLACE) << 16);
    return arguments;
}

ALWAYS_INLINE void before_unsized(struct call *call, struct mpi_collective arguments)
{
    call_enter(call, OPERATION_COLLECTIVE, &arguments, WORDS_WITHOUT_SIZES);
}

ALWAYS_INLINE void before_one_size(struct call *call, struct mpi_collective arguments,
                                   MPI_Count count, MPI_Datatype type)
{
    arguments.send_count = count;
    arguments.send_type = (word)type;
    call_enter(call, OPERATION_COLLECTIVE, &arguments, WORDS_WITH_ONE_SIZE);
}

ALWAYS_INLINE void before_two_sizes(struct call *call, struct mpi_collective arguments,
                                    MPI_Count send_count, MPI_Datatype send_type,
                                    MPI_Count receive_count, MPI_Datatype receive_type)
{
    arguments.send_count = send_count;
    arguments.send_type = (word)send_type;
    arguments.receive_count = receive_count;
    arguments.receive_type = (word)receive_type;
    call_enter(call, OPERATION_COLLECTIVE, &arguments, WORDS_OF(arguments));
}

// The blocks that a process sends, or receives, by peer.
struct blocks {
    MPI_Count count; // of each, unless there are counts
    const void *counts;
    size_t count_bytes;
    MPI_Datatype type; // of each, unless there are types
    const MPI_Datatype *types;
};
#define EQUAL(each, of) (&(struct blocks){.count = (each), .type = (of)})
#define COUNTS(list, of)                                                                           \
    (&(struct blocks){.counts = (list), .count_bytes = sizeof *(list), .type = (of)})
#define TYPES(list, of)                                                                            \
    (&(struct blocks){.counts = (list), .count_bytes = sizeof *(list), .types = (of)})

static uint64_t count_at(const struct blocks *blocks, int peer)
{
    if (!blocks->counts)
        return (uint64_t)blocks->count;
    return (uint64_t)(blocks->count_bytes == sizeof(int)
                          ? ((const int *)blocks->counts)[peer]
                          : ((const MPI_Count *)blocks->counts)[peer]);
}

// With a count of 0, the type need not be a valid one.
static uint64_t bytes_of(uint64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count)
        REAL(MPI_Type_size_x)(type, &size);
    return count * (uint64_t)size;
}

static uint64_t block_bytes(const struct blocks *blocks, int peer)
{
    return bytes_of(count_at(blocks, peer), blocks->types ? blocks->types[peer] : blocks->type);
}

// Of the first PEERS blocks, but for the one at SKIPPED.
static uint64_t total_bytes(const struct blocks *blocks, int peers, int skipped)
{
    uint64_t total = 0;
    for (int peer = 0; peer < peers; peer++)
        if (peer != skipped)
            total += blocks->types ? block_bytes(blocks, peer) : count_at(blocks, peer);
    return blocks->types ? total : bytes_of(total, blocks->type);
}

struct company {
    int rank, peers;
    int inter;
    int skipped; // the process's own rank if its block stays in place, else -1
};

static struct company company_of(MPI_Comm comm, const void *buffer)
{
    struct company company = {0};
    REAL(MPI_Comm_rank)(comm, &company.rank);
    REAL(MPI_Comm_test_inter)(comm, &company.inter);
    (company.inter ? REAL(MPI_Comm_remote_size) : REAL(MPI_Comm_size))(comm, &company.peers);
    company.skipped = buffer == MPI_IN_PLACE ? company.rank : -1;
    return company;
}

static void leave_with_bytes(struct call *call, uint64_t sent, uint64_t received)
{
    struct mpi_result result = {.sent = sent, .received = received};
    call_leave(call, result, WORDS_OF(result));
}

static void after_rooted(struct call *call, bool gathers, MPI_Comm comm, int root,
                         const void *buffer, const struct blocks *own, const struct blocks *roots)
{
    struct company company = company_of(comm, buffer);
    bool is_root = company.inter ? root == MPI_ROOT : root == company.rank;
    bool has_block = company.inter ? root >= 0 : buffer != MPI_IN_PLACE;
    uint64_t all = is_root ? total_bytes(roots, company.peers, company.skipped) : 0;
    uint64_t one = has_block ? block_bytes(own, 0) : 0;
    leave_with_bytes(call, gathers ? one : all, gathers ? all : one);
}

static void after_exchange(struct call *call, bool gathers, MPI_Comm comm, const void *buffer,
                           const struct blocks *sent, const struct blocks *received)
{
    struct company company = company_of(comm, buffer);
    uint64_t in = total_bytes(received, company.peers, company.skipped), out = in;
    if (buffer != MPI_IN_PLACE)
        out = total_bytes(sent, company.peers, -1);
    else if (gathers)
        out = block_bytes(received, company.rank) * (uint64_t)(company.peers - 1);
    leave_with_bytes(call, out, in);
}

static void after_reduce_scatter(struct call *call, MPI_Comm comm, const void *buffer,
                                 const struct blocks *blocks)
{
    struct company company = company_of(comm, buffer);
    int local_size = 0;
    REAL(MPI_Comm_size)(comm, &local_size);
    uint64_t senders = (uint64_t)company.peers - (buffer == MPI_IN_PLACE);
    leave_with_bytes(call, total_bytes(blocks, local_size, company.skipped),
                     senders * block_bytes(blocks, company.rank));
}

// A grid that does not wrap has blocks for neighbours that are not there.
static void after_grid_exchange(struct call *call, MPI_Comm comm, const struct blocks *sent,
                                const struct blocks *received)
{
    uint64_t out = 0, in = 0;
    int dimensions = 0;
    REAL(MPI_Cartdim_get)(comm, &dimensions);
    for (int dimension = 0; dimension < dimensions; dimension++) {
        int neighbours[2] = {MPI_PROC_NULL, MPI_PROC_NULL};
        REAL(MPI_Cart_shift)(comm, dimension, 1, &neighbours[0], &neighbours[1]);
        for (int side = 0; side < 2; side++) {
            if (neighbours[side] != MPI_PROC_NULL) {
                out += block_bytes(sent, 2 * dimension + side);
                in += block_bytes(received, 2 * dimension + side);
            }
        }
    }
    leave_with_bytes(call, out, in);
}

static void after_neighbours(struct call *call, MPI_Comm comm, const struct blocks *sent,
                             const struct blocks *received)
{
    int topology = MPI_UNDEFINED, sources = 0, destinations = 0, unused;
    REAL(MPI_Topo_test)(comm, &topology);
    if (topology == MPI_CART) {
        after_grid_exchange(call, comm, sent, received);
        return;
    }
    if (topology == MPI_DIST_GRAPH) {
        REAL(MPI_Dist_graph_neighbors_count)(comm, &sources, &destinations, &unused);
    } else if (topology == MPI_GRAPH) {
        REAL(MPI_Graph_neighbors_count)(comm, company_of(comm, NULL).rank, &sources);
        destinations = sources;
    }
    leave_with_bytes(call, total_bytes(sent, destinations, -1), total_bytes(received, sources, -1));
}

#include "tracer/mpi/collective.inc"
