#include "cli/traces.h"

#include "analysis/report/report.h"
#include "merge/merge.h"

#include <stdlib.h>
#include <string.h>

struct trace *open_named_trace(const char *name)
{
    char *anchor = merge_find_trace(name);
    struct trace *trace = anchor ? trace_open(anchor) : NULL;
    free(anchor);
    return trace;
}

json_t *read_report(struct trace *trace)
{
    if (!trace)
        return NULL;
    struct profile *profile = profile_read(trace, NULL);
    json_t *report = profile ? report_make(profile) : NULL;
    if (profile)
        profile_free(profile);
    trace_close(trace);
    return report;
}

char *as_shell_word(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@,";
    const char *start = *text == '-' ? "./" : "";
    if (!text[strspn(text, plain)])
        return format_text("%s%s", start, text);
    char *word = allocate(4 * strlen(text) + 5, 1), *end = stpcpy(stpcpy(word, "'"), start);
    for (; *text; text++)
        end = stpcpy(end, *text == '\'' ? "'\\''" : (char[]){*text, '\0'});
    *end = '\'';
    return word;
}
