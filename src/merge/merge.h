// Many processes' archives to one trace.
#pragma once

#include <stdbool.h>

enum merge_detail {
    MERGE_QUIET,     // says only what is damaged
    MERGE_AFTER_RUN, // leaves out what the job has just said itself
    MERGE_FULL,
};

struct merge_request {
    const char *folder; // an output folder, or the folder of one run
    const char *run;    // the name of the only run to merge, or NULL
    enum merge_detail detail;
    bool only_if_needed; // merges the newest run alone, and only if it has changed
};

// Brings the processes of another output folder into FOLDER: of the named run, or with NULL of
// every run, or with "" of those that FOLDER has. Returns false if SOURCE has no run.
bool merge_gather(const char *folder, const char *source, const char *run);
// The same for the folder that RANKTRACE_JOURNAL_DIR names, which other output folders may use too.
void merge_gather_journals(const char *folder, const char *run);

// Returns the anchor of the newest run, or of the one requested, to be freed; or NULL after one
// message.
char *merge_folder(const struct merge_request *request);

// A folder as typed, without its closing slashes. To be freed.
char *merge_folder_name(const char *typed);
// Whether the output folder's own anchor now leads to this one.
bool merge_is_newest(const char *folder, const char *anchor);

// TRACE is an output folder, which is merged first if need be, or an anchor file. Returns the
// anchor's path, to be freed, or NULL after one message.
char *merge_find_trace(const char *trace);
