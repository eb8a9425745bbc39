// The Trace Event Format of Chrome, which Perfetto reads. A process is a rank, times are
// microseconds.
#include "analysis/export/writer.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The members of OBJECT, which this frees, as text without the braces.
static char *members_of(json_t *object)
{
    char *text = json_dumps(object, JSON_COMPACT | JSON_EMBED | JSON_ENSURE_ASCII);
    if (!text)
        out_of_memory();
    json_decref(object);
    return text;
}

static uint32_t process_id(struct trace *trace, uint32_t location)
{
    uint32_t number = location_process(trace, location)->number;
    return number == NONE
               ? (uint32_t)trace->processes.count + trace->locations.items[location].process
               : number;
}

// Perfetto wants thread ids that are unique in the trace, and gives 0 a meaning of its own.
static char *location_members(struct trace *trace, uint32_t location)
{
    return format_text(",\"pid\":%" PRIu32 ",\"tid\":%zu", process_id(trace, location),
                       2 * trace->processes.count + location + 1);
}

// Leaves "args" open.
static char *named_members(const char *name, const char *category, const char *caller,
                           struct source_line line)
{
    json_t *arguments = json_pack("{ss}", "caller", caller);
    if (line.line) {
        json_object_set_new(arguments, "file", json_string(line.file));
        json_object_set_new(arguments, "line", json_integer(line.line));
    }
    char *text =
        members_of(json_pack("{ss ss so}", "name", name, "cat", category, "args", arguments));
    text[strlen(text) - 1] = '\0';
    return text;
}

static char *site_members(struct trace *trace, uint32_t site)
{
    const struct region *region = site_region(trace, site);
    return named_members(region->name, region_kind_names[region->kind],
                         context_function(trace, trace->sites.items[site].context),
                         site_line(trace, site));
}

static char *context_members(struct trace *trace, uint32_t index)
{
    const struct context *context = &trace->contexts.items[index];
    return named_members(context_function(trace, index), "sample",
                         context_function(trace, context->parent), context_line(trace, index));
}

static char *counter_members(struct trace *trace, uint32_t index)
{
    const struct counter *counter = &trace->counters.items[index];
    char *name = format_text("%s%s%s%s%s%s", counter->name, *counter->unit ? " in " : "",
                             counter->unit, counter->is_total ? " per second" : "",
                             counter->host ? " on " : "", counter->host ? counter->host : "");
    char *text = members_of(json_pack("{ss}", "name", name));
    free(name);
    return text;
}

// Ends with a comma. PHASE may bring further members with it.
static void begin_record(struct writer *writer, const char *phase, uint32_t location,
                         int64_t nanoseconds)
{
    write_text(writer, writer->records++ ? ",\n{\"ph\":" : "{\"ph\":");
    write_text(writer, phase);
    write_made(writer, &writer->locations, location, location_members);
    write_text(writer, ",\"ts\":");
    write_fixed(writer, nanoseconds, 3);
    write_text(writer, ",");
}

static void write_members(struct writer *writer, json_t *object)
{
    char *members = members_of(object);
    write_text(writer, members);
    write_text(writer, "}");
    free(members);
}

static void on_leave(void *self, const struct lane *lane, const struct frame *frame,
                     const struct event *event)
{
    struct writer *writer = self;
    if (!is_selected(writer->selection, lane->location, frame->enter, event->time))
        return;
    int64_t start = nanoseconds_at(writer, frame->enter);
    begin_record(writer, "\"X\"", lane->location, start);
    write_text(writer, "\"dur\":");
    write_fixed(writer, nanoseconds_at(writer, event->time) - start, 3);
    write_text(writer, ",");
    write_made(writer, &writer->sites, frame->site, site_members);
    if (frame->calls != 1 || event->detail)
        fprintf(writer->stream, ",\"calls\":%" PRIu64 ",\"cut_short\":%s,\"failed\":%s",
                frame->calls, event->detail & LEAVE_CUT_SHORT ? "true" : "false",
                event->detail & LEAVE_FAILED ? "true" : "false");
    write_text(writer, "}}");
}

static void on_message(void *self, const struct message *message)
{
    struct writer *writer = self;
    if (!is_selected(writer->selection, message->sender, message->sent, message->received) ||
        !writer->selection->has_location[message->receiver])
        return;
    uint64_t id = writer->records;
    int64_t sent = nanoseconds_at(writer, message->sent),
            received = nanoseconds_at(writer, message->received);
    // A flow binds to the call around it, and a receive is stamped at its call's very end.
    for (int end = 0; end < 2; end++) {
        begin_record(writer, end ? "\"f\",\"bp\":\"e\"" : "\"s\"",
                     end ? message->receiver : message->sender,
                     end && received > sent ? received - 1 : sent);
        write_text(writer, "\"name\":\"message\",\"cat\":\"mpi\",\"id\":");
        write_integer(writer, id);
        write_text(writer, ",\"args\":{\"bytes\":");
        write_integer(writer, message->bytes);
        write_text(writer, ",\"tag\":");
        write_integer(writer, message->tag);
        write_text(writer, "}}");
    }
}

// A counter's value holds from its time on, so a rate is stamped at the start of its interval.
static void on_reading(void *self, const struct lane *lane, const struct reading *reading)
{
    struct writer *writer = self;
    bool is_total = writer->trace->counters.items[reading->counter].is_total;
    uint64_t start = reading->time - (is_total ? reading->ticks : 0);
    if (!is_selected(writer->selection, lane->location, start, reading->time) ||
        (is_total && !reading->ticks))
        return;
    double value = is_total ? reading->increase / trace_seconds(writer->trace, reading->ticks)
                            : reading->value;
    if (!isfinite(value))
        return;
    begin_record(writer, "\"C\"", lane->location, nanoseconds_at(writer, start));
    write_made(writer, &writer->counters, reading->counter, counter_members);
    uint32_t thread = writer->trace->locations.items[lane->location].thread;
    if (thread == NONE)
        fprintf(writer->stream, ",\"args\":{\"value\":%.9g}}", value);
    else
        fprintf(writer->stream, ",\"args\":{\"thread %" PRIu32 "\":%.9g}}", thread, value);
}

static void on_note(void *self, const struct lane *lane, const struct event *event)
{
    struct writer *writer = self;
    if (!is_selected(writer->selection, lane->location, event->time, event->time) ||
        (event->kind != EVENT_SAMPLE && !mark_name(event)))
        return;
    begin_record(writer, "\"i\",\"s\":\"t\"", lane->location, nanoseconds_at(writer, event->time));
    if (event->kind == EVENT_SAMPLE) {
        write_made(writer, &writer->contexts, event->subject, context_members);
        write_text(writer, "}}");
        return;
    }
    const char *reason =
        event->kind == EVENT_GAP ? writer->trace->strings.items[event->subject] : NULL;
    write_members(writer, json_pack("{ss ss s{ss*}}", "name", mark_name(event), "cat", "tracer",
                                    "args", "reason", reason));
}

static void write_names(struct writer *writer, uint32_t index)
{
    const struct location *location = &writer->trace->locations.items[index];
    if (location->thread == 0 || location_process(writer->trace, index)->number == NONE) {
        begin_record(writer, "\"M\"", index, 0);
        write_members(writer, json_pack("{ss s{ss}}", "name", "process_name", "args", "name",
                                        location_process(writer->trace, index)->label));
    }
    begin_record(writer, "\"M\"", index, 0);
    write_members(writer,
                  json_pack("{ss s{ss}}", "name", "thread_name", "args", "name", location->name));
}

bool export_chrome(struct trace *trace, const struct selection *selection, FILE *stream)
{
    struct writer writer = writer_new(trace, selection, stream);
    write_text(&writer, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    for (uint32_t i = 0; i < trace->locations.count; i++)
        if (selection->has_location[i])
            write_names(&writer, i);
    bool is_read =
        writer_run(&writer, (struct observer){&writer, .leave = on_leave, .reading = on_reading,
                                              .note = on_note, .message = on_message});
    fputs("\n]}\n", stream);
    return is_read;
}
