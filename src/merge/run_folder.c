#include "merge/run_folder.h"

#include "common/files.h"
#include "common/hash.h"
#include "common/journal.h"
#include "common/layout.h"
#include "merge/definitions.h"
#include "merge/file_moves.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAMP_HEAD "ranktrace merge 1 "
#define STARTED_HEAD "ranktrace run 1 "
enum { START_DIGITS_MIN = 9, START_DIGITS_MAX = 16, TEXT_MAX = 128 };

const char *const archive_parts[] = {MERGED_ARCHIVE, MERGED_ARCHIVE ".def", ANCHOR};

static bool strip_suffix(const char *name, size_t *length, const char *suffix)
{
    size_t suffix_length = strlen(suffix);
    bool has = *length > suffix_length && strcmp(name + *length - suffix_length, suffix) == 0;
    *length -= has ? suffix_length : 0;
    return has;
}

// Where the part after the last dot before END starts, if it is made of these digits alone.
static const char *last_number(const char *name, const char *end, const char *digits)
{
    const char *dot = memrchr(name, '.', (size_t)(end - name));
    return dot && dot + 1 < end && dot + 1 + strspn(dot + 1, digits) == end ? dot + 1 : NULL;
}

static bool parse_entry(const char *name, struct entry *entry)
{
    size_t length = strlen(name);
    entry->kind = strip_suffix(name, &length, JOURNAL_SUFFIX)    ? ENTRY_JOURNAL
                  : strip_suffix(name, &length, SNAPSHOT_SUFFIX) ? ENTRY_SNAPSHOT
                                                                 : ENTRY_TRANSLATED;
    const char *end = name + length, *start = last_number(name, end, "0123456789abcdef");
    if (!start || end - start < START_DIGITS_MIN || end - start > START_DIGITS_MAX ||
        !last_number(name, start - 1, "0123456789"))
        return false;
    entry->name = format_text("%s", name);
    entry->stem_length = length;
    entry->started_ns = strtoull(start, NULL, 16);
    return true;
}

static int compare_stems(const struct entry *first, const struct entry *second)
{
    if (first->stem_length != second->stem_length)
        return first->stem_length < second->stem_length ? -1 : 1;
    return memcmp(first->name, second->name, first->stem_length);
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *one = first, *other = second;
    int order = compare_stems(one, other);
    return order ? order : (int)one->kind - (int)other->kind;
}

bool entries_share_process(const struct entry *first, const struct entry *second)
{
    return compare_stems(first, second) == 0;
}

entry_list run_list_entries(const char *run)
{
    entry_list entries = {0};
    DIR *listing = opendir(run);
    if (!listing)
        return entries;
    struct entry entry;
    for (struct dirent *found; (found = readdir(listing));)
        if (found->d_type != DT_LNK && parse_entry(found->d_name, &entry))
            ARRAY_ADD(entries, entry);
    closedir(listing);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof entry, compare_entries);
    return entries;
}

void entries_free(entry_list *entries)
{
    ARRAY_EACH (entry, *entries)
        free(entry->name);
    free(entries->items);
    *entries = (entry_list){0};
}

void run_remove_process(const char *run, const char *name)
{
    char folder[PATH_MAX];
    if (!path_format(folder, "%s/%s", run, name) || !is_real_folder(folder))
        return;
    remove_matching(folder, PROCESS_ARCHIVE, (const char *[]){LOCATION_FILES, NULL});
    remove_matching(run, name,
                    (const char *[]){IDENTITY_FILE, PROCESS_ARCHIVE ".@(otf2|def)", NULL});
}

struct stamp stamp_of_entries(const entry_list *entries)
{
    struct stamp stamp = {.inputs = 1};
    bool may_change = false;
    ARRAY_EACH (entry, *entries) {
        stamp.inputs = hash_add(stamp.inputs, hash_text(entry->name));
        may_change |= entry->kind != ENTRY_TRANSLATED;
        if (entry->started_ns > stamp.started_ns)
            stamp.started_ns = entry->started_ns;
    }
    if (may_change)
        stamp.inputs = 0;
    return stamp;
}

// Returns what follows HEAD in a file, or NULL if it does not start with that.
static char *read_after(const char *head, const char *run, const char *name, char text[TEXT_MAX])
{
    char path[PATH_MAX];
    struct stat status;
    bool has_head = path_format(path, "%s/%s", run, name) && lstat(path, &status) == 0 &&
                    S_ISREG(status.st_mode) && read_small_file(path, text, TEXT_MAX) > 0 &&
                    strncmp(text, head, strlen(head)) == 0;
    return has_head ? text + strlen(head) : NULL;
}

bool stamp_read(struct stamp *stamp, const char *run)
{
    char text[TEXT_MAX], *next = read_after(STAMP_HEAD, run, MERGED_FILE, text);
    *stamp = (struct stamp){0};
    if (!next)
        return false;
    stamp->started_ns = strtoull(next, &next, 10);
    stamp->inputs = strtoull(next, &next, 10);
    stamp->processes = strtoull(next, &next, 10);
    stamp->has_calls = strtoull(next, &next, 10);
    return true;
}

static bool write_text(const char *folder, const char *name, char *text)
{
    char path[PATH_MAX];
    bool written =
        path_format(path, "%s/%s", folder, name) && replace_file(path, text, strlen(text));
    free(text);
    return written;
}

bool stamp_write(const struct stamp *stamp, const char *folder)
{
    return write_text(folder, MERGED_FILE,
                      format_text(STAMP_HEAD "%" PRIu64 " %" PRIu64 " %" PRIu64 " %d\n",
                                  stamp->started_ns, stamp->inputs, stamp->processes,
                                  stamp->has_calls));
}

struct run_state run_examine(const char *run)
{
    entry_list entries = run_list_entries(run);
    struct stamp now = stamp_of_entries(&entries), then;
    char text[TEXT_MAX];
    const char *started = read_after(STARTED_HEAD, run, STARTED_FILE, text);
    struct run_state state = {.is_merged = stamp_read(&then, run) && is_present(run, ANCHOR)};
    state.is_ours = entries.count || state.is_merged;
    state.is_awaited = started && !state.is_ours;
    state.needs_merge =
        entries.count && (!state.is_merged || !now.inputs || now.inputs != then.inputs);
    state.is_idle = !started && !then.has_calls;
    state.started_ns = started         ? strtoull(started, NULL, 10)
                       : entries.count ? now.started_ns
                                       : then.started_ns;
    entries_free(&entries);
    return state;
}

static bool is_rank(const char *path, enum entry_kind kind)
{
    char problem[MESSAGE_MAX];
    struct journal_header header;
    struct identity identity;
    bool live;
    if (kind == ENTRY_JOURNAL)
        return journal_peek(path, &header, &live, problem) && header.process.rank != NO_RANK;
    if (identity_read(&identity, path))
        return false;
    bool has_rank = identity.fixed.process.rank != NO_RANK;
    identity_free(&identity);
    return has_rank;
}

// What cannot be read may have been anything.
static bool may_have_calls(const char *path, enum entry_kind kind)
{
    char problem[MESSAGE_MAX], anchor[PATH_MAX];
    struct journal_header header;
    bool live;
    if (kind == ENTRY_JOURNAL)
        return !journal_peek(path, &header, &live, problem) || header.process.rank != NO_RANK ||
               header.flags & JOURNAL_HAS_CALLS;
    struct identity identity;
    word_list rows = {0};
    bool has_calls = identity_read(&identity, path) || identity.fixed.process.rank != NO_RANK ||
                     seal_check(&identity.fixed.seal, path) ||
                     !path_format(anchor, "%s/" PROCESS_ARCHIVE ".otf2", path) ||
                     definitions_read(anchor, &rows);
    for (size_t at = 0; at < rows.count && !has_calls; at += 1 + row_fields(&rows.items[at]))
        has_calls = row_kind(&rows.items[at]) == KIND_REGION;
    free(rows.items);
    identity_free(&identity);
    return has_calls;
}

static bool any_entry(const char *run, bool (*test)(const char *path, enum entry_kind kind))
{
    entry_list entries = run_list_entries(run);
    char path[PATH_MAX];
    bool found = false;
    for (size_t i = 0; i < entries.count && !found; i++)
        found = path_format(path, "%s/%s", run, entries.items[i].name) &&
                test(path, entries.items[i].kind);
    entries_free(&entries);
    return found;
}

bool run_has_rank(const char *run)
{
    return any_entry(run, is_rank);
}

static bool is_live_rank(const char *path, enum entry_kind kind)
{
    char problem[MESSAGE_MAX];
    struct journal_header header;
    bool live;
    return kind == ENTRY_JOURNAL && journal_peek(path, &header, &live, problem) && live &&
           header.process.rank != NO_RANK;
}

bool run_has_live_rank(const char *run)
{
    return any_entry(run, is_live_rank);
}

bool run_has_calls(const char *run)
{
    return any_entry(run, may_have_calls);
}

bool run_mark_started(const char *run)
{
    struct stat status;
    if (!make_folders(run) || lstat(run, &status) != 0)
        return false;
    char text[TEXT_MAX];
    bool is_ours = S_ISDIR(status.st_mode) && (!is_present(run, STARTED_FILE) ||
                                               read_after(STARTED_HEAD, run, STARTED_FILE, text));
    errno = EEXIST;
    return is_ours &&
           write_text(run, STARTED_FILE,
                      format_text(STARTED_HEAD "%" PRIu64 "\n", clock_ns(CLOCK_REALTIME)));
}

void run_unmark_if_empty(const char *run)
{
    char path[PATH_MAX];
    if (!run_examine(run).is_ours && path_format(path, "%s/" STARTED_FILE, run) &&
        unlink(path) == 0)
        rmdir(run);
}
