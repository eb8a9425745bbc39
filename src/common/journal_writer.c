#include "common/journal_writer.h"

#include "common/files.h"
#include "common/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    // Programs and shells count on getting the lowest descriptors.
    LOWEST_DESCRIPTOR = 100,
    // A flight recorder's header, one thread's window, and the facts with their window.
    SLOTS_OUTSIDE_RING = 4,
    SLOTS_RESERVED_AT_ONCE = 16,
    // Epochs start short, so that a process killed early has clock samples far enough apart.
    FIRST_EPOCH_TICKS = 1 << 18,
};

// What a system call of ours must leave as it was.
struct caller {
    int error, cancel_state;
};

static struct caller save_caller(void)
{
    struct caller caller = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    return caller;
}

static void restore_caller(struct caller caller)
{
    pthread_setcancelstate(caller.cancel_state, NULL);
    errno = caller.error;
}

static int open_high(const char *path, int flags)
{
    int low = open(path, flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0666);
    int high = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    if (high < 0)
        return low;
    close(low);
    return high;
}

// Asking for the file's times too would make the kernel log the next write's.
static bool identify(int descriptor, struct file_identity *identity)
{
    struct statx status;
    if (statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &status) != 0)
        return false;
    *identity =
        (struct file_identity){makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino};
    return true;
}

static bool is_the_journal(const struct journal *journal, int descriptor)
{
    struct file_identity found;
    return identify(descriptor, &found) && found.device == journal->file.device &&
           found.inode == journal->file.inode;
}

// The program may have closed our descriptor, and even reused its number.
static int checked_descriptor(struct journal *journal)
{
    int descriptor = __atomic_load_n(&journal->descriptor, __ATOMIC_RELAXED);
    if (is_the_journal(journal, descriptor))
        return descriptor;
    int fresh = open_high(journal->path, 0);
    if (fresh < 0 || fresh == descriptor ||
        __atomic_compare_exchange_n(&journal->descriptor, &descriptor, fresh, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return fresh;
    close(fresh);
    return descriptor;
}

// Writing past the limit on file sizes would kill the program with SIGXFSZ.
static bool may_write_slot(uint64_t slot)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || (slot + 1) * JOURNAL_SLOT_BYTES <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

// The disk blocks are reserved first, so that a full disk is an error now and not SIGBUS later.
static void *map_slot(int descriptor, uint64_t slot, size_t bytes, bool is_new)
{
    off_t offset = (off_t)(slot * JOURNAL_SLOT_BYTES);
    if (descriptor < 0 || !may_write_slot(slot) ||
        (is_new && (errno = posix_fallocate(descriptor, offset, (off_t)bytes))))
        return NULL;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_DONTFORK);
    madvise(memory, bytes, MADV_RANDOM);
    return memory;
}

bool journal_create(struct journal *journal, const char *folder,
                    const struct process_identity *process, struct journal_limit limit)
{
    struct clock_sample sample = clock_take_sample(process->clock_kind);
    uint64_t slots = limit.bytes / JOURNAL_SLOT_BYTES;
    *journal = (struct journal){.slot_limit = limit.keep_end ? 0 : slots};
    if (limit.keep_end && slots > SLOTS_OUTSIDE_RING)
        journal->ring_slots = slots - SLOTS_OUTSIDE_RING;
    journal->next_slot = journal->ring_slots + 1;
    // The time tells apart the programs that one process runs in turn.
    if (!path_format(journal->path, "%s/%s.%u.%" PRIx64 JOURNAL_SUFFIX, folder, process->host,
                     process->pid, sample.wall_ns))
        return false;
    journal->descriptor = open_high(journal->path, O_CREAT | O_EXCL);
    if (journal->descriptor < 0)
        return false;
    bool locked = journal_lock(journal->descriptor, JOURNAL_LOCK_ALIVE);
    if (!identify(journal->descriptor, &journal->file) ||
        !(journal->header = map_slot(journal->descriptor, 0, (size_t)getpagesize(), true))) {
        int cause = errno;
        close(journal->descriptor);
        unlink(journal->path);
        errno = cause;
        return false;
    }
    *journal->header = (struct journal_header){
        .version = JOURNAL_VERSION,
        .slot_bytes = JOURNAL_SLOT_BYTES,
        .process = *process,
        .first_sample = sample,
        .last_sample = clock_take_sample(process->clock_kind),
        .flags = locked ? 0 : JOURNAL_UNLOCKED,
    };
    __atomic_store_n((uint64_t *)(void *)journal->header->magic, payload_word(JOURNAL_MAGIC, 0),
                     __ATOMIC_RELEASE);
    return true;
}

static uint64_t ticks_now(const struct journal *journal)
{
    return clock_ticks(journal->header->process.clock_kind);
}

static bool is_open(const struct journal *journal)
{
    return journal && !__atomic_load_n(&journal->header->stopped_at, __ATOMIC_RELAXED) &&
           !(__atomic_load_n(&journal->header->flags, __ATOMIC_RELAXED) & JOURNAL_FINISHED);
}

void journal_stop(struct journal *journal, const char *reason)
{
    uint64_t never = 0;
    if (!is_open(journal) ||
        !__atomic_compare_exchange_n(&journal->header->stopped_at, &never, ticks_now(journal),
                                     false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;
    snprintf(journal->header->stop_reason, sizeof journal->header->stop_reason, "%s", reason);
    if (journal->on_stop)
        journal->on_stop(reason);
}

static bool stop_for_errno(struct journal *journal)
{
    char reason[sizeof journal->header->stop_reason];
    snprintf(reason, sizeof reason, "the journal cannot be written: %m");
    journal_stop(journal, reason);
    return false;
}

void journal_set_flag(struct journal *journal, enum journal_flag flag)
{
    __atomic_fetch_or(&journal->header->flags, flag, __ATOMIC_RELEASE);
}

void journal_clear_flag(struct journal *journal, enum journal_flag flag)
{
    __atomic_fetch_and(&journal->header->flags, ~(uint32_t)flag, __ATOMIC_RELEASE);
}

void journal_finish(struct journal *journal)
{
    journal->header->last_sample = clock_take_sample(journal->header->process.clock_kind);
    journal_set_flag(journal, JOURNAL_FINISHED);
}

void journal_close_descriptor(struct journal *journal)
{
    if (is_the_journal(journal, journal->descriptor))
        close(journal->descriptor);
    journal->descriptor = -1;
}

void journal_close(struct journal *journal)
{
    munmap(journal->header, sizeof *journal->header);
    journal_close_descriptor(journal);
}

// Returns 0, having stopped the journal, if there is none left.
static uint64_t take_slot(struct journal *journal)
{
    uint64_t slot = __atomic_fetch_add(&journal->next_slot, 1, __ATOMIC_RELAXED);
    if (!journal->slot_limit || slot < journal->slot_limit)
        return slot;
    journal_stop(journal, "the journal has reached RANKTRACE_MAX_SIZE");
    return 0;
}

static bool map_window(struct journal_lane *lane, struct journal *journal, uint32_t location)
{
    bool is_new = !lane->window_slot;
    uint64_t slot = is_new ? take_slot(journal) : lane->window_slot;
    if (!slot)
        return false;
    lane->window = map_slot(checked_descriptor(journal), slot, JOURNAL_SLOT_BYTES, is_new);
    if (!lane->window)
        return stop_for_errno(journal);
    lane->journal = journal;
    lane->window_slot = slot;
    if (is_new) {
        lane->window->lane = __atomic_fetch_add(&journal->next_lane, 1, __ATOMIC_RELAXED);
        lane->window->location = location;
        __atomic_store_n(&lane->window->magic, SLOT_WINDOW, __ATOMIC_RELEASE);
        __atomic_fetch_add(&journal->header->lanes, 1, __ATOMIC_RELEASE);
    }
    return true;
}

bool lane_acquire(struct journal_lane *lane, struct journal *journal, uint32_t location)
{
    struct caller caller = save_caller();
    bool mapped = is_open(journal) && map_window(lane, journal, location);
    restore_caller(caller);
    return mapped;
}

void lane_release(struct journal_lane *lane)
{
    lane->epoch_ticks = 0;
    lane->journal = NULL;
    munmap(lane->window, JOURNAL_SLOT_BYTES);
    lane->window = NULL;
}

void lane_prefault(struct journal_lane *lane)
{
    for (size_t offset = 0; offset < JOURNAL_SLOT_BYTES; offset += 4096) {
        volatile char *byte = (volatile char *)lane->window + offset;
        *byte = *byte;
    }
}

// The unused words go too: the kernel takes a whole slot in one piece a third faster.
static bool write_slot(int descriptor, uint64_t slot, struct journal_slot *head, uint64_t *words)
{
    struct iovec parts[] = {{head, sizeof *head}, {words, SLOT_WORDS * sizeof *words}};
    off_t offset = (off_t)(slot * JOURNAL_SLOT_BYTES);
    // After a short write, the second try either gets through or tells why not.
    return pwritev(descriptor, parts, 2, offset) == JOURNAL_SLOT_BYTES ||
           (write_all_at(descriptor, words, parts[1].iov_len, offset + (off_t)sizeof *head) &&
            write_all_at(descriptor, head, sizeof *head, offset));
}

// Only for speed: the file system then has less to do for each write.
static void reserve_ahead(const struct journal *journal, int descriptor, uint64_t slot)
{
    if (slot % SLOTS_RESERVED_AT_ONCE == 0 && !journal->slot_limit && !journal->ring_slots &&
        may_write_slot(slot + SLOTS_RESERVED_AT_ONCE))
        fallocate(descriptor, FALLOC_FL_KEEP_SIZE, (off_t)(slot * JOURNAL_SLOT_BYTES),
                  SLOTS_RESERVED_AT_ONCE * JOURNAL_SLOT_BYTES);
}

static bool write_block(struct journal_lane *lane)
{
    struct journal *journal = lane->journal;
    uint64_t slot = journal->ring_slots && !lane->holds_facts
                        ? 1 + __atomic_fetch_add(&journal->ring_turns, 1, __ATOMIC_RELAXED) %
                                  journal->ring_slots
                        : take_slot(journal);
    if (!slot)
        return false;
    struct journal_slot head = *lane->window;
    head.magic = SLOT_BLOCK;
    head.checksum = journal_checksum(lane->window);
    int descriptor = checked_descriptor(journal);
    reserve_ahead(journal, descriptor, slot);
    // A block that a kill cuts short does no harm: the reader prefers the window it came from.
    return (descriptor >= 0 && may_write_slot(slot) &&
            write_slot(descriptor, slot, &head, lane->window->words)) ||
           stop_for_errno(journal);
}

static void begin_epoch(struct journal_lane *lane, uint64_t now)
{
    const struct journal_header *header = lane->journal->header;
    struct epoch_record record = {now, clock_take_sample(header->process.clock_kind)};
    uint64_t age = now - header->first_sample.ticks;
    lane->epoch = now;
    lane->epoch_ticks = age < UINT32_MAX - FIRST_EPOCH_TICKS ? age + FIRST_EPOCH_TICKS : UINT32_MAX;
    memcpy(lane->window->words + lane_used(lane) + 1, &record, sizeof record);
    lane_commit(lane, now, RECORD_EPOCH, WORDS_OF(record));
}

bool lane_flush(struct journal_lane *lane, uint64_t now)
{
    lane->epoch_ticks = 0;
    if (!is_open(lane->journal))
        return false;
    struct caller caller = save_caller();
    if (lane->around_flush)
        lane->around_flush(lane, true);
    bool written = write_block(lane);
    if (written) {
        lane_publish(lane, ((lane->window->position >> 32) + 1) << 32);
        // A reader that copies a live window must see the new count before any new word.
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        begin_epoch(lane, now);
        uint64_t end = ticks_now(lane->journal);
        lane_append(lane, now, RECORD_FLUSH, &end, 1);
    }
    if (lane->around_flush)
        lane->around_flush(lane, false);
    restore_caller(caller);
    return written;
}

bool lane_make_room(struct journal_lane *lane, uint64_t now, uint32_t words)
{
    if (!is_open(lane->journal) ||
        lane_used(lane) + 1 + WORDS_OF(struct epoch_record) + words >= SLOT_WORDS)
        return lane_flush(lane, now);
    begin_epoch(lane, now);
    return true;
}

void lane_append_text(struct journal_lane *lane, uint64_t now, uint32_t kind, const void *head,
                      size_t head_bytes, const char *text)
{
    size_t length = text ? strnlen(text, RECORD_WORDS_MAX * sizeof(uint64_t) - head_bytes - 1) : 0;
    uint32_t words = WORDS_FOR(head_bytes + length + (text != NULL));
    uint64_t *payload = lane_reserve(lane, now, words);
    if (!payload)
        return;
    if (words)
        payload[words - 1] = 0;
    if (head_bytes)
        memcpy(payload, head, head_bytes);
    if (length)
        memcpy((char *)payload + head_bytes, text, length);
    lane_commit(lane, now, kind, words);
}
