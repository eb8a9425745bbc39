#include "merge/merge.h"

#include "common/layout.h"
#include "common/memory.h"
#include "common/message.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char *merge_find_trace(const char *trace)
{
    struct stat status;
    if (stat(trace, &status) != 0) {
        say("cannot open %s: %m", trace);
        return NULL;
    }
    if (!S_ISDIR(status.st_mode))
        return format_text("%s", trace);
    char *anchor = format_text("%s/" MERGED_ARCHIVE ".otf2", trace);
    if (access(anchor, F_OK) == 0)
        return anchor;
    say("%s holds no trace", trace);
    free(anchor);
    return NULL;
}
