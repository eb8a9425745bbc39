// Reads what one process contributes to the definitions of the merged archive.
#include "common/files.h"
#include "common/layout.h"
#include "merge/definitions.h"
#include "merge/job.h"
#include "merge/team.h"

#include <stdlib.h>

static bool group_is_sound(const struct group_identity *group, const struct identity *identity)
{
    return group->size <= PROCESSES_MAX && group->listed <= group->size &&
           (uint64_t)group->first_listed + group->listed <= identity->members.count;
}

static bool communicators_are_sound(const struct identity *identity)
{
    ARRAY_EACH (comm, identity->comms)
        if (comm->rank >= comm->local.size || !group_is_sound(&comm->local, identity) ||
            !group_is_sound(&comm->remote, identity))
            return false;
    return true;
}

static int compare_references(const void *first, const void *second)
{
    return compare_numbers(((const struct comm_identity *)first)->reference,
                           ((const struct comm_identity *)second)->reference);
}

void read_definitions_task(struct packet shared, struct packet question, struct packet *answer)
{
    const char *run = packet_take_text(&shared), *name = packet_take_text(&question);
    char folder[PATH_MAX], anchor[PATH_MAX];
    struct identity identity = {0};
    word_list rows = {0};
    const char *problem = path_format(folder, "%s/%s", run, name) &&
                                  path_format(anchor, "%s/" PROCESS_ARCHIVE ".otf2", folder)
                              ? identity_read(&identity, folder)
                              : "its path is too long";
    if (!problem)
        problem = communicators_are_sound(&identity) ? definitions_read(anchor, &rows)
                                                     : "its communicators make no sense";
    if (identity.comms.count)
        qsort(identity.comms.items, identity.comms.count, sizeof *identity.comms.items,
              compare_references);
    packet_put_text(answer, problem);
    packet_put(answer, rows.items, rows.count * sizeof *rows.items);
    packet_put(answer, identity.comms.items, identity.comms.count * sizeof *identity.comms.items);
    packet_put(answer, identity.members.items, identity.members.count * sizeof(int32_t));
    free(rows.items);
    identity_free(&identity);
}
