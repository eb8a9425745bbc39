#include "merge/second_writer.h"

#include "archive/archive.h"
#include "common/layout.h"
#include "merge/definitions.h"

#include <string.h>

static OTF2_CallbackCode two_writers(void *data, OTF2_CollectiveContext *context, uint32_t *size)
{
    (void)data, (void)context;
    *size = 2;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode second_writer(void *data, OTF2_CollectiveContext *context, uint32_t *rank)
{
    (void)data, (void)context;
    *rank = 1;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode hear_success(void *data, OTF2_CollectiveContext *context, void *values,
                                      uint32_t count, OTF2_Type type, uint32_t root)
{
    (void)data, (void)context, (void)root;
    memset(values, OTF2_SUCCESS, count * value_bytes(type));
    return OTF2_CALLBACK_SUCCESS;
}

// The library insists on these, but files that are not shared need none of them.
static OTF2_CallbackCode no_barrier(void *data, OTF2_CollectiveContext *context)
{
    (void)data, (void)context;
    return OTF2_CALLBACK_ERROR;
}

static OTF2_CallbackCode no_exchange(void *data, OTF2_CollectiveContext *context, const void *in,
                                     void *out, uint32_t count, OTF2_Type type, uint32_t root)
{
    (void)in, (void)out, (void)count, (void)type, (void)root;
    return no_barrier(data, context);
}

static OTF2_CallbackCode no_gatherv(void *data, OTF2_CollectiveContext *context, const void *in,
                                    uint32_t count, void *out, const uint32_t *counts,
                                    OTF2_Type type, uint32_t root)
{
    (void)counts;
    return no_exchange(data, context, in, out, count, type, root);
}

static OTF2_CallbackCode no_scatterv(void *data, OTF2_CollectiveContext *context, const void *in,
                                     const uint32_t *counts, void *out, uint32_t count,
                                     OTF2_Type type, uint32_t root)
{
    return no_gatherv(data, context, in, count, out, counts, type, root);
}

OTF2_Archive *open_as_second_writer(const char *staging, uint64_t definition_chunk)
{
    static const OTF2_CollectiveCallbacks collectives = {.otf2_get_size = two_writers,
                                                         .otf2_get_rank = second_writer,
                                                         .otf2_barrier = no_barrier,
                                                         .otf2_bcast = hear_success,
                                                         .otf2_gather = no_exchange,
                                                         .otf2_gatherv = no_gatherv,
                                                         .otf2_scatter = no_exchange,
                                                         .otf2_scatterv = no_scatterv};
    OTF2_Archive *archive = archive_begin(staging, MERGED_ARCHIVE, definition_chunk);
    OTF2_Archive_SetCollectiveCallbacks(archive, &collectives, NULL, NULL, NULL);
    return archive;
}
