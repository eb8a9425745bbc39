// What the folder of one run holds. Beside the names of common/layout.h, that is:
//
//   started          when `ranktrace run` began it
//   merged           what traces.otf2 was made from; without it, that file is not ours
//   .lock            held during a merge
//   .merge-XXXXXX/   the archive that a merge is writing
//   earlier-N/       a trace of N processes, some of which a later merge could no longer read
#pragma once

#include "common/array.h"
#include "common/layout.h"

#include <stdbool.h>
#include <stdint.h>

#define STARTED_FILE "started"
#define MERGED_FILE "merged"
#define LOCK_FILE ".lock"
#define ANCHOR MERGED_ARCHIVE ".otf2"
// A pattern for the files in an archive's folder.
#define LOCATION_FILES "+([0-9]).@(evt|def)"

// The names that make up a merged archive. The anchor is last, so that it never stands without the
// rest.
extern const char *const archive_parts[3];

enum entry_kind { ENTRY_TRANSLATED, ENTRY_SNAPSHOT, ENTRY_JOURNAL };

// A file or folder of a process, told by its name: HOST.PID.START and a suffix.
struct entry {
    char *name;
    size_t stem_length;
    enum entry_kind kind;
    uint64_t started_ns; // by the wall clock
};
typedef ARRAY(struct entry) entry_list;

// The entries of one process are neighbours, in the order of their kinds.
entry_list run_list_entries(const char *run);
bool entries_share_process(const struct entry *first, const struct entry *second);
void entries_free(entry_list *entries);
// Removes RUN/NAME, a process's folder, apart from any file that is not ours.
void run_remove_process(const char *run, const char *name);

struct stamp {
    uint64_t started_ns;
    uint64_t inputs;    // a digest of the entries, or 0 if they may yet change
    uint64_t processes; // that are in the trace
    bool has_calls;
};

struct stamp stamp_of_entries(const entry_list *entries);
bool stamp_read(struct stamp *stamp, const char *run);
bool stamp_write(const struct stamp *stamp, const char *folder);

struct run_state {
    bool is_ours, is_merged;
    bool is_awaited; // `ranktrace run` began it, but none of its processes is here
    bool needs_merge;
    bool is_idle; // as far as its last merge knows, nobody asked for it and nothing happened in it
    uint64_t started_ns;
};

struct run_state run_examine(const char *run);
bool run_has_rank(const char *run);
bool run_has_live_rank(const char *run);
// Whether any process did more than start and end.
bool run_has_calls(const char *run);
// Creates the folder, and marks the run as one that the user asked for. Sets errno on failure.
bool run_mark_started(const char *run);
void run_unmark_if_empty(const char *run);
