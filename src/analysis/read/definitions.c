#include "analysis/read/read.h"

#include "analysis/words.h"
#include "common/hash.h"
#include "common/trace_names.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// OTF2 fixes the callbacks' parameters.
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { SMALL_REFERENCES = 1 << 20 };

struct member {
    struct counter counter;
    struct metric_slot slot;
};

struct reading {
    struct trace *trace;
    ARRAY(const char *) nodes;
    ARRAY(struct source_line) lines;
    ARRAY(struct member) members;
    struct table regions, contexts, counters; // by content, to join what is defined repeatedly
    uint32_t all_of_paradigm[UINT8_MAX + 1];  // the COMM_LOCATIONS group, plus 1
};

static void define(struct trace *trace, enum definition_kind kind, uint64_t reference, size_t index)
{
    struct references *known = &trace->references[kind];
    if (trace_index(trace, kind, reference) != NONE)
        trace_fault(trace, FAULT_DEFINITION, NONE, 0, "%s %" PRIu64 " is defined twice",
                    definition_names[kind], reference);
    if (reference >= SMALL_REFERENCES) {
        *table_at(&known->large, reference, 0) = index + 1;
        return;
    }
    while (known->small.count <= reference)
        ARRAY_ADD(known->small, 0);
    known->small.items[reference] = (uint32_t)index + 1;
}

static uint32_t required(struct trace *trace, enum definition_kind kind, uint64_t reference)
{
    uint32_t index = trace_index(trace, kind, reference);
    if (index == NONE)
        trace_fault(trace, FAULT_REFERENCE, NONE, 0,
                    "a definition uses %s %" PRIu64 ", which is not defined before it",
                    definition_names[kind], reference);
    return index;
}

static uint32_t optional(struct trace *trace, enum definition_kind kind, uint32_t reference)
{
    return reference == OTF2_UNDEFINED_UINT32 ? NONE : required(trace, kind, reference);
}

static const char *text(struct trace *trace, OTF2_StringRef reference)
{
    uint32_t index = optional(trace, DEFINED_STRING, reference);
    return index == NONE ? "" : trace->strings.items[index];
}

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t start, uint64_t length,
                                  uint64_t date)
{
    struct trace *trace = ((struct reading *)data)->trace;
    trace->ticks_per_second = resolution;
    trace->start = start;
    trace->length = length;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef self, const char *string)
{
    struct trace *trace = ((struct reading *)data)->trace;
    ARRAY_ADD(trace->strings, as_utf8(string));
    define(trace, DEFINED_STRING, self, trace->strings.count - 1);
    return OTF2_CALLBACK_SUCCESS;
}

static enum known_name known_name(const char *name)
{
    static const char *const names[KNOWN_NAMES] = {"",
                                                   ATTRIBUTE_CALL_SITE,
                                                   ATTRIBUTE_CALLS,
                                                   ATTRIBUTE_CUT_SHORT,
                                                   ATTRIBUTE_ERROR,
                                                   ATTRIBUTE_PEER,
                                                   ATTRIBUTE_TAG,
                                                   ATTRIBUTE_COMMUNICATOR,
                                                   ATTRIBUTE_BYTES,
                                                   PARAMETER_WAITS_FOR,
                                                   PARAMETER_COUNTER_SET,
                                                   PARAMETER_GAP};
    enum known_name known = KNOWN_NAMES - 1;
    while (known != NAME_OTHER && strcmp(name, names[known]) != 0)
        known--;
    return known;
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef self, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    struct trace *trace = ((struct reading *)data)->trace;
    define(trace, DEFINED_ATTRIBUTE, self, known_name(text(trace, name)));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef self, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    struct trace *trace = ((struct reading *)data)->trace;
    define(trace, DEFINED_PARAMETER, self, known_name(text(trace, name)));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef self, OTF2_StringRef name,
                                 OTF2_StringRef class, OTF2_SystemTreeNodeRef parent)
{
    struct reading *reading = data;
    optional(reading->trace, DEFINED_NODE, parent);
    define(reading->trace, DEFINED_NODE, self, reading->nodes.count);
    ARRAY_ADD(reading->nodes, text(reading->trace, name));
    return OTF2_CALLBACK_SUCCESS;
}

static const char *node_name(struct reading *reading, OTF2_SystemTreeNodeRef reference)
{
    uint32_t node = optional(reading->trace, DEFINED_NODE, reference);
    return node == NONE ? "" : reading->nodes.items[node];
}

static void add_process(struct trace *trace, uint32_t self, const char *name, const char *host)
{
    define(trace, DEFINED_PROCESS, self, trace->processes.count);
    ARRAY_ADD(trace->processes,
              (struct process){.name = name, .host = host, .program = "", .rank = NONE});
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef self, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator)
{
    struct reading *reading = data;
    add_process(reading->trace, self, text(reading->trace, name), node_name(reading, node));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_process_property(void *data, OTF2_LocationGroupRef group,
                                             OTF2_StringRef name_reference, OTF2_Type type,
                                             OTF2_AttributeValue value)
{
    struct trace *trace = ((struct reading *)data)->trace;
    uint32_t index = required(trace, DEFINED_PROCESS, group);
    if (index == NONE)
        return OTF2_CALLBACK_SUCCESS;
    struct process *process = &trace->processes.items[index];
    const char *name = text(trace, name_reference);
    const char *string = type == OTF2_TYPE_STRING ? text(trace, value.stringRef) : "";
    if (strcmp(name, PROCESS_PROPERTY_PARTIAL) == 0)
        process->partial = string;
    else if (strcmp(name, PROCESS_PROPERTY_PROGRAM) == 0)
        process->program = string;
    else if (strcmp(name, PROCESS_PROPERTY_PROBE_NS) == 0 && type == OTF2_TYPE_DOUBLE)
        process->probe_ns = value.float64;
    else if (strncmp(name, PROCESS_PROPERTY_DIAGNOSTIC, strlen(PROCESS_PROPERTY_DIAGNOSTIC)) == 0)
        ARRAY_ADD(process->diagnostics, string);
    else if (strcmp(name, PROCESS_PROPERTY_END) == 0)
        for (enum process_end end = 0; end <= PROCESS_MISSING; end++)
            if (strcmp(string, process_end_names[end]) == 0)
                process->end = end;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group)
{
    struct trace *trace = ((struct reading *)data)->trace;
    uint32_t earlier = trace_index(trace, DEFINED_LOCATION, self);
    define(trace, DEFINED_LOCATION, self, earlier == NONE ? trace->locations.count : earlier);
    if (earlier != NONE)
        return OTF2_CALLBACK_SUCCESS;
    if (required(trace, DEFINED_PROCESS, group) == NONE)
        add_process(trace, group, "an undefined process", "");
    uint32_t process = trace_index(trace, DEFINED_PROCESS, group);
    uint32_t thread =
        type == OTF2_LOCATION_TYPE_METRIC ? NONE : trace->processes.items[process].threads++;
    struct location location = {self, events, text(trace, name), process, .thread = thread};
    ARRAY_ADD(trace->locations, location);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef self, OTF2_StringRef name_reference,
                                   OTF2_StringRef canonical, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file_reference,
                                   uint32_t line, uint32_t last_line)
{
    struct reading *reading = data;
    struct trace *trace = reading->trace;
    const char *name = text(trace, name_reference), *file = text(trace, file_reference);
    uint64_t *index = table_at(&reading->regions, hash_text(name), hash_add(hash_text(file), line));
    if (!*index) {
        // In our own traces, no name makes a function of the program's into a call of a library.
        bool is_own = trace->is_ours &&
                      (paradigm == OTF2_PARADIGM_USER || paradigm == OTF2_PARADIGM_COMPILER);
        ARRAY_ADD(trace->regions,
                  (struct region){name, file, line,
                                  is_own ? REGION_USER : region_kind(name, paradigm, role),
                                  is_own ? ROLE_PLAIN : region_role(name, paradigm, role), NONE});
        *index = trace->regions.count;
    }
    define(trace, DEFINED_REGION, self, *index - 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_source_line(void *data, OTF2_SourceCodeLocationRef self,
                                        OTF2_StringRef file, uint32_t line)
{
    struct reading *reading = data;
    define(reading->trace, DEFINED_SOURCE_LINE, self, reading->lines.count);
    ARRAY_ADD(reading->lines, (struct source_line){text(reading->trace, file), line});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef self, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source,
                                    OTF2_CallingContextRef parent)
{
    struct reading *reading = data;
    struct trace *trace = reading->trace;
    struct context context = {required(trace, DEFINED_REGION, region),
                              optional(trace, DEFINED_CONTEXT, parent), "", 0, NONE};
    uint32_t line = optional(trace, DEFINED_SOURCE_LINE, source);
    if (context.region == NONE)
        return OTF2_CALLBACK_SUCCESS;
    if (line != NONE) {
        context.file = reading->lines.items[line].file;
        context.line = reading->lines.items[line].line;
    }
    uint64_t *index = table_at(&reading->contexts, pair_of(context.region, context.parent),
                               hash_add(hash_text(context.file), context.line));
    if (!*index) {
        ARRAY_ADD(trace->contexts, context);
        *index = trace->contexts.count;
    }
    define(trace, DEFINED_CONTEXT, self, *index - 1);
    return OTF2_CALLBACK_SUCCESS;
}

static uint32_t member_of(struct trace *trace, uint32_t all, uint64_t position)
{
    if (all != NONE && position < trace->groups.items[all].size)
        return trace->groups.items[all].members[position];
    trace_fault(trace, FAULT_REFERENCE, NONE, 0,
                "a group has member %" PRIu64 ", which is not among its paradigm's locations",
                position);
    return NONE;
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef self, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t size, const uint64_t *members)
{
    struct reading *reading = data;
    struct trace *trace = reading->trace;
    uint32_t index = (uint32_t)trace->groups.count, all = reading->all_of_paradigm[paradigm] - 1;
    bool lists_all = type == OTF2_GROUP_TYPE_COMM_LOCATIONS;
    bool is_global = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS && all != NONE;
    struct group group = {.size = lists_all || type == OTF2_GROUP_TYPE_COMM_GROUP ? size : 0,
                          .is_self = type == OTF2_GROUP_TYPE_COMM_SELF,
                          .ranked_by = is_global ? all : index,
                          .paradigm = paradigm};
    group.members = allocate(group.size, sizeof *group.members);
    for (uint32_t i = 0; i < group.size; i++)
        group.members[i] = lists_all ? required(trace, DEFINED_LOCATION, members[i])
                                     : member_of(trace, all, members[i]);
    if (lists_all)
        reading->all_of_paradigm[paradigm] = index + 1;
    define(trace, DEFINED_GROUP, self, index);
    ARRAY_ADD(trace->groups, group);
    return OTF2_CALLBACK_SUCCESS;
}

static void add_communicator(struct trace *trace, enum definition_kind kind, uint32_t self,
                             struct communicator communicator)
{
    if (communicator.group == NONE)
        return;
    if (!*communicator.name)
        communicator.name = trace_text(trace, "%s %" PRIu32, definition_names[kind], self);
    define(trace, kind, self, trace->communicators.count);
    ARRAY_ADD(trace->communicators, communicator);
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags)
{
    struct trace *trace = ((struct reading *)data)->trace;
    optional(trace, DEFINED_COMMUNICATOR, parent);
    add_communicator(
        trace, DEFINED_COMMUNICATOR, self,
        (struct communicator){text(trace, name), required(trace, DEFINED_GROUP, group), NONE});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_intercommunicator(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                              OTF2_GroupRef group, OTF2_GroupRef other_group,
                                              OTF2_CommRef common, OTF2_CommFlag flags)
{
    struct trace *trace = ((struct reading *)data)->trace;
    add_communicator(trace, DEFINED_COMMUNICATOR, self,
                     (struct communicator){text(trace, name), required(trace, DEFINED_GROUP, group),
                                           required(trace, DEFINED_GROUP, other_group)});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_window(void *data, OTF2_RmaWinRef self, OTF2_StringRef name,
                                   OTF2_CommRef communicator, OTF2_RmaWinFlag flags)
{
    struct trace *trace = ((struct reading *)data)->trace;
    uint32_t index = required(trace, DEFINED_COMMUNICATOR, communicator);
    if (index != NONE)
        add_communicator(trace, DEFINED_WINDOW, self,
                         (struct communicator){text(trace, name),
                                               trace->communicators.items[index].group, NONE});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_io_handle(void *data, OTF2_IoHandleRef self, OTF2_StringRef name,
                                      OTF2_IoFileRef file, OTF2_IoParadigmRef paradigm,
                                      OTF2_IoHandleFlag flags, OTF2_CommRef communicator,
                                      OTF2_IoHandleRef parent)
{
    struct trace *trace = ((struct reading *)data)->trace;
    optional(trace, DEFINED_COMMUNICATOR, communicator);
    define(trace, DEFINED_IO_HANDLE, self, 0);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric_member(void *data, OTF2_MetricMemberRef self,
                                          OTF2_StringRef name, OTF2_StringRef description,
                                          OTF2_MetricType source, OTF2_MetricMode mode,
                                          OTF2_Type type, OTF2_Base base, int64_t exponent,
                                          OTF2_StringRef unit)
{
    struct reading *reading = data;
    struct trace *trace = reading->trace;
    const char *mark = strstr(text(trace, description), &METRIC_ESTIMATE_MARK[1]);
    struct counter counter = {.name = text(trace, name),
                              .unit = text(trace, unit),
                              .scale = pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent),
                              .is_total =
                                  (mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ACCUMULATED,
                              .is_estimate = mark && strcmp(mark, &METRIC_ESTIMATE_MARK[1]) == 0};
    define(trace, DEFINED_METRIC_MEMBER, self, reading->members.count);
    ARRAY_ADD(reading->members,
              (struct member){counter, {.member = self, .mode = mode, .type = type}});
    return OTF2_CALLBACK_SUCCESS;
}

static void add_slot(struct reading *reading, struct counter counter, struct metric_slot slot)
{
    struct trace *trace = reading->trace;
    uint64_t meaning = hash_bytes(hash_text(counter.unit), &counter.scale, sizeof counter.scale);
    uint64_t scope = counter.host ? hash_text(counter.host) + 1 : 0;
    uint64_t *index = table_at(&reading->counters, hash_text(counter.name),
                               hash_add(hash_add(meaning, scope), counter.is_total));
    if (!*index) {
        ARRAY_ADD(trace->counters, counter);
        *index = trace->counters.count;
    }
    slot.counter = (uint32_t)*index - 1;
    trace->counters.items[slot.counter].is_estimate |= counter.is_estimate;
    ARRAY_ADD(trace->slots, slot);
}

static void add_metric(struct trace *trace, OTF2_MetricRef self, uint32_t slots)
{
    define(trace, DEFINED_METRIC, self, trace->metrics.count);
    ARRAY_ADD(trace->metrics, (struct metric){(uint32_t)trace->slots.count - slots, slots});
}

static OTF2_CallbackCode on_metric_class(void *data, OTF2_MetricRef self, uint8_t count,
                                         const OTF2_MetricMemberRef *members,
                                         OTF2_MetricOccurrence occurrence,
                                         OTF2_RecorderKind recorder)
{
    struct reading *reading = data;
    for (int i = 0; i < count; i++) {
        uint32_t index = required(reading->trace, DEFINED_METRIC_MEMBER, members[i]);
        if (index == NONE)
            return OTF2_CALLBACK_SUCCESS;
        add_slot(reading, reading->members.items[index].counter,
                 reading->members.items[index].slot);
    }
    add_metric(reading->trace, self, count);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric_instance(void *data, OTF2_MetricRef self,
                                            OTF2_MetricRef class_reference,
                                            OTF2_LocationRef recorder, OTF2_MetricScope scope_kind,
                                            uint64_t scope)
{
    struct reading *reading = data;
    struct trace *trace = reading->trace;
    uint32_t index = required(trace, DEFINED_METRIC, class_reference);
    required(trace, DEFINED_LOCATION, recorder);
    if (index == NONE)
        return OTF2_CALLBACK_SUCCESS;
    struct metric class = trace->metrics.items[index];
    for (uint32_t i = 0; i < class.slot_count; i++) {
        struct metric_slot slot = trace->slots.items[class.first_slot + i];
        struct counter counter = trace->counters.items[slot.counter];
        if (scope_kind == OTF2_SCOPE_SYSTEM_TREE_NODE)
            counter.host = node_name(reading, (uint32_t)scope);
        add_slot(reading, counter, slot);
    }
    add_metric(trace, self, class.slot_count);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_GlobalDefReaderCallbacks *definition_callbacks(void)
{
    OTF2_GlobalDefReaderCallbacks *set = OTF2_GlobalDefReaderCallbacks_New();
    if (!set)
        out_of_memory();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(set, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(set, on_string);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(set, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(set, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(set, on_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(set, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupPropertyCallback(set, on_process_property);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(set, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(set, on_region);
    OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback(set, on_source_line);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(set, on_context);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(set, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(set, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(set, on_intercommunicator);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(set, on_window);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(set, on_io_handle);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(set, on_metric_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(set, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(set, on_metric_instance);
    return set;
}

static void number_processes(struct trace *trace, uint32_t mpi_group)
{
    const struct group *ranks = mpi_group == NONE ? NULL : &trace->groups.items[mpi_group];
    trace->ranks = ranks && !trace->is_one_process ? ranks->size : 0;
    for (uint32_t rank = 0; rank < trace->ranks; rank++)
        if (ranks->members[rank] != NONE)
            trace->processes.items[trace->locations.items[ranks->members[rank]].process].rank =
                rank;
    uint32_t next = trace->ranks;
    ARRAY_EACH (process, trace->processes) {
        bool ranked = process->rank != NONE;
        process->number = ranked ? process->rank : process->threads ? next++ : NONE;
        process->label = ranked ? trace_text(trace, "rank %" PRIu32, process->rank) : process->name;
        if (process->end == PROCESS_MISSING && !process->partial)
            process->partial = "it is not in the trace";
    }
}

bool read_definitions(struct trace *trace)
{
    uint64_t bytes, count = 0;
    enum file_state state = inspect_file(trace, ".def", &bytes);
    if (state != FILE_WHOLE)
        return say_unreadable(trace, "its definitions are %s",
                              state == FILE_CUT ? "cut short" : "missing");
    struct reading reading = {.trace = trace};
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(trace->reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = definition_callbacks();
    uint64_t most = bytes ? bytes : UINT64_MAX;
    bool read = reader && !OTF2_GlobalDefReader_SetCallbacks(reader, callbacks, &reading) &&
                !OTF2_GlobalDefReader_ReadDefinitions(reader, most, &count) && count < most;
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    free(reading.nodes.items);
    free(reading.lines.items);
    free(reading.members.items);
    free(reading.regions.entries);
    free(reading.contexts.entries);
    free(reading.counters.entries);
    if (!read)
        return say_unreadable(trace, "its definitions are damaged");
    OTF2_Reader_CloseGlobalDefReader(trace->reader, reader);
    if (!trace->ticks_per_second)
        return say_unreadable(trace, "it does not say how fast its clock runs");
    number_processes(trace, reading.all_of_paradigm[OTF2_PARADIGM_MPI] - 1);
    return true;
}
