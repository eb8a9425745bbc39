// One table for all kinds of record, as RFC 4180 has it. Times are in seconds.
#include "analysis/export/writer.h"

#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HEADINGS "kind,rank,thread,start,end,name,caller,file,line,depth,peer,tag,value\n"

// A spreadsheet runs a cell that looks like a formula, even in quotes, unless an apostrophe leads
// it.
static char *cell_of(const char *text)
{
    char *cell = allocate(2 * strlen(text) + 4, 1), *end = cell;
    const char *first = text + strspn(text, " ");
    if (!*text)
        return cell;
    *end++ = '"';
    if (*first && strchr("=+-@", *first))
        *end++ = '\'';
    for (; *text; text++) {
        if (*text == '"')
            *end++ = '"';
        *end++ = *text;
    }
    *end = '"';
    text_make_printable(cell);
    return cell;
}

// The columns from name to line.
static char *name_cells(const char *name, const char *caller, struct source_line line)
{
    char *cells[] = {cell_of(name), cell_of(caller), cell_of(line.line ? line.file : "")};
    char *text = format_text("%s,%s,%s,%.0" PRIu32 ",", cells[0], cells[1], cells[2], line.line);
    for (size_t i = 0; i < LENGTH_OF(cells); i++)
        free(cells[i]);
    return text;
}

static char *plain_name_cells(const char *name)
{
    return name_cells(name, "", (struct source_line){"", 0});
}

static char *site_cells(struct trace *trace, uint32_t site)
{
    return name_cells(site_region(trace, site)->name,
                      context_function(trace, trace->sites.items[site].context),
                      site_line(trace, site));
}

static char *context_cells(struct trace *trace, uint32_t index)
{
    const struct context *context = &trace->contexts.items[index];
    return name_cells(context_function(trace, index), context_function(trace, context->parent),
                      context_line(trace, index));
}

static char *counter_cells(struct trace *trace, uint32_t index)
{
    const struct counter *counter = &trace->counters.items[index];
    return name_cells(counter->name, counter->host ? counter->host : "",
                      (struct source_line){"", 0});
}

static char *communicator_cells(struct trace *trace, uint32_t index)
{
    return plain_name_cells(trace->communicators.items[index].name);
}

static char *location_cells(struct trace *trace, uint32_t location)
{
    uint32_t thread = trace->locations.items[location].thread;
    if (thread == NONE)
        return format_text(",,,");
    return format_text(",%" PRIu32 ",%" PRIu32 ",", location_process(trace, location)->number,
                       thread);
}

// Writes the columns up to "end", unless the record is not selected.
static bool begin_row(struct writer *writer, const char *kind, uint32_t location, uint64_t start,
                      uint64_t end)
{
    if (!is_selected(writer->selection, location, start, end))
        return false;
    write_text(writer, kind);
    write_made(writer, &writer->locations, location, location_cells);
    write_fixed(writer, nanoseconds_at(writer, start), 9);
    write_text(writer, ",");
    write_fixed(writer, nanoseconds_at(writer, end), 9);
    write_text(writer, ",");
    return true;
}

static void on_leave(void *self, const struct lane *lane, const struct frame *frame,
                     const struct event *event)
{
    struct writer *writer = self;
    const char *kind = event->detail & LEAVE_CUT_SHORT ? "unfinished_call" : "call";
    if (!begin_row(writer, kind, lane->location, frame->enter, event->time))
        return;
    write_made(writer, &writer->sites, frame->site, site_cells);
    write_integer(writer, lane->stack.count - 1);
    write_text(writer, ",,,");
    write_integer(writer, frame->calls);
    write_text(writer, "\n");
}

static void on_message(void *self, const struct message *message)
{
    struct writer *writer = self;
    if (!begin_row(writer, "message", message->sender, message->sent, message->received))
        return;
    write_made(writer, &writer->communicators, message->communicator, communicator_cells);
    write_text(writer, ",");
    write_integer(writer, location_process(writer->trace, message->receiver)->number);
    write_text(writer, ",");
    write_integer(writer, message->tag);
    write_text(writer, ",");
    write_integer(writer, message->bytes);
    write_text(writer, "\n");
}

static void on_wait(void *self, const struct wait *wait)
{
    struct writer *writer = self;
    if (!is_waiting(writer->trace, wait) ||
        !begin_row(writer, wait_names[wait->kind], wait->waiter.location, wait->waiter.time,
                   wait->cause.time))
        return;
    write_made(writer, &writer->sites, wait->waiter.site, site_cells);
    write_text(writer, ",");
    write_integer(writer, location_process(writer->trace, wait->cause.location)->number);
    write_text(writer, ",,\n");
}

static void on_reading(void *self, const struct lane *lane, const struct reading *reading)
{
    struct writer *writer = self;
    bool is_total = writer->trace->counters.items[reading->counter].is_total;
    if (!begin_row(writer, is_total ? "count" : "gauge", lane->location,
                   reading->time - (is_total ? reading->ticks : 0), reading->time))
        return;
    write_made(writer, &writer->counters, reading->counter, counter_cells);
    fprintf(writer->stream, ",,,%.15g\n", is_total ? reading->increase : reading->value);
}

static void on_note(void *self, const struct lane *lane, const struct event *event)
{
    struct writer *writer = self;
    const char *kind = event->kind == EVENT_SAMPLE ? "sample" : mark_name(event);
    if (!kind || !begin_row(writer, kind, lane->location, event->time,
                            event->kind == EVENT_FLUSH ? event->size : event->time))
        return;
    if (event->kind == EVENT_SAMPLE) {
        write_made(writer, &writer->contexts, event->subject, context_cells);
    } else {
        char *cells = plain_name_cells(
            event->kind == EVENT_GAP ? writer->trace->strings.items[event->subject] : "");
        write_text(writer, cells);
        free(cells);
    }
    write_text(writer, ",,,\n");
}

bool export_csv(struct trace *trace, const struct selection *selection, FILE *stream)
{
    struct writer writer = writer_new(trace, selection, stream);
    write_text(&writer, HEADINGS);
    return writer_run(&writer,
                      (struct observer){&writer, .leave = on_leave, .reading = on_reading,
                                        .note = on_note, .message = on_message, .wait = on_wait});
}
