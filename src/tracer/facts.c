#include "tracer/facts.h"

#include "tracer/lock.h"

#include <stdarg.h>
#include <stdio.h>

static struct lock shared_lock;
static struct journal_lane shared_lane = {.holds_facts = true};

static uint64_t stamp_fact(void)
{
    uint64_t now = ticks_now(), bound = __atomic_load_n(&tracer.after_facts, __ATOMIC_RELAXED);
    while (bound <= now && !__atomic_compare_exchange_n(&tracer.after_facts, &bound, now + 1, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return now;
}

void fact_append(struct thread *thread, uint32_t kind, const void *head, size_t head_bytes,
                 const char *text)
{
    if (thread && !tracer.journal.ring_slots) {
        lane_append_text(&thread->lane, stamp_fact(), kind, head, head_bytes, text);
        return;
    }
    lock_take(&shared_lock);
    if (shared_lane.window || lane_acquire(&shared_lane, &tracer.journal, NO_LOCATION))
        lane_append_text(&shared_lane, stamp_fact(), kind, head, head_bytes, text);
    lock_give(&shared_lock);
}

void diagnose(const char *format, ...)
{
    char message[MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    say_once(tracer.run_folder, message);
    fact_append(NULL, RECORD_DIAGNOSTIC, NULL, 0, message);
}

void facts_reset_in_child(void)
{
    shared_lane = (struct journal_lane){.holds_facts = true};
    lock_give(&shared_lock);
}
