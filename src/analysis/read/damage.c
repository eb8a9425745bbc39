// What stands between a damaged archive and the OTF2 library.
#include "analysis/read/read.h"

#include "archive/archive.h"
#include "common/files.h"
#include "common/message.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool say_unreadable(const struct trace *trace, const char *format, ...)
{
    char reason[MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    const char *detail = archive_error();
    say("cannot read %s: %s%s%s", trace->anchor, reason, detail ? ": " : "", detail ? detail : "");
    return false;
}

enum file_state inspect_file(const struct trace *trace, const char *ending, uint64_t *bytes)
{
    static const char end_mark[2] = {2, 1};
    OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;
    OTF2_Reader_GetFileSubstrate(trace->reader, &substrate);
    *bytes = 0;
    if (substrate != OTF2_SUBSTRATE_POSIX)
        return FILE_WHOLE;
    char path[PATH_MAX], last[sizeof end_mark];
    int stem = (int)(strlen(trace->anchor) - strlen(".otf2")), descriptor = -1;
    if (!path_format(path, "%.*s%s", stem, trace->anchor, ending) ||
        (descriptor = open(path, O_RDONLY | O_NONBLOCK)) < 0)
        return FILE_ABSENT;
    off_t size = lseek(descriptor, 0, SEEK_END);
    bool whole = pread(descriptor, last, sizeof last, size - 2) == sizeof last &&
                 memcmp(last, end_mark, sizeof last) == 0;
    close(descriptor);
    *bytes = whole ? (uint64_t)size : 0;
    return whole ? FILE_WHOLE : FILE_CUT;
}

static _Thread_local const char *guarded_anchor;
static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT};
static struct sigaction before_guard[LENGTH_OF(crashes)];

static void on_crash(int signal)
{
    if (guarded_anchor) {
        // NOLINTNEXTLINE(bugprone-signal-handler): say neither allocates nor locks
        say("cannot read %s: it is damaged in a way that stops the OTF2 library", guarded_anchor);
        _exit(EXIT_FAILURE);
    }
    for (size_t i = 0; i < LENGTH_OF(crashes); i++)
        sigaction(crashes[i], &before_guard[i], NULL);
    raise(signal);
}

static void catch_crashes(void)
{
    for (size_t i = 0; i < LENGTH_OF(crashes); i++)
        sigaction(crashes[i], &(struct sigaction){.sa_handler = on_crash}, &before_guard[i]);
}

void guard_reading(const struct trace *trace)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_crashes);
    guarded_anchor = trace->anchor;
}

void unguard_reading(void)
{
    guarded_anchor = NULL;
}
