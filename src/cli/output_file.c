#include "cli/output_file.h"

#include "common/array.h"
#include "common/layout.h"
#include "common/memory.h"
#include "common/message.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *given_path;
static char *target;
static char *volatile unfinished;

static void discard_and_die(int number)
{
    if (unfinished)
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

static void forget_paths(void)
{
    char *path = unfinished;
    unfinished = NULL;
    free(path);
    free(target);
    target = NULL;
}

static FILE *open_beside(const char *path, const struct stat *existing)
{
    target = existing ? realpath(path, NULL) : strdup(path);
    if (!target)
        return NULL;
    discard_when_interrupted();
    unfinished = format_text("%s.%d" UNFINISHED_SUFFIX, target, (int)getpid());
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
        forget_paths();
    }
    return stream;
}

bool output_file_close(FILE *stream, bool is_whole)
{
    if (stream == stdout)
        return is_whole;
    bool has_failed = ferror(stream);
    if (fclose(stream) != 0 || has_failed ||
        (is_whole && unfinished && rename(unfinished, target) != 0)) {
        say("cannot write %s: %m", given_path);
        is_whole = false;
    }
    if (unfinished && !is_whole)
        unlink(unfinished);
    forget_paths();
    return is_whole;
}
