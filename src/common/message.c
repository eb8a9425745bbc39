#include "common/message.h"

#include "common/files.h"
#include "common/hash.h"
#include "common/layout.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static void write_without_sigpipe(const char *line, size_t length)
{
    sigset_t pipe_only, before;
    sigemptyset(&pipe_only);
    sigaddset(&pipe_only, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_only, &before);
    if (write(STDERR_FILENO, line, length) < 0 && errno == EPIPE)
        sigtimedwait(&pipe_only, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void say(const char *format, ...)
{
    int saved_errno = errno;
    char line[MESSAGE_MAX] = "ranktrace: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    va_end(arguments);
    text_make_printable(line);
    length = strlen(line);
    line[length++] = '\n';
    write_without_sigpipe(line, length);
    errno = saved_errno;
}

// Without a folder to write to, a name that the kernel holds while we live serves this host.
static bool is_first_on_host(uint64_t digest)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "ranktrace-%016" PRIx64, digest);
    int token = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (token < 0 || bind(token, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    close(token);
    return errno != EADDRINUSE;
}

void say_once(const char *folder, const char *message)
{
    int saved_errno = errno;
    char marker[PATH_MAX];
    int descriptor = -1;
    if (path_format(marker, "%s/" SAID_PREFIX "%016" PRIx64, folder, hash_text(message)))
        descriptor = open(marker, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        close(descriptor);
    if (descriptor >= 0 || (errno != EEXIST && is_first_on_host(hash_text(marker))))
        say("%s", message);
    errno = saved_errno;
}
