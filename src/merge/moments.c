#include "merge/moments.h"

#include "common/files.h"
#include "merge/job.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUNS_SUFFIX ".runs"
enum { RUN_MOMENTS = 1 << 17 };

static inline int compare(const struct moment *one, const struct moment *other, enum depth depth)
{
    if (one->kind != other->kind || depth == BY_KIND)
        return one->kind - other->kind;
    if (one->peer != other->peer || depth == BY_PEER)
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

static int map_file(struct moments *all, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    void *start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED)
        return errno;
    all->start = start;
    all->end = all->start + (size_t)status.st_size / sizeof *all->start;
    return 0;
}

static void sift_down(struct moments *heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && compare_whole(heap[child + 1].start, heap[child].start) < 0;
        if (compare_whole(heap[at].start, heap[child].start) <= 0)
            return;
        struct moments parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static void merge_runs(struct moment_writer *writer, FILE *file)
{
    struct moments all = {0};
    write_pending(writer, writer->runs);
    note_failure(writer, fflush(writer->runs) != 0);
    if (writer->error || (writer->error = map_file(&all, fileno(writer->runs))))
        return;
    size_t total = moments_count(all), count = (total + RUN_MOMENTS - 1) / RUN_MOMENTS;
    struct moments *heap = allocate(count, sizeof *heap);
    for (size_t run = count; run-- > 0;) {
        heap[run].start = all.start + run * RUN_MOMENTS;
        heap[run].end = run + 1 < count ? heap[run].start + RUN_MOMENTS : all.end;
        sift_down(heap, count, run);
    }
    for (size_t done = 1; count; done++) {
        note_failure(writer, fwrite_unlocked(heap->start++, sizeof *all.start, 1, file) != 1);
        if (heap->start == heap->end)
            *heap = heap[--count];
        sift_down(heap, count, 0);
        if (done % RUN_MOMENTS == 0)
            moments_release(all);
    }
    free(heap);
    moments_unmap(all);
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
    if (all.start)
        munmap((void *)all.start, moments_count(all) * sizeof *all.start);
}

void moments_release(struct moments all)
{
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
