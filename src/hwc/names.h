// From a name as typed to an event that is known to count.
#pragma once

#include "hwc/source.h"

// Every name that the sources know. A zeroed one is filled when it is first needed.
struct lexicon {
    char **names;
    size_t count, capacity;
    bool is_filled, has_papi;
};

void lexicon_fill(struct lexicon *lexicon);
void lexicon_free(struct lexicon *lexicon);

// Takes the properties, such as /gauge, off the end of ITEM, and returns the bare name.
struct span name_without_properties(struct span item);
// Returns NULL, with PROBLEM filled in, unless the event counts on the calling thread.
struct hwc_event *event_resolve(const char *name, const struct hwc_options *options,
                                struct lexicon *lexicon, struct problem *problem);
void event_take_properties(struct hwc_event *event, struct span item);
// Ends the cause of an unknown name with the nearest known ones.
void suggest_names(const char *name, struct lexicon *lexicon, struct problem *problem);

// The text of the installed file of groups, or "".
const char *groups_text(void);
// Takes the next definition off the front of that text.
bool groups_next(struct span *text, struct span *name, struct span *list);
