#include "merge/moments.h"

#include "common/files.h"
#include "merge/job.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUNS_SUFFIX ".runs"
enum { RUN_MOMENTS = 1 << 17, PIECE_MOMENTS = 1 << 9, COPIED_MOMENTS_MAX = 1 << 12 };

static inline int compare(const struct moment *one, const struct moment *other, enum depth depth)
{
    if (one->kind != other->kind || depth == BY_KIND)
        return one->kind - other->kind;
    if (one->kind <= MOMENT_RECEIVE && (one->peer != other->peer || depth == BY_PEER))
        return compare_numbers(one->peer, other->peer);
    if (one->communicator != other->communicator || depth == BY_COMMUNICATOR)
        return compare_numbers(one->communicator, other->communicator);
    if (one->tag != other->tag || depth == BY_CHANNEL)
        return compare_numbers(one->tag, other->tag);
    if (one->stretch != other->stretch || depth == BY_STRETCH)
        return one->stretch - other->stretch;
    return compare_numbers(one->order, other->order);
}

static int compare_whole(const void *one, const void *other)
{
    return compare(one, other, BY_ORDER);
}

static bool moments_path(char path[PATH_MAX], const char *staging, uint32_t process)
{
    return path_format(path, "%s/%" PRIu32 ".times", staging, process);
}

struct moment_writer moments_begin(const char *staging, uint32_t process)
{
    struct moment_writer writer = {0};
    if (!moments_path(writer.path, staging, process))
        writer.error = errno;
    return writer;
}

static void note_failure(struct moment_writer *writer, bool failed)
{
    if (failed && !writer->error)
        writer->error = errno;
}

static void write_pending(struct moment_writer *writer, FILE *file)
{
    size_t count = writer->pending.count;
    if (count)
        qsort(writer->pending.items, count, sizeof(struct moment), compare_whole);
    note_failure(writer, !file || (count && fwrite(writer->pending.items, sizeof(struct moment),
                                                   count, file) != count));
    writer->pending.count = 0;
}

void moments_add(struct moment_writer *writer, struct moment moment)
{
    if (writer->pending.count == RUN_MOMENTS) {
        char path[PATH_MAX];
        if (!writer->runs && path_format(path, "%s" RUNS_SUFFIX, writer->path)) {
            writer->runs = fopen(path, "w+e");
            note_failure(writer, !writer->runs);
            unlink(path);
        }
        write_pending(writer, writer->runs);
    }
    ARRAY_ADD(writer->pending, moment);
}

// Unmapping interrupts every other core, which costs more than copying a small file.
static bool is_copied(size_t count)
{
    return count <= COPIED_MOMENTS_MAX;
}

static int map_file(struct moments *all, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    size_t count = (size_t)status.st_size / sizeof *all->start, bytes = count * sizeof *all->start;
    struct moment *start = is_copied(count)
                               ? reallocate(NULL, count, sizeof *start)
                               : mmap(NULL, bytes, PROT_READ, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED)
        return errno;
    if (is_copied(count) && pread(descriptor, start, bytes, 0) != (ssize_t)bytes) {
        free(start);
        return EIO;
    }
    *all = (struct moments){start, start + count};
    return 0;
}

// A sorted run of the file, read a piece at a time.
struct run {
    size_t next, end; // in moments of the file
    struct moments piece;
    struct moment room[PIECE_MOMENTS];
};

static bool read_piece(struct moment_writer *writer, struct run *run)
{
    size_t count = run->end - run->next < PIECE_MOMENTS ? run->end - run->next : PIECE_MOMENTS;
    size_t bytes = count * sizeof *run->room;
    errno = EIO;
    note_failure(writer, pread(fileno(writer->runs), run->room, bytes,
                               (off_t)(run->next * sizeof *run->room)) != (ssize_t)bytes);
    run->next += count;
    run->piece = (struct moments){run->room, run->room + count};
    return count > 0;
}

static bool is_before(const struct run *one, const struct run *other)
{
    return compare_whole(one->piece.start, other->piece.start) < 0;
}

static void sift_down(struct run **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], heap[at]))
            return;
        struct run *parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static void merge_runs(struct moment_writer *writer, FILE *file)
{
    write_pending(writer, writer->runs);
    note_failure(writer, fflush(writer->runs) != 0);
    size_t total = (size_t)ftello(writer->runs) / sizeof(struct moment);
    size_t count = writer->error ? 0 : (total + RUN_MOMENTS - 1) / RUN_MOMENTS;
    struct run *runs = allocate(count, sizeof *runs), **heap = allocate(count, sizeof(void *));
    for (size_t i = count; i-- > 0;) {
        heap[i] = &runs[i];
        runs[i].next = i * RUN_MOMENTS;
        runs[i].end = i + 1 < count ? runs[i].next + RUN_MOMENTS : total;
        read_piece(writer, &runs[i]);
        sift_down(heap, count, i);
    }
    while (count && !writer->error) {
        struct moments *piece = &heap[0]->piece;
        note_failure(writer, fwrite_unlocked(piece->start++, sizeof(struct moment), 1, file) != 1);
        if (piece->start == piece->end && !read_piece(writer, heap[0]))
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
    free(heap);
    free(runs);
}

int moments_finish(struct moment_writer *writer)
{
    FILE *file = writer->pending.count && !writer->error ? fopen(writer->path, "we") : NULL;
    note_failure(writer, writer->pending.count && !file);
    if (file) {
        if (writer->runs)
            merge_runs(writer, file);
        else
            write_pending(writer, file);
        note_failure(writer, fclose(file) != 0);
    }
    moments_discard(writer);
    return writer->error;
}

void moments_discard(struct moment_writer *writer)
{
    if (writer->runs)
        fclose(writer->runs);
    free(writer->pending.items);
}

int moments_map(struct moments *all, const char *staging, uint32_t process)
{
    char path[PATH_MAX];
    *all = (struct moments){0};
    int descriptor = moments_path(path, staging, process) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return errno == ENOENT ? 0 : errno;
    int error = map_file(all, descriptor);
    close(descriptor);
    return error;
}

void moments_unmap(struct moments all)
{
    if (is_copied(moments_count(all)))
        free((void *)all.start);
    else
        munmap((void *)all.start, moments_count(all) * sizeof *all.start);
}

void moments_release(struct moments all)
{
    if (!is_copied(moments_count(all)))
        madvise((void *)all.start, moments_count(all) * sizeof *all.start, MADV_DONTNEED);
}

// The first moment whose comparison with KEY is at least LEAST: by doubling steps, then halving.
static const struct moment *search(struct moments within, const struct moment *key,
                                   enum depth depth, int least)
{
    size_t low = 0, high = 0, count = moments_count(within);
    while (high < count && compare(&within.start[high], key, depth) < least) {
        low = high + 1;
        high = 2 * high + 1;
    }
    for (high = high < count ? high : count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare(&within.start[middle], key, depth) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? within.start + low : within.start;
}

struct moments moments_take(struct moments *rest, struct moment key, enum depth depth)
{
    struct moments taken;
    taken.start = rest->start = search(*rest, &key, depth, 0);
    taken.end = rest->start = search(*rest, &key, depth, 1);
    return taken;
}
