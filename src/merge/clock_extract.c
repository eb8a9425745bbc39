// Reads one process's events, and keeps the moments at which it dealt with other hosts.
#include "archive/archive.h"
#include "common/files.h"
#include "common/layout.h"
#include "merge/clock_map.h"
#include "merge/moments.h"
#include "merge/team.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

struct request {
    uint64_t id;
    uint64_t posted;    // a receive's place in the order of posting
    struct moment send; // held back until it is known not to have been cancelled
    bool is_send;
    UT_hash_handle hh;
};

struct extraction {
    struct clock_map map;
    uint32_t process;
    const struct route *routes;
    const uint32_t *neighbourhood_regions;
    size_t route_count, neighbourhood_count;
    struct moment_writer writer;

    // MPI matches receives in the order of posting. Between threads that order is unknown, but it
    // still holds that k receives cannot have ended before k sends have begun.
    bool orders_by_end;
    bool has_receiving_threads;
    uint64_t receiving_location, posted;
    struct request *requests;

    uint16_t stretch;
    uint32_t region;
    uint64_t collective_began;
};

// Every callback starts with these.
#define EVENT                                                                                      \
    __attribute__((unused)) OTF2_LocationRef location, __attribute__((unused)) uint64_t tick,      \
        __attribute__((unused)) uint64_t position, void *data,                                     \
        __attribute__((unused)) OTF2_AttributeList *attributes

static const struct route *route_of(const struct extraction *extraction, OTF2_CommRef comm)
{
    return comm < extraction->route_count && extraction->routes[comm].communicator != NO_PROCESS
               ? &extraction->routes[comm]
               : NULL;
}

// False unless the peer is a traced process of another host.
static bool address(const struct extraction *extraction, OTF2_CommRef comm, uint32_t rank,
                    struct moment *moment)
{
    const struct clock_map *map = &extraction->map;
    const struct route *route = route_of(extraction, comm);
    if (!route)
        return false;
    const struct mapped_communicator *communicator = &map->communicators[route->communicator];
    uint32_t side = communicator->size[1] && !route->side;
    if (rank >= communicator->size[side])
        return false;
    moment->communicator = route->communicator;
    moment->stretch = extraction->stretch;
    moment->peer = members_of(map, route->communicator, side)[rank];
    uint32_t clock = moment->peer == NO_PROCESS ? NO_PROCESS : map->processes[moment->peer].clock;
    return clock != NO_PROCESS && clock != map->processes[extraction->process].clock;
}

static struct request *open_request(struct extraction *extraction, uint64_t id)
{
    struct request *request = allocate(1, sizeof *request);
    request->id = id;
    HASH_ADD(hh, extraction->requests, id, sizeof id, request);
    return request;
}

// Returns when it was posted.
static uint64_t close_request(struct extraction *extraction, uint64_t id, bool is_cancelled)
{
    struct request *request;
    HASH_FIND(hh, extraction->requests, &id, sizeof id, request);
    if (!request)
        return extraction->posted++;
    HASH_DEL(extraction->requests, request);
    if (request->is_send && !is_cancelled)
        moments_add(&extraction->writer, request->send);
    uint64_t posted = request->posted;
    free(request);
    return posted;
}

static OTF2_CallbackCode on_send(EVENT, uint32_t rank, OTF2_CommRef comm, uint32_t tag,
                                 uint64_t bytes)
{
    (void)bytes;
    struct extraction *extraction = data;
    struct moment moment = {MOMENT_SEND, .tag = tag, .order = tick, .tick = tick};
    if (address(extraction, comm, rank, &moment))
        moments_add(&extraction->writer, moment);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_isend(EVENT, uint32_t rank, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t id)
{
    (void)bytes;
    struct moment moment = {MOMENT_SEND, .tag = tag, .order = tick, .tick = tick};
    if (address(data, comm, rank, &moment)) {
        struct request *request = open_request(data, id);
        request->send = moment;
        request->is_send = true;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_isend_complete(EVENT, uint64_t id)
{
    close_request(data, id, false);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_cancelled(EVENT, uint64_t id)
{
    close_request(data, id, true);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode note_receiver(struct extraction *extraction, OTF2_LocationRef location)
{
    if (extraction->receiving_location == OTF2_UNDEFINED_LOCATION)
        extraction->receiving_location = location;
    if (extraction->orders_by_end || extraction->receiving_location == location)
        return OTF2_CALLBACK_SUCCESS;
    extraction->has_receiving_threads = true;
    return OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode on_irecv_request(EVENT, uint64_t id)
{
    struct extraction *extraction = data;
    if (!extraction->orders_by_end)
        open_request(extraction, id)->posted = extraction->posted++;
    return note_receiver(extraction, location);
}

static OTF2_CallbackCode on_irecv(EVENT, uint32_t rank, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t id)
{
    (void)bytes;
    struct extraction *extraction = data;
    uint64_t order = extraction->orders_by_end ? tick : close_request(extraction, id, false);
    struct moment moment = {MOMENT_RECEIVE, .tag = tag, .order = order, .tick = tick};
    if (address(extraction, comm, rank, &moment))
        moments_add(&extraction->writer, moment);
    return note_receiver(extraction, location);
}

static OTF2_CallbackCode on_recv(EVENT, uint32_t rank, OTF2_CommRef comm, uint32_t tag,
                                 uint64_t bytes)
{
    return on_irecv(location, tick, position, data, attributes, rank, comm, tag, bytes,
                    OTF2_UNDEFINED_UINT64);
}

static OTF2_CallbackCode on_enter(EVENT, OTF2_RegionRef region)
{
    ((struct extraction *)data)->region = region;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_gap(EVENT, OTF2_MeasurementMode mode)
{
    struct extraction *extraction = data;
    if (mode == OTF2_MEASUREMENT_OFF && extraction->stretch < UINT16_MAX)
        extraction->stretch++;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_begin(EVENT)
{
    ((struct extraction *)data)->collective_began = tick;
    return OTF2_CALLBACK_SUCCESS;
}

static bool is_in_neighbourhood_call(const struct extraction *extraction)
{
    for (size_t i = 0; i < extraction->neighbourhood_count; i++)
        if (extraction->neighbourhood_regions[i] == extraction->region)
            return true;
    return false;
}

// Only data proves an order: MPI may let a rank leave as soon as it has what it needs. The forms
// with a count for each rank may move nothing between two of them, and so prove nothing.
static void find_dependence(OTF2_CollectiveOp operation, uint32_t root, bool is_root,
                            struct moment *begin, struct moment *end)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BARRIER:
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLTOALL:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
        begin->concerns = end->concerns = EVERY_RANK;
        break;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
        begin->concerns = is_root ? EVERY_RANK : NOBODY;
        end->concerns = root;
        break;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
        begin->concerns = root;
        end->concerns = is_root ? EVERY_RANK : NOBODY;
        break;
    default:
        break;
    }
}

static OTF2_CallbackCode on_collective_end(EVENT, OTF2_CollectiveOp operation, OTF2_CommRef comm,
                                           uint32_t root, uint64_t sent, uint64_t received)
{
    struct extraction *extraction = data;
    const struct route *route = route_of(extraction, comm);
    if (!route || extraction->map.communicators[route->communicator].traced < 2)
        return OTF2_CALLBACK_SUCCESS;
    // Each operation is a channel of its own, so that one that is filtered out upsets no other.
    struct moment begin = {MOMENT_COLLECTIVE_BEGIN,
                           extraction->stretch,
                           .communicator = route->communicator,
                           .tag = operation,
                           .order = tick,
                           .tick = extraction->collective_began,
                           .concerns = NOBODY},
                  end = begin;
    end.kind = MOMENT_COLLECTIVE_END;
    end.tick = tick;
    if ((operation == OTF2_COLLECTIVE_OP_BARRIER || sent || received) &&
        !is_in_neighbourhood_call(extraction))
        find_dependence(operation, root, root == route->rank, &begin, &end);
    moments_add(&extraction->writer, begin);
    moments_add(&extraction->writer, end);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_EvtReaderCallbacks *new_callbacks(const struct extraction *extraction)
{
    OTF2_EvtReaderCallbacks *all = OTF2_EvtReaderCallbacks_New();
    if (!all)
        out_of_memory();
    if (extraction->neighbourhood_count)
        OTF2_EvtReaderCallbacks_SetEnterCallback(all, on_enter);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(all, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(all, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(all, on_isend_complete);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(all, on_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(all, on_recv);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(all, on_irecv_request);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(all, on_irecv);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(all, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(all, on_collective_end);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(all, on_gap);
    return all;
}

static bool read_events(struct extraction *extraction, const char *anchor, uint64_t locations)
{
    extraction->receiving_location = OTF2_UNDEFINED_LOCATION;
    extraction->writer = moments_begin(extraction->map.staging, extraction->process);
    OTF2_EvtReaderCallbacks *callbacks = new_callbacks(extraction);
    OTF2_Reader *archive = archive_open(anchor);
    bool is_read = archive && !OTF2_Reader_OpenEvtFiles(archive);
    for (uint64_t location = 0, count; is_read && location < locations; location++) {
        extraction->stretch = 0;
        OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(archive, location);
        is_read = reader &&
                  !OTF2_Reader_RegisterEvtCallbacks(archive, reader, callbacks, extraction) &&
                  !OTF2_Reader_ReadAllLocalEvents(archive, reader, &count);
        if (reader)
            OTF2_Reader_CloseEvtReader(archive, reader);
    }
    if (archive)
        OTF2_Reader_Close(archive);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    while (extraction->requests)
        close_request(extraction, extraction->requests->id, false);
    return is_read;
}

void extract_times_task(struct packet shared, struct packet question, struct packet *answer)
{
    struct extraction extraction = {.map = clock_map_read(shared)};
    extraction.process = (uint32_t)packet_take_number(&question);
    struct packet routes = packet_take_packet(&question);
    extraction.routes = packet_take(&routes, sizeof(struct route), &extraction.route_count);
    extraction.neighbourhood_regions =
        packet_take(&routes, sizeof(uint32_t), &extraction.neighbourhood_count);
    char anchor[PATH_MAX];
    path_format(anchor, "%s/%s/" PROCESS_ARCHIVE ".otf2", extraction.map.run,
                packet_take_text(&question));
    uint64_t locations = packet_take_number(&question);
    bool is_read = read_events(&extraction, anchor, locations);
    if (extraction.has_receiving_threads) {
        moments_discard(&extraction.writer);
        archive_error();
        extraction.orders_by_end = true;
        is_read = read_events(&extraction, anchor, locations);
    }
    int error = moments_finish(&extraction.writer);
    const char *problem = archive_error();
    if (error || !is_read)
        packet_put_text(answer, error ? strerror(error) : problem ? problem : "cannot read events");
}
