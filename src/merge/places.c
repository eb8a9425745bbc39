#include "merge/places.h"

#include "common/trace_names.h"

#include <stdlib.h>
#include <string.h>

enum { PLACE_FIELDS = 4 };

static struct definition *place(struct catalogue *catalogue, enum kind kind, uint64_t reference,
                                const uint64_t *fields)
{
    struct definition *definition =
        catalogue_add_keyed(catalogue, kind, fields, PLACE_FIELDS, &reference, 1);
    memcpy(fields_of(definition), fields, PLACE_FIELDS * sizeof *fields);
    definition->reference = reference;
    return definition;
}

void places_reserve(struct job *job)
{
    static const uint64_t unset[PLACE_FIELDS];
    for (uint32_t process = 0; process < job->processes.count; process++) {
        place(job->catalogue, KIND_LOCATION_GROUP, process, unset);
        place(job->catalogue, KIND_LOCATION, location_of(process, 0), unset);
    }
}

struct definition *places_define_root(struct catalogue *catalogue, uint64_t name)
{
    return catalogue_add_keyed(catalogue, KIND_SYSTEM_NODE,
                               FIELDS(name, name, OTF2_UNDEFINED_SYSTEM_TREE_NODE), NULL, 0);
}

struct definition *places_define_process(struct job *job, uint32_t process, const uint64_t *fields)
{
    struct definition *definition = place(job->catalogue, KIND_LOCATION_GROUP, process, fields);
    uint32_t world = job->processes.items[process].world;
    if (world > 0) {
        char *name = format_text("%s (world %u)",
                                 catalogue_text(job->catalogue, fields[FIELD_NAME]), world + 1);
        fields_of(definition)[FIELD_NAME] = catalogue_add_text(job->catalogue, name);
        free(name);
    }
    return definition;
}

void places_define_location(struct job *job, uint32_t process, const uint64_t *fields)
{
    uint32_t thread = job->processes.items[process].locations++;
    place(job->catalogue, KIND_LOCATION, location_of(process, thread), fields);
}

static void add_property(struct catalogue *catalogue, uint32_t process, const char *name,
                         const char *value)
{
    uint64_t key = catalogue_add_text(catalogue, name);
    catalogue_add(catalogue, KIND_LOCATION_GROUP_PROPERTY,
                  FIELDS(process, key, OTF2_TYPE_STRING, catalogue_add_text(catalogue, value)));
}

static void define_absent(struct job *job, uint32_t number, uint64_t root)
{
    struct catalogue *catalogue = job->catalogue;
    const struct process *process = &job->processes.items[number];
    const struct process_identity *who = &process->who;
    uint64_t host_class = catalogue_add_text(catalogue, "node");
    uint64_t host_name = catalogue_add_text(catalogue, process->is_known ? who->host : "unknown");
    uint64_t host =
        catalogue_add(catalogue, KIND_SYSTEM_NODE, FIELDS(host_name, host_class, root))->reference;
    char *name = who->rank != NO_RANK ? format_text("MPI Rank %d", who->rank)
                 : process->is_known  ? format_text("%s %u", who->program, who->pid)
                                      : format_text("Unidentified process %u", number);
    places_define_process(job, number,
                          (uint64_t[]){catalogue_add_text(catalogue, name),
                                       OTF2_LOCATION_GROUP_TYPE_PROCESS, host,
                                       OTF2_UNDEFINED_LOCATION_GROUP});
    free(name);
    places_define_location(job, number,
                           (uint64_t[]){catalogue_add_text(catalogue, "Not recorded"),
                                        OTF2_LOCATION_TYPE_CPU_THREAD, 0, number});
    add_property(catalogue, number, PROCESS_PROPERTY_END, END_MISSING);
    add_property(catalogue, number, PROCESS_PROPERTY_PARTIAL,
                 process->problem       ? process->problem
                 : who->rank != NO_RANK ? "it was not traced, or its files are gone"
                                        : "it stands for a member of a communicator that no "
                                          "traced process could name");
}

void places_define_absent(struct job *job)
{
    uint64_t root =
        places_define_root(job->catalogue, catalogue_add_text(job->catalogue, "machine"))
            ->reference;
    for (uint32_t number = 0; number < job->processes.count; number++)
        if (!job->processes.items[number].is_present)
            define_absent(job, number, root);
}
