#include "merge/mailbox.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/memory.h"
#include "merge/file_moves.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PULSE_SECONDS = 2, PATIENCE_SECONDS = 30, FIRST_PAUSE_US = 200, LONGEST_PAUSE_US = 50000 };
static const uint64_t patience_ns = PATIENCE_SECONDS * UINT64_C(1000000000);

static struct {
    char folder[PATH_MAX];
    uint32_t rank;
    uint64_t opened_ns;
    bool has_seen_anyone;
    pthread_t pulse;
    sem_t closing;
} mailbox;

static bool pulse_path(char path[PATH_MAX], uint32_t rank)
{
    return path_format(path, "%s/pulse-%" PRIu32, mailbox.folder, rank);
}

static bool letter_path(char path[PATH_MAX], uint32_t from, uint32_t to)
{
    return path_format(path, "%s/letter-%" PRIu32 "-%" PRIu32, mailbox.folder, from, to);
}

static bool beat(void)
{
    char path[PATH_MAX];
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    return pulse_path(path, mailbox.rank) && replace_file(path, &now, sizeof now);
}

static void *keep_beating(void *unused)
{
    struct timespec next;
    do {
        beat();
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec += PULSE_SECONDS;
    } while (sem_timedwait(&mailbox.closing, &next) != 0);
    return unused;
}

bool mailbox_open(const char *folder, uint64_t launch_key, uint32_t rank)
{
    struct stat status;
    mailbox.rank = rank;
    mailbox.opened_ns = clock_ns(CLOCK_MONOTONIC);
    if (!path_format(mailbox.folder, "%s/.team-%016" PRIx64, folder, launch_key) ||
        (mkdir(mailbox.folder, 0700) != 0 && errno != EEXIST) ||
        lstat(mailbox.folder, &status) != 0)
        return false;
    // Whoever can write here can have us write anywhere.
    errno = EPERM;
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 022 || !beat())
        return false;
    sem_init(&mailbox.closing, 0, 0);
    errno = pthread_create(&mailbox.pulse, NULL, keep_beating, NULL);
    return errno == 0;
}

bool mailbox_send(uint32_t to, const struct packet *packet)
{
    char path[PATH_MAX];
    return letter_path(path, mailbox.rank, to) && replace_file(path, packet->bytes, packet->length);
}

static bool take_letter(uint32_t from, struct packet *packet)
{
    char path[PATH_MAX];
    struct stat status;
    // NFS remembers that a file was absent until its folder is opened again.
    int folder = open(mailbox.folder, O_RDONLY | O_CLOEXEC);
    if (folder >= 0)
        close(folder);
    FILE *file = letter_path(path, from, mailbox.rank) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool whole = fstat(fileno(file), &status) == 0;
    size_t length = whole ? (size_t)status.st_size : 0;
    *packet = (struct packet){allocate(length, 1), length, length, 0};
    whole = whole && fread(packet->bytes, 1, length, file) == length;
    fclose(file);
    unlink(path);
    if (!whole)
        free(packet->bytes);
    return whole;
}

static uint64_t read_pulse(uint32_t rank)
{
    char path[PATH_MAX];
    uint64_t pulse[2] = {0};
    if (pulse_path(path, rank))
        read_small_file(path, (char *)pulse, sizeof pulse);
    return pulse[0];
}

bool mailbox_receive(uint32_t from, struct packet *packet)
{
    // All start together, so the time allowed for coming at all is not granted to each in turn.
    uint64_t last_pulse = 0, deadline = mailbox.opened_ns + patience_ns;
    for (useconds_t pause = FIRST_PAUSE_US; !take_letter(from, packet);
         pause += pause < LONGEST_PAUSE_US ? pause / 4 : 0) {
        uint64_t pulse = read_pulse(from), now = clock_ns(CLOCK_MONOTONIC);
        if (pulse && pulse != last_pulse) {
            mailbox.has_seen_anyone = true;
            last_pulse = pulse;
            deadline = now + patience_ns;
        }
        if (now > deadline)
            return false;
        usleep(pause);
    }
    mailbox.has_seen_anyone = true;
    return true;
}

bool mailbox_has_seen_anyone(void)
{
    return mailbox.has_seen_anyone;
}

void mailbox_close(void)
{
    char path[PATH_MAX];
    sem_post(&mailbox.closing);
    pthread_join(mailbox.pulse, NULL);
    if (pulse_path(path, mailbox.rank))
        unlink(path);
    rmdir(mailbox.folder);
}
