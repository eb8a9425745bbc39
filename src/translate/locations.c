#include "translate/locations.h"

#include "common/trace_names.h"
#include "translate/definitions.h"

#include <stdlib.h>

struct location *location_add(struct translator *translator)
{
    size_t id = translator->locations.count;
    struct location *location = allocate(1, sizeof *location);
    *location = (struct location){
        .translator = translator,
        .id = id,
        .type = OTF2_LOCATION_TYPE_CPU_THREAD,
        .writer = OTF2_Archive_GetEvtWriter(translator->archive, id),
        .name = id ? format_text("Thread %zu", id) : format_text("Main thread"),
        .last_time = translator->identity.fixed.first_tick,
    };
    ARRAY_ADD(translator->locations, location);
    return location;
}

void location_rename(struct location *location, const char *name)
{
    char *copy = format_text("%s", name);
    free(location->name);
    location->name = copy;
}

void location_begin_gap(struct location *location, uint64_t time, const char *reason)
{
    mark_partial(location->translator, reason);
    if (location->in_gap)
        return;
    location->in_gap = true;
    write_text_parameter(location, time, PARAMETER_GAP, reason);
    OTF2_EvtWriter_MeasurementOnOff(location->writer, NULL, location->last_time,
                                    OTF2_MEASUREMENT_OFF);
}

void location_end_gap(struct location *location, uint64_t time)
{
    if (location->in_gap)
        OTF2_EvtWriter_MeasurementOnOff(location->writer, NULL, location_time(location, time),
                                        OTF2_MEASUREMENT_ON);
    location->in_gap = false;
}

void locations_define(struct translator *translator)
{
    OTF2_Archive_OpenDefFiles(translator->archive);
    ARRAY_EACH (entry, translator->locations) {
        struct location *location = *entry;
        uint64_t events = 0;
        OTF2_EvtWriter_GetNumberOfEvents(location->writer, &events);
        OTF2_Archive_CloseEvtWriter(translator->archive, location->writer);
        location->writer = NULL;
        // Readers complain if a location has no file of its own definitions, even an empty one.
        OTF2_Archive_CloseDefWriter(translator->archive,
                                    OTF2_Archive_GetDefWriter(translator->archive, location->id));
        OTF2_GlobalDefWriter_WriteLocation(translator->writer, location->id,
                                           define_string(translator, location->name),
                                           location->type, events, PROCESS_GROUP);
    }
    OTF2_Archive_CloseDefFiles(translator->archive);
}

void locations_free(struct translator *translator)
{
    ARRAY_EACH (location, translator->locations) {
        free((*location)->name);
        free((*location)->stack.items);
        free(*location);
    }
    free(translator->locations.items);
}
