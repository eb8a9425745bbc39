#include "cli/output_file.h"

#include "common/array.h"
#include "common/files.h"
#include "common/layout.h"
#include "common/message.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *given_path;
static char target[PATH_MAX];
static char unfinished[PATH_MAX]; // empty if the file is written in place

static void discard_and_die(int number)
{
    unlink(unfinished);
    raise(number);
}

static void discard_when_interrupted(void)
{
    static const int interruptions[] = {SIGHUP, SIGINT, SIGTERM, SIGXCPU, SIGXFSZ};
    const struct sigaction discard = {.sa_handler = discard_and_die, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < LENGTH_OF(interruptions); i++) {
        struct sigaction earlier;
        sigaction(interruptions[i], NULL, &earlier);
        if (earlier.sa_handler == SIG_DFL)
            sigaction(interruptions[i], &discard, NULL);
    }
}

static FILE *open_beside(const char *path, const struct stat *existing)
{
    bool has_target = (existing && realpath(path, target)) || path_format(target, "%s", path);
    if (!has_target || !path_format(unfinished, "%s.%d" UNFINISHED_SUFFIX, target, (int)getpid()))
        return NULL;
    discard_when_interrupted();
    FILE *stream = fopen(unfinished, "wx");
    if (stream && existing)
        fchmod(fileno(stream), existing->st_mode & ACCESSPERMS);
    return stream;
}

FILE *output_file_open(const char *path)
{
    if (strcmp(path, "-") == 0)
        return stdout;
    given_path = path;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    FILE *stream = exists && !S_ISREG(status.st_mode) ? fopen(path, "w")
                                                      : open_beside(path, exists ? &status : NULL);
    if (!stream) {
        say("cannot write %s: %m", path);
        *unfinished = '\0';
    }
    return stream;
}

bool output_file_close(FILE *stream, bool is_whole)
{
    if (stream == stdout)
        return is_whole;
    bool has_failed = ferror(stream);
    if (fclose(stream) != 0 || has_failed ||
        (is_whole && *unfinished && rename(unfinished, target) != 0)) {
        say("cannot write %s: %m", given_path);
        is_whole = false;
    }
    if (*unfinished && !is_whole)
        unlink(unfinished);
    *unfinished = '\0';
    return is_whole;
}
