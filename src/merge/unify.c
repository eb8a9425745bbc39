// Maps each process's definitions to those of the merged archive.
#include "merge/job.h"

#include "common/trace_names.h"
#include "merge/communicators.h"
#include "merge/findings.h"
#include "merge/places.h"
#include "merge/team.h"

#include <stdlib.h>
#include <string.h>

struct local_comm {
    struct route route;
    const struct comm_identity *identity;
    uint64_t windows, handles; // how many it has had
};

// The state of one process's mapping. The arrays are kept for the next.
struct unification {
    struct job *job;
    struct catalogue *catalogue;

    uint32_t process;
    const struct comm_identity *identities, *identities_end;
    const int32_t *listed_members;
    ARRAY(uint32_t) map[SPACE_COUNT];
    ARRAY(const uint64_t *) local_groups;
    ARRAY(struct local_comm) comms;
    ARRAY(uint32_t) topology_ranks, neighbourhood_regions;
    uint64_t own_locations[UINT8_MAX + 1]; // those that it has added to each paradigm's group
    word_list fields;
};

static struct definition *locations_of_paradigm(struct catalogue *catalogue, uint64_t paradigm)
{
    return catalogue_add_keyed(
        catalogue, KIND_GROUP,
        FIELDS(catalogue_add_text(catalogue, ""), OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm, 0),
        FIELDS(paradigm));
}

// Returns NULL for a group of MPI, whose members only the whole job knows.
static struct definition *define_group(struct unification *unification, uint64_t *fields,
                                       size_t count)
{
    uint64_t type = fields[GROUP_TYPE], paradigm = fields[GROUP_PARADIGM];
    if (type != OTF2_GROUP_TYPE_COMM_LOCATIONS && type != OTF2_GROUP_TYPE_COMM_GROUP)
        return catalogue_add(unification->catalogue, KIND_GROUP, fields, count);
    if (paradigm == OTF2_PARADIGM_MPI)
        return NULL;
    struct definition *all = locations_of_paradigm(unification->catalogue, paradigm);
    uint64_t *own = &unification->own_locations[paradigm];
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
        for (size_t i = GROUP_MEMBERS; i < count; i++, ++*own)
            definition_add_field(all, fields[i]);
        return all;
    }
    for (size_t i = GROUP_MEMBERS; i < count; i++)
        fields[i] += row_fields(all->row.items) - GROUP_MEMBERS - *own;
    return catalogue_add(unification->catalogue, KIND_GROUP, fields, count);
}

static struct definition *define_private(struct unification *unification, enum kind kind,
                                         const uint64_t *fields, size_t count)
{
    return catalogue_add_keyed(
        unification->catalogue, kind, fields, count,
        FIELDS(unification->process, unification->map[space_of_kind(kind)].count, 0));
}

static struct local_comm *shared_comm(struct unification *unification, uint64_t reference)
{
    struct local_comm *comm = is_undefined(reference) ? NULL : &unification->comms.items[reference];
    return comm && comm->route.communicator != NO_PROCESS ? comm : NULL;
}

static struct definition *define_comm(struct unification *unification, enum kind kind,
                                      const uint64_t *local, uint64_t *fields, size_t count)
{
    uint64_t reference = unification->comms.count;
    struct local_comm *comm =
        ARRAY_ADD(unification->comms, (struct local_comm){.route.communicator = NO_PROCESS});
    const struct comm_identity *identity = unification->identities;
    if (identity < unification->identities_end && identity->reference == reference &&
        unification->job->has_ranks) {
        comm->identity = unification->identities++;
        struct definition *definition =
            communicator_define(unification->job, unification->process, kind, fields, count,
                                identity, unification->listed_members, &comm->route);
        // A copy shares its parent's list of members.
        const struct local_comm *parent =
            kind == KIND_COMM ? shared_comm(unification, local[COMM_PARENT]) : NULL;
        if (parent && parent->identity->local.first_listed == identity->local.first_listed)
            unification->job->communicators.items[comm->route.communicator].original =
                parent->route.communicator;
        return definition;
    }
    const uint64_t *group =
        is_undefined(local[COMM_GROUP]) ? NULL : unification->local_groups.items[local[COMM_GROUP]];
    if (group && group[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_SELF && kind == KIND_COMM &&
        is_undefined(local[COMM_PARENT]) && *catalogue_text(unification->catalogue, *fields))
        return catalogue_add(unification->catalogue, kind, fields, count);
    // An MPI communicator without an identity is one whose making the process did not record.
    for (size_t i = COMM_GROUP; i <= (kind == KIND_COMM ? COMM_GROUP : INTER_COMM_SECOND_GROUP);
         i++)
        if (is_undefined(fields[i]))
            fields[i] = catalogue_add(unification->catalogue, KIND_GROUP,
                                      FIELDS(catalogue_add_text(unification->catalogue, ""),
                                             OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0,
                                             unification->process))
                            ->reference;
    return define_private(unification, kind, fields, count);
}

// The kth window or file handle on a communicator is the same in all its members.
static struct definition *define_collective_object(struct unification *unification, enum kind kind,
                                                   const uint64_t *local, const uint64_t *fields,
                                                   size_t count)
{
    struct local_comm *comm =
        shared_comm(unification, local[kind == KIND_WINDOW ? WINDOW_COMM : IO_HANDLE_COMM]);
    if (!comm)
        return define_private(unification, kind, fields, count);
    uint64_t ordinal = kind == KIND_WINDOW ? comm->windows++ : comm->handles++;
    return catalogue_add_keyed(unification->catalogue, kind, fields, count,
                               FIELDS(comm->route.communicator, ordinal));
}

// LOCAL has the process's references, and FIELDS the merged ones.
static struct definition *define(struct unification *unification, enum kind kind,
                                 const uint64_t *local, uint64_t *fields, size_t count)
{
    struct catalogue *catalogue = unification->catalogue;
    struct job *job = unification->job;
    switch (kind) {
    case KIND_PARADIGM:
        return catalogue_add_keyed(catalogue, kind, fields, count, fields, 1);
    case KIND_SYSTEM_NODE:
        if (is_undefined(fields[NODE_PARENT]))
            return places_define_root(catalogue, fields[FIELD_NAME]);
        break;
    case KIND_LOCATION_GROUP:
        return places_define_process(job, unification->process, fields);
    case KIND_LOCATION:
        places_define_location(job, unification->process, fields);
        return NULL;
    case KIND_REGION:
        job->stamp.has_calls = true;
        if (strcasestr(catalogue_text(catalogue, fields[FIELD_NAME]), "neighbor"))
            ARRAY_ADD(unification->neighbourhood_regions,
                      (uint32_t)unification->map[OTF2_MAPPING_REGION].count);
        break;
    case KIND_GROUP:
        ARRAY_ADD(unification->local_groups, local);
        return define_group(unification, fields, count);
    case KIND_COMM:
    case KIND_INTER_COMM:
        return define_comm(unification, kind, local, fields, count);
    case KIND_WINDOW:
    case KIND_IO_HANDLE:
        return define_collective_object(unification, kind, local, fields, count);
    case KIND_TOPOLOGY: {
        const struct local_comm *comm = shared_comm(unification, local[TOPOLOGY_COMM]);
        ARRAY_ADD(unification->topology_ranks, comm ? comm->route.rank : 0);
        return catalogue_add_keyed(catalogue, kind, fields, count, fields + 1, count - 1);
    }
    case KIND_COORDINATE:
        if (!is_undefined(local[COORDINATE_TOPOLOGY]))
            fields[COORDINATE_RANK] = unification->topology_ranks.items[local[COORDINATE_TOPOLOGY]];
        break;
    case KIND_LOCATION_GROUP_PROPERTY:
        if (fields[PROPERTY_TYPE] == OTF2_TYPE_STRING &&
            strncmp(catalogue_text(catalogue, fields[PROPERTY_NAME]), PROCESS_PROPERTY_DIAGNOSTIC,
                    strlen(PROCESS_PROPERTY_DIAGNOSTIC)) == 0)
            findings_add(&job->diagnostics, catalogue_text(catalogue, fields[PROPERTY_VALUE]),
                         unification->process);
        break;
    default:
        break;
    }
    return catalogue_add(catalogue, kind, fields, count);
}

static void unify_row(struct unification *unification, const uint64_t *row)
{
    enum kind kind = row_kind(row);
    const uint64_t *local = row + 1;
    word_list *fields = &unification->fields;
    fields->count = 0;
    for (size_t i = 0; i < row_fields(row); i++) {
        enum space space = space_of_field(kind, local, i);
        ARRAY_ADD(*fields, space == SPACE_NONE || is_undefined(local[i]) ? local[i]
                           : space == (enum space)OTF2_MAPPING_LOCATION
                               ? location_of(unification->process, local[i])
                               : unification->map[space].items[local[i]]);
    }
    struct definition *definition = define(unification, kind, local, fields->items, fields->count);
    // One member may have named what the earlier ones left nameless.
    if ((kind == KIND_COMM || kind == KIND_INTER_COMM || kind == KIND_WINDOW) &&
        !*catalogue_text(unification->catalogue, fields_of(definition)[FIELD_NAME]))
        fields_of(definition)[FIELD_NAME] = fields->items[FIELD_NAME];
    if (space_of_kind(kind) != SPACE_NONE)
        ARRAY_ADD(unification->map[space_of_kind(kind)],
                  definition ? (uint32_t)definition->reference : OTF2_UNDEFINED_UINT32);
}

static void keep_mapping(struct unification *unification, struct process *process)
{
    struct packet packet = {0};
    for (size_t space = 0; space < OTF2_MAPPING_MAX; space++)
        packet_put(&packet, unification->map[space].items,
                   unification->map[space].count * sizeof(uint32_t));
    process->mappings = packet_copy(packet);
    free(packet.bytes);
    struct route *routes = allocate(unification->comms.count, sizeof *routes);
    for (size_t i = 0; i < unification->comms.count; i++)
        routes[i] = unification->comms.items[i].route;
    packet_put(&process->routes, routes, unification->comms.count * sizeof *routes);
    packet_put(&process->routes, unification->neighbourhood_regions.items,
               unification->neighbourhood_regions.count * sizeof(uint32_t));
    free(routes);
}

static void unify_process(struct unification *unification, uint32_t number, struct packet answer)
{
    size_t words, identities;
    const uint64_t *rows = packet_take(&answer, sizeof *rows, &words);
    unification->process = number;
    unification->identities = packet_take(&answer, sizeof(struct comm_identity), &identities);
    unification->identities_end = unification->identities + identities;
    unification->listed_members = packet_take(&answer, 1, NULL);
    for (size_t space = 0; space < SPACE_COUNT; space++)
        unification->map[space].count = 0;
    memset(unification->own_locations, 0, sizeof unification->own_locations);
    unification->local_groups.count = unification->comms.count = 0;
    unification->topology_ranks.count = unification->neighbourhood_regions.count = 0;
    for (const uint64_t *row = rows; row < rows + words; row += 1 + row_fields(row))
        unify_row(unification, row);
    keep_mapping(unification, &unification->job->processes.items[number]);
    unification->job->stamp.processes++;
}

static void ask(void *context, size_t item, struct packet *question)
{
    const struct process *process = &((struct unification *)context)->job->processes.items[item];
    if (process->is_present)
        packet_put_text(question, process->name);
}

static void hear(void *context, size_t item, struct packet answer)
{
    struct unification *unification = context;
    struct process *process = &unification->job->processes.items[item];
    const char *problem = packet_take_text(&answer);
    process->is_present = !*problem;
    if (process->is_present)
        unify_process(unification, (uint32_t)item, answer);
    else
        process->problem = format_text("%s", problem);
}

void unify_definitions(struct job *job)
{
    job->catalogue = catalogue_new();
    job->stamp.has_calls = job->has_ranks;
    places_reserve(job);
    // The groups of communicators index this one, so it comes first.
    struct definition *ranks =
        job->has_ranks ? locations_of_paradigm(job->catalogue, OTF2_PARADIGM_MPI) : NULL;
    struct unification unification = {.job = job, .catalogue = job->catalogue};
    struct work work = {read_definitions_task, "unifying",
                        job->processes.count,  .ask = ask,
                        .hear = hear,          .context = &unification};
    packet_put_text(&work.shared, job->run);
    team_do(&work);
    communicators_complete(job);
    places_define_absent(job);
    for (uint32_t process = 0; ranks && process < job->processes.count; process++)
        definition_add_field(ranks, location_of(process, 0));

    free(work.shared.bytes);
    for (size_t space = 0; space < SPACE_COUNT; space++)
        free(unification.map[space].items);
    free(unification.local_groups.items);
    free(unification.comms.items);
    free(unification.topology_ranks.items);
    free(unification.neighbourhood_regions.items);
    free(unification.fields.items);
}
