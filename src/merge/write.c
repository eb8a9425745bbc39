// Writes the merged archive. Event files are linked, never rewritten: each location gets mapping
// tables and clock offsets instead, which OTF2 applies as it reads.
#include "merge/job.h"

#include "archive/archive.h"
#include "common/files.h"
#include "common/layout.h"
#include "common/trace_names.h"
#include "merge/catalogue.h"
#include "merge/file_moves.h"
#include "merge/second_writer.h"
#include "merge/team.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NUMBER_BYTES_MAX = 9, RECORD_HEAD_BYTES_MAX = 1024 };

struct placement {
    const char *run, *staging, *name;
    uint64_t definition_chunk;
    uint32_t process, locations;
    struct packet mappings;
    const struct clock_offset *offsets;
    size_t offset_count;
};

static void write_mapping(OTF2_DefWriter *writer, const struct placement *placement,
                          OTF2_MappingType type, const uint32_t *mapping, size_t count)
{
    bool is_needed = false;
    uint64_t *wide = allocate(count, sizeof *wide);
    for (size_t i = 0; i < count; i++) {
        wide[i] = type == OTF2_MAPPING_LOCATION ? location_of(placement->process, i) : mapping[i];
        is_needed |= wide[i] != i;
    }
    // A dense table costs a reader one load for each reference, and a sparse one a search.
    OTF2_IdMap *table = is_needed ? OTF2_IdMap_CreateFromUint64Array(count, wide, false) : NULL;
    free(wide);
    if (table) {
        OTF2_DefWriter_WriteMappingTable(writer, type, table);
        OTF2_IdMap_Free(table);
    }
}

static void write_first_location(void *argument)
{
    const struct placement *placement = argument;
    // OTF2 clears a whole chunk for each file, but a file of one chunk reads the same in any size.
    size_t bytes = 3 * placement->mappings.length + 32 * placement->offset_count;
    OTF2_Archive *archive = open_as_second_writer(
        placement->staging, bytes + RECORD_HEAD_BYTES_MAX < DEFINITION_CHUNK_BYTES
                                ? DEFINITION_CHUNK_BYTES
                                : placement->definition_chunk);
    uint64_t location = location_of(placement->process, 0);
    if (!*placement->name) {
        OTF2_Archive_OpenEvtFiles(archive);
        OTF2_Archive_CloseEvtWriter(archive, OTF2_Archive_GetEvtWriter(archive, location));
        OTF2_Archive_CloseEvtFiles(archive);
    }
    OTF2_Archive_OpenDefFiles(archive);
    OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(archive, location);
    struct packet mappings = placement->mappings;
    for (OTF2_MappingType type = 0; mappings.taken < mappings.length; type++) {
        size_t count;
        const uint32_t *mapping = packet_take(&mappings, sizeof *mapping, &count);
        write_mapping(writer, placement, type, mapping, count);
    }
    for (size_t i = 0; i < placement->offset_count; i++)
        OTF2_DefWriter_WriteClockOffset(writer, placement->offsets[i].tick,
                                        placement->offsets[i].offset, 0);
    OTF2_Archive_CloseDefWriter(archive, writer);
    OTF2_Archive_CloseDefFiles(archive);
    OTF2_Archive_Close(archive);
}

static bool location_path(char path[PATH_MAX], const struct placement *placement, uint32_t thread,
                          const char *suffix)
{
    return path_format(path, "%s/" MERGED_ARCHIVE "/%" PRIu64 ".%s", placement->staging,
                       location_of(placement->process, thread), suffix);
}

// The task may be repeated, after a helper of the merge has done a part of it and died.
static bool link_again(const char *from, const char *to)
{
    return link_or_copy(from, to) || (errno == EEXIST && unlink(to) == 0 && link_or_copy(from, to));
}

// The locations of a process have the same tables, and so share one file of them.
static bool link_locations(const struct placement *placement)
{
    char from[PATH_MAX], to[PATH_MAX];
    for (uint32_t thread = 0; *placement->name && thread < placement->locations; thread++) {
        if (!path_format(from, "%s/%s/" PROCESS_ARCHIVE "/%" PRIu32 ".evt", placement->run,
                         placement->name, thread) ||
            !location_path(to, placement, thread, "evt") || !link_again(from, to))
            return false;
        if (thread && !(location_path(from, placement, 0, "def") &&
                        location_path(to, placement, thread, "def") && link_again(from, to)))
            return false;
    }
    return true;
}

void place_events_task(struct packet shared, struct packet question, struct packet *answer)
{
    struct placement placement;
    placement.run = packet_take_text(&shared);
    placement.staging = packet_take_text(&shared);
    placement.definition_chunk = packet_take_number(&shared);
    placement.name = packet_take_text(&question);
    placement.process = (uint32_t)packet_take_number(&question);
    placement.locations = (uint32_t)packet_take_number(&question);
    placement.mappings = packet_take_packet(&question);
    placement.offsets = packet_take(&question, sizeof *placement.offsets, &placement.offset_count);
    const char *problem = archive_guard(write_first_location, &placement);
    if (problem || !link_locations(&placement))
        packet_put_text(answer, problem ? problem : strerror(errno));
}

static void ask(void *context, size_t item, struct packet *question)
{
    const struct job *job = context;
    const struct process *process = &job->processes.items[item];
    if (*job->problem)
        return;
    const struct host_clock *clock = &job->clocks.items[process->clock];
    packet_put_text(question, process->is_present ? process->name : NULL);
    packet_put_number(question, item);
    packet_put_number(question, process->locations);
    packet_put(question, process->mappings.bytes, process->mappings.length);
    packet_put(question, clock->offsets.items,
               process->is_present ? clock->offsets.count * sizeof *clock->offsets.items : 0);
}

// OTF2 adds in brackets the name of a file that no longer exists when the user reads this.
static bool fail_with(struct job *job, const char *problem)
{
    const char *detail = strstr(problem, " (");
    return job_fail(job, "%.*s", (int)(detail ? (size_t)(detail - problem) : strlen(problem)),
                    problem);
}

static void hear(void *context, size_t item, struct packet answer)
{
    (void)item;
    fail_with(context, packet_take_text(&answer));
}

static uint64_t definition_chunk_for(const struct job *job)
{
    uint64_t longest = catalogue_longest_row(job->catalogue);
    ARRAY_EACH (process, job->processes)
        if (process->mappings.length / sizeof(uint32_t) > longest)
            longest = process->mappings.length / sizeof(uint32_t);
    uint64_t chunk = DEFINITION_CHUNK_BYTES;
    while (chunk < longest * NUMBER_BYTES_MAX + RECORD_HEAD_BYTES_MAX &&
           chunk < OTF2_CHUNK_SIZE_MAX)
        chunk *= 2;
    return chunk;
}

static void set_properties(const struct job *job, OTF2_Archive *archive)
{
    static const char *const promises[] = {ANCHOR_MPI_COMPLETE, ANCHOR_THREADS_COMPLETE,
                                           ANCHOR_TEAMS_COMPLETE, ANCHOR_LOCKS_COMPLETE};
    bool is_complete = !job->strays.count;
    ARRAY_EACH (process, job->processes)
        is_complete &= process->is_present && !process->is_partial;
    for (size_t i = 0; i < LENGTH_OF(promises); i++)
        OTF2_Archive_SetBoolProperty(archive, promises[i], is_complete, true);
    char uncertainty[32];
    snprintf(uncertainty, sizeof uncertainty, "%.0f",
             job->timeline.uncertainty_ns + job->timeline.disorder_ns);
    if (!job->timeline.unproven_clocks)
        OTF2_Archive_SetProperty(archive, ANCHOR_CLOCK_UNCERTAINTY, uncertainty, true);
}

static void write_global_files(void *argument)
{
    const struct job *job = argument;
    const struct timeline *timeline = &job->timeline;
    OTF2_Archive *archive = archive_create(job->staging, MERGED_ARCHIVE, definition_chunk_for(job));
    set_properties(job, archive);
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(writer, timeline->ticks_per_second,
                                              timeline->first_tick, timeline->length,
                                              timeline->wall_ns);
    catalogue_write(job->catalogue, writer);
    OTF2_Archive_Close(archive);
}

bool write_archive(struct job *job)
{
    const char *problem = archive_guard(write_global_files, job);
    if (problem)
        return fail_with(job, problem);
    struct work work = {place_events_task, "linking",    job->processes.count,
                        .ask = ask,        .hear = hear, .context = job};
    packet_put_text(&work.shared, job->run);
    packet_put_text(&work.shared, job->staging);
    packet_put_number(&work.shared, definition_chunk_for(job));
    team_do(&work);
    free(work.shared.bytes);
    return !*job->problem;
}
