#include "archive/archive.h"

#include "common/layout.h"
#include "common/memory.h"
#include "common/trace_names.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local char first_error[512];
static _Thread_local bool has_error;
static _Thread_local jmp_buf *guard;

__attribute__((format(printf, 6, 0))) static OTF2_ErrorCode
keep_error(void *unused, const char *file, uint64_t line, const char *function, OTF2_ErrorCode code,
           const char *format, va_list arguments)
{
    (void)unused, (void)file, (void)line, (void)function;
    if (has_error || code == OTF2_WARNING || code == OTF2_DEPRECATED)
        return code;
    has_error = true;
    char detail[400] = "";
    if (format)
        vsnprintf(detail, sizeof detail, format, arguments);
    snprintf(first_error, sizeof first_error, "%s (%s)", OTF2_Error_GetDescription(code), detail);
    if (guard)
        longjmp(*guard, 1);
    return code;
}

void archive_capture_errors(void)
{
    OTF2_Error_RegisterCallback(keep_error, NULL);
}

const char *archive_error(void)
{
    const char *error = has_error ? first_error : NULL;
    has_error = false;
    return error;
}

const char *archive_guard(void (*work)(void *argument), void *argument)
{
    jmp_buf here, *outer = guard;
    has_error = false;
    guard = &here;
    if (!setjmp(here))
        work(argument);
    guard = outer;
    return archive_error();
}

struct chunk {
    bool lent;
    _Alignas(16) char bytes[];
};

// Refusing a second chunk makes OTF2 flush the first; left alone it would hoard 128 MiB a writer.
static void *lend_chunk(void *unused, OTF2_FileType type, OTF2_LocationRef location,
                        void **per_writer, uint64_t size)
{
    (void)unused, (void)type, (void)location;
    if (!*per_writer)
        *per_writer = allocate(1, sizeof(struct chunk) + size);
    struct chunk *chunk = *per_writer;
    if (chunk->lent)
        return NULL;
    chunk->lent = true;
    return chunk->bytes;
}

static void take_chunk_back(void *unused, OTF2_FileType type, OTF2_LocationRef location,
                            void **per_writer, bool last)
{
    (void)unused, (void)type, (void)location;
    struct chunk *chunk = *per_writer;
    if (last) {
        free(chunk);
        *per_writer = NULL;
    } else if (chunk) {
        chunk->lent = false;
    }
}

static OTF2_FlushType always_flush(void *unused, OTF2_FileType type, OTF2_LocationRef location,
                                   void *writer, bool last)
{
    (void)unused, (void)type, (void)location, (void)writer, (void)last;
    return OTF2_FLUSH;
}

OTF2_Archive *archive_begin(const char *folder, const char *name, uint64_t definition_chunk)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    OTF2_Archive *archive =
        OTF2_Archive_Open(folder, name, OTF2_FILEMODE_WRITE, EVENT_CHUNK_BYTES, definition_chunk,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (archive && OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL)) {
        OTF2_Archive_Close(archive);
        return NULL;
    }
    return archive;
}

OTF2_Archive *archive_create(const char *folder, const char *name, uint64_t definition_chunk)
{
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    OTF2_Archive *archive = archive_begin(folder, name, definition_chunk);
    if (archive && (OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL) ||
                    OTF2_Archive_SetSerialCollectiveCallbacks(archive) ||
                    OTF2_Archive_SetCreator(archive, PACKAGE_STRING) ||
                    OTF2_Archive_SetProperty(archive, ANCHOR_FORMAT, TRACE_FORMAT_VERSION, true))) {
        OTF2_Archive_Close(archive);
        return NULL;
    }
    return archive;
}

OTF2_Reader *archive_open(const char *anchor)
{
    OTF2_Reader *reader = OTF2_Reader_Open(anchor);
    if (reader && OTF2_Reader_SetSerialCollectiveCallbacks(reader)) {
        OTF2_Reader_Close(reader);
        return NULL;
    }
    return reader;
}
