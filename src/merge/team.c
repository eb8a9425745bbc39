#include "merge/team.h"

#include "common/array.h"
#include "common/clock.h"
#include "common/cores.h"
#include "common/message.h"
#include "common/progress.h"
#include "merge/mailbox.h"

#include <pthread.h>
#include <stdlib.h>

// Questions and answers are held in memory for one batch at a time.
enum { BATCH_ITEMS = 1024, BATCH_ITEMS_MAX = 16384, THREADS_MAX = 128 };

static task_function *const tasks[] = {recover_task,       inspect_task,     read_definitions_task,
                                       extract_times_task, match_times_task, place_events_task};

static struct launch place;
static bool has_mailbox;
// Marks the letters of one batch, apart from any that a killed merge has left.
static uint64_t serial;
static ARRAY(uint32_t) helpers;

// The items FIRST, FIRST + STRIDE and so on of a batch, which one process does.
struct share {
    task_function *task;
    struct packet shared, *questions, *answers;
    size_t count, first, stride;
    size_t started;
    struct progress *progress;
    size_t done_before;
};

static void work_on(struct share *share, struct progress *progress)
{
    for (;;) {
        size_t turn = __atomic_fetch_add(&share->started, 1, __ATOMIC_RELAXED);
        size_t item = share->first + turn * share->stride;
        if (item >= share->count)
            return;
        if (progress)
            progress_update(progress, share->done_before + item);
        if (share->questions[item].length)
            share->task(share->shared, share->questions[item], &share->answers[item]);
    }
}

static void *work_unseen(void *share)
{
    work_on(share, NULL);
    return NULL;
}

static void do_share(struct share share)
{
    size_t cores = count_allowed_cores();
    pthread_t threads[THREADS_MAX];
    size_t running = 0;
    while (running + 1 < cores && running + 1 < THREADS_MAX && running + 1 < share.count &&
           pthread_create(&threads[running], NULL, work_unseen, &share) == 0)
        running++;
    work_on(&share, share.progress);
    while (running)
        pthread_join(threads[--running], NULL);
}

static void put_packets(struct packet *letter, const struct packet *packets,
                        const struct share *share)
{
    for (size_t item = share->first; item < share->count; item += share->stride)
        packet_put(letter, packets[item].bytes, packets[item].length);
}

static bool hand_over(uint32_t helper, const struct share *share)
{
    size_t task = 0;
    while (tasks[task] != share->task)
        task++;
    struct packet letter = {0};
    packet_put_number(&letter, serial);
    packet_put_number(&letter, task);
    packet_put(&letter, share->shared.bytes, share->shared.length);
    put_packets(&letter, share->questions, share);
    bool sent = mailbox_send(helper, &letter);
    free(letter.bytes);
    return sent;
}

static bool take_back(uint32_t helper, const struct share *share)
{
    struct packet letter;
    if (!mailbox_receive(helper, &letter))
        return false;
    bool answered = letter.length > 0 && packet_take_number(&letter) == serial;
    for (size_t item = share->first; answered && item < share->count; item += share->stride) {
        struct packet answer = packet_take_packet(&letter);
        share->answers[item] = packet_copy(answer);
    }
    free(letter.bytes);
    return answered;
}

static void do_batch(struct share share)
{
    // The leader is member 0, and takes over from any helper that fails.
    size_t members = helpers.count + 1 < share.count ? helpers.count + 1 : share.count;
    bool *handed = allocate(members, sizeof *handed);
    share.stride = members;
    serial = clock_ns(CLOCK_REALTIME);
    for (share.first = 1; share.first < members; share.first++)
        handed[share.first] = hand_over(helpers.items[share.first - 1], &share);
    share.first = 0;
    do_share(share);
    share.progress = NULL;
    for (share.first = members - 1; share.first > 0; share.first--) {
        uint32_t *helper = &helpers.items[share.first - 1];
        if (handed[share.first] && take_back(*helper, &share))
            continue;
        do_share(share);
        if (handed[share.first]) {
            say("rank %u of the merge has stopped answering; the others go on", *helper);
            *helper = helpers.items[--helpers.count];
        }
    }
    free(handed);
}

void team_do(const struct work *work)
{
    size_t batch = BATCH_ITEMS * (helpers.count + 1);
    batch = batch < BATCH_ITEMS_MAX ? batch : BATCH_ITEMS_MAX;
    struct packet *questions = allocate(2 * batch, sizeof *questions), *answers = questions + batch;
    struct progress progress = progress_begin(work->label, work->count);
    for (size_t start = 0; start < work->count; start += batch) {
        size_t count = work->count - start < batch ? work->count - start : batch;
        for (size_t i = 0; i < count; i++)
            work->ask(work->context, start + i, &questions[i]);
        do_batch((struct share){work->task, work->shared, questions, answers, count,
                                .progress = &progress, .done_before = start});
        for (size_t i = 0; i < count; i++) {
            if (answers[i].length)
                work->hear(work->context, start + i, answers[i]);
            free(questions[i].bytes);
            free(answers[i].bytes);
            questions[i] = answers[i] = (struct packet){0};
        }
    }
    progress_end(&progress);
    free(questions);
}

static bool answer_letter(struct packet letter)
{
    struct packet reply = {0};
    packet_put_number(&reply, packet_take_number(&letter));
    struct share share = {.task = tasks[packet_take_number(&letter)], .stride = 1};
    share.shared = packet_take_packet(&letter);
    ARRAY(struct packet) questions = {0};
    while (letter.taken < letter.length)
        ARRAY_ADD(questions, packet_take_packet(&letter));
    share.questions = questions.items;
    share.count = questions.count;
    share.answers = allocate(share.count, sizeof *share.answers);
    do_share(share);
    put_packets(&reply, share.answers, &share);
    // An empty letter fits even on a full disk, and gives the work back.
    bool sent = mailbox_send(0, &reply);
    if (!sent)
        mailbox_send(0, &(struct packet){0});
    for (size_t i = 0; i < share.count; i++)
        free(share.answers[i].bytes);
    free(share.answers);
    free(questions.items);
    free(reply.bytes);
    return sent;
}

static enum team_role help(void)
{
    struct packet letter = {0};
    mailbox_send(0, &letter);
    while (mailbox_receive(0, &letter)) {
        bool goes_on = letter.length && answer_letter(letter);
        free(letter.bytes);
        if (!goes_on)
            return TEAM_DISMISSED;
    }
    if (!mailbox_has_seen_anyone())
        return TEAM_LEADER; // the launcher's other ranks run something else
    say("rank 0 of the merge has stopped answering; run the merge again");
    return TEAM_ABANDONED;
}

bool team_join(const char *folder, const struct launch *launch)
{
    place = *launch;
    has_mailbox = mailbox_open(folder, launch->world_key, (uint32_t)launch->rank);
    return has_mailbox;
}

enum team_role team_assemble(void)
{
    if (!has_mailbox)
        return TEAM_LEADER;
    if (place.rank != 0)
        return help();
    for (uint32_t rank = 1; rank < place.size; rank++) {
        struct packet greeting;
        if (mailbox_receive(rank, &greeting)) {
            free(greeting.bytes);
            ARRAY_ADD(helpers, rank);
        }
    }
    if (helpers.count + 1 < place.size)
        say("only %zu of the launcher's %u ranks have joined the merge; all must see its folder",
            helpers.count + 1, place.size);
    return TEAM_LEADER;
}

void team_dismiss(void)
{
    ARRAY_EACH (helper, helpers)
        mailbox_send(*helper, &(struct packet){0});
    free(helpers.items);
    helpers.items = NULL;
    helpers.count = 0;
    if (has_mailbox)
        mailbox_close();
    has_mailbox = false;
}
