#include "analysis/export/writer.h"

#include <stdlib.h>

struct writer writer_new(struct trace *trace, const struct selection *selection, FILE *stream)
{
    return (struct writer){trace, selection, stream,
                           .nanoseconds_per_tick = 1e9 / (double)trace->ticks_per_second};
}

bool writer_run(struct writer *writer, struct observer observer)
{
    struct pass_totals totals;
    bool is_read = pass_run(writer->trace, &observer, 1, &totals);
    struct texts *all[] = {&writer->locations, &writer->sites, &writer->contexts, &writer->counters,
                           &writer->communicators};
    for (size_t i = 0; i < LENGTH_OF(all); i++) {
        ARRAY_EACH (text, all[i]->of_index)
            free(*text);
        free(all[i]->of_index.items);
    }
    return is_read;
}

void write_made(struct writer *writer, struct texts *texts, uint32_t index,
                char *(*make)(struct trace *trace, uint32_t index))
{
    while (texts->of_index.count <= index)
        ARRAY_ADD(texts->of_index, NULL);
    if (!texts->of_index.items[index])
        texts->of_index.items[index] = make(writer->trace, index);
    write_text(writer, texts->of_index.items[index]);
}

static void write_digits(struct writer *writer, uint64_t number, int decimals)
{
    char digits[32], *end = digits + sizeof digits, *first = end;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
        if (--decimals == 0)
            *--first = '.';
    } while (number || decimals >= 0);
    fwrite_unlocked(first, 1, (size_t)(end - first), writer->stream);
}

void write_integer(struct writer *writer, uint64_t number)
{
    write_digits(writer, number, 0);
}

void write_fixed(struct writer *writer, int64_t nanoseconds, int decimals)
{
    if (nanoseconds < 0)
        write_text(writer, "-");
    write_digits(writer, (uint64_t)llabs(nanoseconds), decimals);
}

const char *mark_name(const struct event *event)
{
    return event->kind == EVENT_FLUSH       ? "flush"
           : event->kind == EVENT_GAP       ? "gap"
           : event->kind != EVENT_RECORDING ? NULL
           : event->detail                  ? "resume"
                                            : "pause";
}
