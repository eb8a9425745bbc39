// halo_trace FOLDER RANKS RECORDS: writes the trace of a made-up halo exchange with about so many
// records, which no test machine could record in reasonable time with 1,000 ranks. Each step
// computes, exchanges messages with both neighbours, and reduces. A band of ranks computes longer.
#include "archive/archive.h"
#include "common/array.h"
#include "common/hash.h"
#include "common/layout.h"
#include "common/trace_names.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

enum { IRECV, ISEND, WAITALL, ALLREDUCE, STEP };
enum { RECORDS_PER_STEP = 22, STEP_NS = 100000, CALL_NS = 300, BYTES = 4096 };

static uint32_t ranks;
static uint64_t steps;
static OTF2_AttributeList *attributes;

static uint64_t computed_at(uint32_t rank, uint64_t step)
{
    uint32_t band = (uint32_t)(step * ranks / steps), width = ranks / 8 + 1;
    bool is_slow = (rank + ranks - band) % ranks < width;
    return step * STEP_NS + (is_slow ? 80000 : 50000) + hash_add(hash_add(0, rank), step) % 8000;
}

static void enter(OTF2_EvtWriter *writer, uint64_t time, uint32_t region)
{
    OTF2_AttributeList_AddCallingContextRef(attributes, 0, region);
    OTF2_EvtWriter_Enter(writer, attributes, time, region);
}

static void write_step(OTF2_EvtWriter *writer, uint32_t rank, uint64_t step)
{
    uint32_t neighbours[] = {(rank + ranks - 1) % ranks, (rank + 1) % ranks};
    uint64_t time = computed_at(rank, step), request = 4 * step;
    for (uint32_t i = 0; i < 4; i++, time += CALL_NS) {
        enter(writer, time, i < 2 ? IRECV : ISEND);
        if (i < 2)
            OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, time, request + i);
        else
            OTF2_EvtWriter_MpiIsend(writer, NULL, time, neighbours[i % 2], 0, i % 2, BYTES,
                                    request + i);
        OTF2_EvtWriter_Leave(writer, NULL, time + CALL_NS / 2, i < 2 ? IRECV : ISEND);
    }
    enter(writer, time, WAITALL);
    uint64_t latest = MAX(computed_at(neighbours[0], step), computed_at(neighbours[1], step));
    time = MAX(time, latest + 4 * CALL_NS) + 2000;
    for (uint32_t i = 0; i < 2; i++) {
        OTF2_EvtWriter_MpiIrecv(writer, NULL, time, neighbours[i], 0, 1 - i, BYTES, request + i);
        OTF2_EvtWriter_MpiIsendComplete(writer, NULL, time, request + 2 + i);
    }
    OTF2_EvtWriter_Leave(writer, NULL, time, WAITALL);
    enter(writer, time + CALL_NS, ALLREDUCE);
    OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, time + CALL_NS);
    time = (step + 1) * STEP_NS - hash_add(hash_add(1, rank), step) % 2000;
    OTF2_EvtWriter_MpiCollectiveEnd(writer, NULL, time, OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
                                    OTF2_COLLECTIVE_ROOT_NONE, 8 * ranks, 8 * ranks);
    OTF2_EvtWriter_Leave(writer, NULL, time, ALLREDUCE);
}

static void write_definitions(OTF2_GlobalDefWriter *writer)
{
    static const char *const strings[] = {"MPI_Irecv",
                                          "MPI_Isend",
                                          "MPI_Waitall",
                                          "MPI_Allreduce",
                                          "step",
                                          "halo.c",
                                          "MPI_COMM_WORLD",
                                          ATTRIBUTE_CALL_SITE,
                                          "",
                                          "main",
                                          "node"};
    enum { FILE_NAME = STEP + 1, WORLD, CALL_SITE, NOTHING, MAIN, NODE };
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, 0, steps * STEP_NS,
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t i = 0; i < LENGTH_OF(strings); i++)
        OTF2_GlobalDefWriter_WriteString(writer, i, strings[i]);
    OTF2_GlobalDefWriter_WriteAttribute(writer, 0, CALL_SITE, NOTHING, OTF2_TYPE_CALLING_CONTEXT);
    for (uint32_t i = 0; i <= STEP; i++)
        OTF2_GlobalDefWriter_WriteRegion(writer, i, i, i, NOTHING, OTF2_REGION_ROLE_FUNCTION,
                                         i == STEP ? OTF2_PARADIGM_USER : OTF2_PARADIGM_MPI, 0,
                                         NOTHING, 0, 0);
    for (uint32_t i = 0; i < STEP; i++) {
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(writer, i, FILE_NAME, 40 + 3 * i);
        OTF2_GlobalDefWriter_WriteCallingContext(writer, i, STEP, i,
                                                 OTF2_UNDEFINED_CALLING_CONTEXT);
    }
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, NODE, NODE,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    uint64_t *members = allocate(ranks, sizeof *members);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        members[rank] = rank;
        OTF2_GlobalDefWriter_WriteLocationGroup(
            writer, rank, MAIN, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(writer, rank, MAIN, OTF2_LOCATION_TYPE_CPU_THREAD,
                                           steps * RECORDS_PER_STEP, rank);
    }
    for (uint32_t i = 0; i < 2; i++)
        OTF2_GlobalDefWriter_WriteGroup(
            writer, i, NOTHING, i ? OTF2_GROUP_TYPE_COMM_GROUP : OTF2_GROUP_TYPE_COMM_LOCATIONS,
            OTF2_PARADIGM_MPI, 0, ranks, members);
    OTF2_GlobalDefWriter_WriteComm(writer, 0, WORLD, 1, OTF2_UNDEFINED_COMM, 0);
    free(members);
}

int main(int count, char **arguments)
{
    if (count != 4 || !(ranks = (uint32_t)strtoul(arguments[2], NULL, 10)))
        return EXIT_FAILURE;
    steps = strtoull(arguments[3], NULL, 10) / RECORDS_PER_STEP / ranks + 1;
    OTF2_Archive *archive = archive_create(arguments[1], MERGED_ARCHIVE, DEFINITION_CHUNK_BYTES);
    if (!archive)
        return EXIT_FAILURE;
    attributes = OTF2_AttributeList_New();
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, rank);
        for (uint64_t step = 0; step < steps; step++)
            write_step(writer, rank, step);
        OTF2_Archive_CloseEvtWriter(archive, writer);
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank));
    }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive));
    OTF2_AttributeList_Delete(attributes);
    return OTF2_Archive_Close(archive) ? EXIT_FAILURE : EXIT_SUCCESS;
}
