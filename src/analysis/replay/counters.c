// Turns a metric's values into readings.
#include "analysis/replay/replay.h"

#include <string.h>
#include <sys/param.h>

static double number_of(OTF2_Type type, uint64_t bits)
{
    double number;
    memcpy(&number, &bits, sizeof number);
    return type == OTF2_TYPE_DOUBLE  ? number
           : type == OTF2_TYPE_INT64 ? (double)(int64_t)bits
                                     : (double)bits;
}

// Integers are subtracted as integers, because a large total has more digits than a double.
static double difference(OTF2_Type type, uint64_t bits, uint64_t earlier)
{
    if (type == OTF2_TYPE_DOUBLE)
        return number_of(type, bits) - number_of(type, earlier);
    bool falls = type == OTF2_TYPE_INT64 ? (int64_t)bits < (int64_t)earlier : bits < earlier;
    return falls ? -(double)(earlier - bits) : (double)(bits - earlier);
}

// Members come round in the same order, so the search starts behind the last one.
static struct counter_state *state_for(struct lane *lane, uint64_t key, const struct event *event)
{
    for (size_t tried = 0; tried < lane->counters.count; tried++) {
        if (lane->next_counter >= lane->counters.count)
            lane->next_counter = 0;
        struct counter_state *state = &lane->counters.items[lane->next_counter++];
        if (state->key == key)
            return state;
    }
    return ARRAY_ADD(lane->counters, (struct counter_state){key, event->size, event->time});
}

void replay_metric(struct replay *replay, struct lane *lane, const struct event *event)
{
    struct trace *trace = replay->trace;
    const struct metric_slot *slot = &trace->slots.items[event->subject];
    const struct counter *counter = &trace->counters.items[slot->counter];
    struct counter_state *state = state_for(lane, pair_of(slot->counter, slot->member), event);
    struct reading reading = {.time = event->time,
                              .counter = slot->counter,
                              .value = number_of(slot->type, event->size) * counter->scale,
                              .ticks = event->time - MAX(state->time, lane->turn_start)};
    if (slot->mode == OTF2_METRIC_ACCUMULATED_START)
        reading.increase = difference(slot->type, event->size, state->bits) * counter->scale;
    else if (counter->is_total)
        reading.increase = reading.value;
    if (reading.increase < 0 && slot->mode == OTF2_METRIC_ACCUMULATED_START) {
        trace_fault(trace, FAULT_COUNTER, lane->location, event->time,
                    "%s falls from %.17g to %.17g", counter->name,
                    number_of(slot->type, state->bits), number_of(slot->type, event->size));
        reading.increase = 0;
    }
    state->bits = event->size;
    state->time = event->time;
    for (const struct observer *to = replay->observers; to < replay->observers_end; to++)
        if (to->reading)
            to->reading(to->self, lane, &reading);
}
