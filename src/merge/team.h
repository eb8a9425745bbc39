// Shares out work that is done once for each process of a job: among this host's cores, and among
// the helpers when the merge runs under a launcher.
#pragma once

#include "common/launcher.h"
#include "merge/packet.h"

#include <stdbool.h>

// A task knows nothing but its packets and the files that they name, and may be repeated.
typedef void task_function(struct packet shared, struct packet question, struct packet *answer);
task_function recover_task, inspect_task, read_definitions_task, extract_times_task,
    match_times_task, place_events_task;

struct work {
    task_function *task;
    const char *label; // of the progress bar
    size_t count;
    struct packet shared;
    // Both are called on the caller's thread, in order. An item with no question is passed over.
    void (*ask)(void *context, size_t item, struct packet *question);
    void (*hear)(void *context, size_t item, struct packet answer);
    void *context;
};

void team_do(const struct work *work);

// Every process of a launch calls these two in turn, with a folder that they all see. Rank 0
// returns from team_assemble as the leader, and the others when it has dismissed them.
enum team_role { TEAM_LEADER, TEAM_DISMISSED, TEAM_ABANDONED };
bool team_join(const char *folder, const struct launch *launch);
enum team_role team_assemble(void);
void team_dismiss(void);
