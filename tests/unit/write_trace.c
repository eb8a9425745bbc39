// write_trace FOLDER: turns the description on standard input into FOLDER/traces.otf2.
//
// Statements end with a newline or ';'. Words are separated by spaces, and %XX is any byte. Time is
// in microseconds. These define things:
//
//   ranks N                     first; defines the communicators "world" and "self"
//   comm NAME RANK...           with "/" between the two groups of an intercommunicator
//   team NAME RANK.THREAD...
//   counter NAME total|gauge UNIT EXPONENT [host]
//   process RANK NAME TEXT      a property, such as ranktrace::partial
//   property NAME VALUE         of the archive
//   clock START LENGTH
//   foreign                     clears the mark of our format
//   on RANK[.THREAD]            chooses the location for what follows; thread 99 holds only metrics
//   at TIME | after TICKS
//   offsets TIME OFFSET TIME OFFSET
//   miscount                    makes the location's number of events wrong
//
// The events are in write_event. A name that starts with '?' is not defined. A region may be
// followed by FUNCTION FILE LINE, which is its call site or, in a sample, its own line.
#include "archive/archive.h"
#include "common/array.h"
#include "common/layout.h"
#include "common/trace_names.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_WORDS = 24, LONGEST_WORD = 256, METRIC_THREAD = 99, UNDEFINED_REFERENCE = 9999 };
enum { CALL_SITE, CUT_SHORT, COMMUNICATOR, PEER, TAG, BYTES, CALLS };
enum { WAITS_FOR, COUNTER_SET, GAP };

struct names {
    ARRAY(char *) list;
};

struct place {
    uint64_t id, events;
};

// Locations must be defined before most other things, but are known last. So the description is
// read twice: first for the events, and then for the definitions.
static OTF2_GlobalDefWriter *definitions;
static OTF2_Archive *archive;
static OTF2_EvtWriter *writer;
static OTF2_AttributeList *attributes;
static struct names regions, contexts, communicators, counters;
static ARRAY(struct place) places;
static uint32_t strings, groups, ranks;
static uint64_t now, start, length;
static char word[MOST_WORDS][LONGEST_WORD]; // those after the last are empty
static int words;

static bool is(const char *statement)
{
    return strcmp(word[0], statement) == 0;
}

static uint64_t number(int index)
{
    return (uint64_t)strtoll(word[index], NULL, 10);
}

static uint32_t small(int index)
{
    return (uint32_t)number(index);
}

static uint32_t string(const char *text)
{
    if (definitions)
        OTF2_GlobalDefWriter_WriteString(definitions, strings, text);
    return strings++;
}

// Strings for the definitions alone, so that those of the events keep their numbers.
static uint32_t label(const char *text)
{
    static uint32_t next = 1 << 16;
    OTF2_GlobalDefWriter_WriteString(definitions, next, text);
    return next++;
}

// Returns whether the name is new and must be defined now.
static bool intern(struct names *names, const char *name, uint32_t *index)
{
    *index = *name == '?' ? UNDEFINED_REFERENCE : 0;
    while (*index < names->list.count && strcmp(names->list.items[*index], name) != 0)
        ++*index;
    if (*index != names->list.count)
        return false;
    ARRAY_ADD(names->list, format_text("%s", name));
    return definitions;
}

static uint32_t find(struct names *names, const char *name)
{
    uint32_t index;
    intern(names, name, &index);
    return index;
}

static void forget(struct names *names)
{
    while (names->list.count)
        free(names->list.items[--names->list.count]);
}

// A name with "own" in it is the program's, however it starts.
static OTF2_Paradigm paradigm_of(const char *name)
{
    if (strstr(name, "own"))
        return OTF2_PARADIGM_USER;
    if (fnmatch("MPI_*", name, 0) == 0)
        return OTF2_PARADIGM_MPI;
    if (fnmatch("omp_*", name, 0) == 0)
        return OTF2_PARADIGM_OPENMP;
    return fnmatch("@(pthread|sem)_*", name, FNM_EXTMATCH) ? OTF2_PARADIGM_USER
                                                           : OTF2_PARADIGM_PTHREAD;
}

static uint32_t region(const char *name)
{
    uint32_t index;
    bool is_barrier = strcmp(name, "omp_barrier") == 0;
    if (intern(&regions, name, &index))
        OTF2_GlobalDefWriter_WriteRegion(definitions, index, label(name), label(name), label(""),
                                         is_barrier ? OTF2_REGION_ROLE_BARRIER
                                                    : OTF2_REGION_ROLE_FUNCTION,
                                         paradigm_of(name), 0, OTF2_UNDEFINED_STRING, 0, 0);
    return index;
}

// FUNCTION FILE LINE from FIRST on, and then its callers in the same form.
static uint32_t context(int first)
{
    if (first + 2 >= words)
        return OTF2_UNDEFINED_CALLING_CONTEXT;
    uint32_t parent = context(first + 3), function = region(word[first]), index;
    char *key = format_text("%u %u %s %s", parent, function, word[first + 1], word[first + 2]);
    if (intern(&contexts, key, &index)) {
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(definitions, index, label(word[first + 1]),
                                                     small(first + 2));
        OTF2_GlobalDefWriter_WriteCallingContext(definitions, index, function, index, parent);
    }
    free(key);
    return index;
}

static uint64_t location_id(const char *name)
{
    const char *dot = strchr(name, '.');
    return (dot ? strtoull(dot + 1, NULL, 10) << 32 : 0) | strtoull(name, NULL, 10);
}

static uint32_t group(OTF2_GroupType type, OTF2_Paradigm paradigm, size_t size,
                      const uint64_t *members)
{
    OTF2_GlobalDefWriter_WriteGroup(definitions, groups, label(""), type, paradigm, 0,
                                    (uint32_t)size, members);
    return groups++;
}

static void define_communicator(const char *name, uint32_t first, uint32_t second)
{
    uint32_t index = find(&communicators, name);
    if (second == OTF2_UNDEFINED_GROUP)
        OTF2_GlobalDefWriter_WriteComm(definitions, index, label(name), first, second, 0);
    else
        OTF2_GlobalDefWriter_WriteInterComm(definitions, index, label(name), first, second,
                                            OTF2_UNDEFINED_COMM, 0);
}

static void define_members(void)
{
    uint64_t members[MOST_WORDS] = {0};
    size_t count = 0;
    uint32_t first = OTF2_UNDEFINED_GROUP;
    OTF2_Paradigm paradigm = is("team") ? OTF2_PARADIGM_OPENMP : OTF2_PARADIGM_MPI;
    for (int i = 2; i < words; i++) {
        if (*word[i] == '/') {
            first = group(OTF2_GROUP_TYPE_COMM_GROUP, paradigm, count, members);
            count = 0;
            continue;
        }
        members[count] = is("team") ? 0 : number(i);
        while (is("team") && places.items[members[count]].id != location_id(word[i]))
            members[count]++;
        count++;
    }
    uint32_t last = group(OTF2_GROUP_TYPE_COMM_GROUP, paradigm, count, members);
    define_communicator(word[1], MIN(first, last), MAX(first, last));
}

static void define_counter(uint32_t index)
{
    bool is_total = strcmp(word[2], "total") == 0;
    OTF2_GlobalDefWriter_WriteMetricMember(
        definitions, index, label(word[1]), label(""), OTF2_METRIC_TYPE_PAPI,
        is_total ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_UINT64,
        OTF2_BASE_DECIMAL, (int64_t)number(4), label(*word[3] == '-' ? "" : word[3]));
    OTF2_GlobalDefWriter_WriteMetricClass(definitions, 2 * index, 1, &index,
                                          OTF2_METRIC_SYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
    OTF2_GlobalDefWriter_WriteMetricInstance(
        definitions, 2 * index + 1, 2 * index, 0,
        words > 5 ? OTF2_SCOPE_SYSTEM_TREE_NODE : OTF2_SCOPE_LOCATION, 0);
}

static void define_job(void)
{
    static const struct {
        const char *name;
        OTF2_Type type;
    } known[] = {{ATTRIBUTE_CALL_SITE, OTF2_TYPE_CALLING_CONTEXT},
                 {ATTRIBUTE_CUT_SHORT, OTF2_TYPE_UINT8},
                 {ATTRIBUTE_COMMUNICATOR, OTF2_TYPE_COMM},
                 {ATTRIBUTE_PEER, OTF2_TYPE_INT32},
                 {ATTRIBUTE_TAG, OTF2_TYPE_INT32},
                 {ATTRIBUTE_BYTES, OTF2_TYPE_UINT64},
                 {ATTRIBUTE_CALLS, OTF2_TYPE_UINT64}};
    const char *parameters[] = {PARAMETER_WAITS_FOR, PARAMETER_COUNTER_SET, PARAMETER_GAP};
    OTF2_GlobalDefWriter_WriteClockProperties(definitions, 1000000, start, length,
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t i = 0; i < LENGTH_OF(known); i++)
        OTF2_GlobalDefWriter_WriteAttribute(definitions, i, label(known[i].name), label(""),
                                            known[i].type);
    for (uint32_t i = 0; i < LENGTH_OF(parameters); i++)
        OTF2_GlobalDefWriter_WriteParameter(definitions, i, label(parameters[i]),
                                            i == COUNTER_SET ? OTF2_PARAMETER_TYPE_UINT64
                                                             : OTF2_PARAMETER_TYPE_STRING);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions, 0, label("node1"), label("node"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    uint64_t *ids = allocate(places.count, sizeof *ids);
    for (uint32_t rank = 0; rank < ranks; rank++)
        OTF2_GlobalDefWriter_WriteLocationGroup(definitions, rank, label("process"),
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    for (size_t i = 0; i < places.count; i++) {
        ids[i] = places.items[i].id;
        OTF2_GlobalDefWriter_WriteLocation(
            definitions, ids[i], label(i < ranks ? "main" : "worker"),
            ids[i] >> 32 == METRIC_THREAD ? OTF2_LOCATION_TYPE_METRIC
                                          : OTF2_LOCATION_TYPE_CPU_THREAD,
            places.items[i].events, (uint32_t)ids[i]);
    }
    group(OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP, places.count, ids);
    group(OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, ranks, ids);
    define_communicator("world", group(OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, ranks, ids),
                        OTF2_UNDEFINED_GROUP);
    define_communicator("self", group(OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI, 0, NULL),
                        OTF2_UNDEFINED_GROUP);
    free(ids);
}

static uint8_t operation(const char *name)
{
    return strcmp(name, "barrier") == 0  ? OTF2_COLLECTIVE_OP_BARRIER
           : strcmp(name, "bcast") == 0  ? OTF2_COLLECTIVE_OP_BCAST
           : strcmp(name, "reduce") == 0 ? OTF2_COLLECTIVE_OP_REDUCE
                                         : OTF2_COLLECTIVE_OP_ALLREDUCE;
}

// The references are made on both readings, and the event is written on the first.
static bool write_named_event(void)
{
    if (is("enter") || is("polls")) { // enter REGION [SITE] | polls REGION COUNT
        uint32_t entered = region(word[1]), site = context(2);
        if (writer && words > 4)
            OTF2_AttributeList_AddCallingContextRef(attributes, CALL_SITE, site);
        if (writer && is("polls"))
            OTF2_AttributeList_AddUint64(attributes, CALLS, number(2));
        return !writer || !OTF2_EvtWriter_Enter(writer, attributes, now, entered);
    }
    if (is("leave") || is("cut")) { // REGION
        uint32_t left = region(word[1]);
        if (writer && is("cut"))
            OTF2_AttributeList_AddUint8(attributes, CUT_SHORT, 1);
        return !writer || !OTF2_EvtWriter_Leave(writer, attributes, now, left);
    }
    if (is("sample")) { // SITE...
        uint32_t site = context(1);
        return !writer || !OTF2_EvtWriter_CallingContextSample(writer, NULL, now, site, 1,
                                                               OTF2_UNDEFINED_INTERRUPT_GENERATOR);
    }
    uint32_t text = string(word[1]); // gap REASON | waits KIND COMM PEER TAG
    if (writer && is("waits")) {
        OTF2_AttributeList_AddCommRef(attributes, COMMUNICATOR, find(&communicators, word[2]));
        OTF2_AttributeList_AddInt32(attributes, PEER, (int32_t)number(3));
        OTF2_AttributeList_AddInt32(attributes, TAG, (int32_t)number(4));
    }
    return !writer || !OTF2_EvtWriter_ParameterString(writer, attributes, now,
                                                      is("gap") ? GAP : WAITS_FOR, text);
}

static OTF2_ErrorCode write_event(void)
{
    OTF2_Paradigm threads = OTF2_PARADIGM_PTHREAD;
    if (is("send")) // PEER COMM TAG BYTES
        return OTF2_EvtWriter_MpiSend(writer, NULL, now, small(1), find(&communicators, word[2]),
                                      small(3), number(4));
    if (is("recv"))
        return OTF2_EvtWriter_MpiRecv(writer, NULL, now, small(1), find(&communicators, word[2]),
                                      small(3), number(4));
    if (is("isend")) // PEER COMM TAG BYTES REQUEST
        return OTF2_EvtWriter_MpiIsend(writer, NULL, now, small(1), find(&communicators, word[2]),
                                       small(3), number(4), number(5));
    if (is("irecv"))
        return OTF2_EvtWriter_MpiIrecv(writer, NULL, now, small(1), find(&communicators, word[2]),
                                       small(3), number(4), number(5));
    if (is("post")) // REQUEST
        return OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, now, number(1));
    if (is("sent"))
        return OTF2_EvtWriter_MpiIsendComplete(writer, NULL, now, number(1));
    if (is("cancel"))
        return OTF2_EvtWriter_MpiRequestCancelled(writer, NULL, now, number(1));
    if (is("ibegin"))
        return OTF2_EvtWriter_NonBlockingCollectiveRequest(writer, NULL, now, number(1));
    if (is("begin"))
        return OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, now);
    if (is("end")) // OPERATION COMM [ROOT SENT RECEIVED]
        return OTF2_EvtWriter_MpiCollectiveEnd(writer, NULL, now, operation(word[1]),
                                               find(&communicators, word[2]), small(3), number(4),
                                               number(5));
    if (is("iend")) // REQUEST OPERATION COMM [ROOT]
        return OTF2_EvtWriter_NonBlockingCollectiveComplete(writer, NULL, now, operation(word[2]),
                                                            find(&communicators, word[3]), small(4),
                                                            0, 0, number(1));
    if (is("metric")) // COUNTER VALUE
        return OTF2_EvtWriter_Metric(writer, NULL, now, 2 * find(&counters, word[1]) + 1, 1,
                                     &(OTF2_Type){OTF2_TYPE_UINT64},
                                     &(OTF2_MetricValue){.unsigned_int = number(2)});
    if (is("turn")) // SET
        return OTF2_EvtWriter_ParameterUnsignedInt(writer, NULL, now, COUNTER_SET, number(1));
    if (is("create")) // SEQUENCE
        return OTF2_EvtWriter_ThreadCreate(writer, NULL, now, 0, number(1));
    if (is("start"))
        return OTF2_EvtWriter_ThreadBegin(writer, NULL, now, 0, number(1));
    if (is("stop"))
        return OTF2_EvtWriter_ThreadEnd(writer, NULL, now, 0, number(1));
    if (is("join"))
        return OTF2_EvtWriter_ThreadWait(writer, NULL, now, 0, number(1));
    if (is("teambegin")) // TEAM
        return OTF2_EvtWriter_ThreadTeamBegin(writer, NULL, now, find(&communicators, word[1]));
    if (is("teamend"))
        return OTF2_EvtWriter_ThreadTeamEnd(writer, NULL, now, find(&communicators, word[1]));
    if (is("lock")) // LOCK ORDER
        return OTF2_EvtWriter_ThreadAcquireLock(writer, NULL, now, threads, small(1), small(2));
    if (is("unlock"))
        return OTF2_EvtWriter_ThreadReleaseLock(writer, NULL, now, threads, small(1), small(2));
    if (is("flush")) // END
        return OTF2_EvtWriter_BufferFlush(writer, NULL, now, number(1));
    if (is("pause") || is("resume"))
        return OTF2_EvtWriter_MeasurementOnOff(
            writer, NULL, now, is("pause") ? OTF2_MEASUREMENT_OFF : OTF2_MEASUREMENT_ON);
    return OTF2_ERROR_INVALID_ARGUMENT;
}

static void choose_location(const char *name)
{
    static size_t place;
    uint64_t events = 0;
    if (writer) {
        OTF2_EvtWriter_GetNumberOfEvents(writer, &events);
        places.items[place].events += events;
        OTF2_Archive_CloseEvtWriter(archive, writer);
    }
    writer = NULL;
    now = 0;
    if (name) {
        uint64_t id = location_id(name);
        place = id < ranks ? id : (size_t)(ARRAY_ADD(places, (struct place){id, 0}) - places.items);
        writer = OTF2_Archive_GetEvtWriter(archive, id);
    }
}

static void write_offsets(void)
{
    OTF2_LocationRef id;
    OTF2_EvtWriter_GetLocationID(writer, &id);
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(archive, id);
    OTF2_DefWriter_WriteClockOffset(local, number(1), (int64_t)number(2), 0);
    OTF2_DefWriter_WriteClockOffset(local, number(3), (int64_t)number(4), 0);
    OTF2_Archive_CloseDefWriter(archive, local);
}

static bool define(void)
{
    if (is("ranks"))
        define_job();
    else if (is("comm") || is("team"))
        define_members();
    else if (is("counter"))
        define_counter(find(&counters, word[1]));
    else if (is("process") && strcmp(word[2], PROCESS_PROPERTY_PROBE_NS) == 0)
        OTF2_GlobalDefWriter_WriteLocationGroupProperty(
            definitions, small(1), label(word[2]), OTF2_TYPE_DOUBLE,
            (OTF2_AttributeValue){.float64 = strtod(word[3], NULL)});
    else if (is("process"))
        OTF2_GlobalDefWriter_WriteLocationGroupProperty(
            definitions, small(1), label(word[2]), OTF2_TYPE_STRING,
            (OTF2_AttributeValue){.stringRef = label(word[3])});
    return true;
}

static bool obey(void)
{
    static bool has_clock;
    if (is("enter") || is("polls") || is("leave") || is("cut") || is("sample") || is("gap") ||
        is("waits"))
        return write_named_event();
    if (definitions)
        return define();
    if (is("ranks")) {
        for (ranks = 0; ranks < small(1); ranks++)
            ARRAY_ADD(places, (struct place){ranks, 0});
        find(&communicators, "world");
        find(&communicators, "self");
    } else if (is("comm") || is("team") || is("counter")) {
        find(is("counter") ? &counters : &communicators, word[1]);
    } else if (is("property") || is("foreign")) {
        OTF2_Archive_SetProperty(archive, is("foreign") ? ANCHOR_FORMAT : word[1],
                                 is("foreign") ? "" : word[2], true);
    } else if (is("clock")) {
        has_clock = true;
        start = number(1);
        length = number(2);
    } else if (is("on")) {
        choose_location(word[1]);
    } else if (is("at") || is("after")) {
        now = number(1) + (is("after") ? now : 0);
        length = has_clock ? length : MAX(length, now);
    } else if (is("offsets")) {
        write_offsets();
    } else if (is("miscount")) {
        places.items[0].events++;
    } else if (!is("process")) {
        return write_event() == OTF2_SUCCESS;
    }
    return true;
}

static void unescape(char *text)
{
    for (char *to = text; (*to = *text); to++, text++)
        if (*text == '%' && text[1] && text[2]) {
            *to = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        }
}

static void read_description(const char *description)
{
    char *copy = format_text("%s", description), *rest = copy;
    for (char *statement; (statement = strsep(&rest, ";\n"));) {
        for (words = 0; words < MOST_WORDS; words++)
            *word[words] = '\0';
        words = 0;
        for (char *next; words < MOST_WORDS && (next = strsep(&statement, " "));) {
            unescape(next);
            if (*next)
                snprintf(word[words++], LONGEST_WORD, "%s", next);
        }
        if (words && !obey()) {
            fprintf(stderr, "write_trace: cannot do '%s'\n", word[0]);
            exit(EXIT_FAILURE);
        }
    }
    free(copy);
    forget(&regions);
    forget(&contexts);
    strings = 0;
}

int main(int count, char **arguments)
{
    char *description = NULL;
    size_t capacity;
    if (count != 2 || getdelim(&description, &capacity, '\0', stdin) < 0 ||
        !(archive = archive_create(arguments[1], MERGED_ARCHIVE, DEFINITION_CHUNK_BYTES)))
        return EXIT_FAILURE;
    attributes = OTF2_AttributeList_New();
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    read_description(description);
    choose_location(NULL);
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
    definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    read_description(description);
    free(description);
    OTF2_AttributeList_Delete(attributes);
    return OTF2_Archive_Close(archive) ? EXIT_FAILURE : EXIT_SUCCESS;
}
