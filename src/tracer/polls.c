#include "tracer/polls.h"

#include "tracer/probe.h"

// New records are begun every few milliseconds, so that a timeline still shows when it polled.
enum { FOLD_TICKS = 1 << 24 };

static struct polls_record *open_record(const struct poll_run *run, const struct call_head *head)
{
    for (uint32_t i = 0; i < run->open; i++)
        if (run->records[i]->head.site == head->site &&
            run->records[i]->head.region == head->region)
            return run->records[i];
    return NULL;
}

static void add_to(struct polls_record *record, const struct poll *poll, uint64_t now)
{
    record->ticks_inside += now - poll->entered;
    record->last_leave = now;
    record->calls++;
}

static bool begin_record(struct thread *thread, const struct poll *poll, uint64_t now)
{
    struct poll_run *run = &thread->polls;
    struct journal_lane *lane = &thread->lane;
    uint32_t words =
        WORDS_OF(struct polls_record) + (thread->counters ? counters_sum_words(thread) : 0);
    if (words > RECORD_WORDS_MAX || lane_used(lane) + words >= SLOT_WORDS)
        return false;
    // It is built beyond the ENTER, which must stay whole until we know that it can go.
    struct polls_record *record = (void *)(lane->window->words + lane_used(lane) + 1);
    memset(record, 0, words * sizeof(uint64_t));
    if (thread->counters && !counters_add_poll(thread, poll->entered, now, record->counter_sums))
        return false;
    record->head = poll->head;
    add_to(record, poll, now);
    lane_publish(lane, poll->enter.start.position);
    record = memmove(lane->window->words + lane_used(lane) + 1, record, words * sizeof(uint64_t));
    lane_commit(lane, poll->entered, RECORD_POLLS, words);
    if (run->open == POLL_PLACES_MAX)
        run->open = 0;
    if (!run->open)
        run->started = now;
    run->records[run->open++] = record;
    return true;
}

static bool fold(struct thread *thread, const struct poll *poll, uint64_t now)
{
    struct poll_run *run = &thread->polls;
    if (now - run->started > FOLD_TICKS)
        run->open = 0;
    struct polls_record *record = open_record(run, &poll->head);
    if (!record)
        return begin_record(thread, poll, now);
    if (thread->counters && !counters_add_poll(thread, poll->entered, now, record->counter_sums))
        return false;
    lane_publish(&thread->lane, poll->enter.start.position);
    add_to(record, poll, now);
    return true;
}

void poll_leave_empty(struct thread *thread, const struct poll *poll, bool bystander)
{
    struct poll_run *run = &thread->polls;
    struct journal_lane *lane = &thread->lane;
    uint64_t now = ticks_now();
    if (poll->enter.start.position != run->end)
        run->length = run->open = 0;
    bool is_long = run->length >= POLLS_KEPT_WHOLE;
    if (!is_long && !bystander && tracer.settings.of[SETTING_POLLS].number == POLLS_FOLD)
        run->length++;
    if (!is_long || !lane_can_take_back(lane, poll->enter) || now < poll->entered ||
        !fold(thread, poll, now)) {
        run->open = 0;
        lane_append(lane, counters_record(thread, now), RECORD_LEAVE, NULL, 0);
    }
    run->end = lane_mark(lane).position;
}
