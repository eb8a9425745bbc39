// MPI-IO.
#include "translate/definitions.h"
#include "translate/mpi/actions.h"

#include <stdlib.h>

enum { MPI_IO_PARADIGM = 0 };

struct file {
    OTF2_IoHandleRef reference;
    OTF2_IoFileRef file;
    OTF2_StringRef name;
    const struct comm *comm; // NULL if it is not linked up
    uint64_t mode;
    uint64_t split_id; // of the split collective in progress, or 0
};

static OTF2_IoFileRef define_file(struct translator *translator, OTF2_StringRef name)
{
    OTF2_IoFileRef file;
    if (!definition_intern(translator, DEFINITION_FILE, &name, sizeof name, &file))
        return file;
    if (file == 0) {
        OTF2_StringRef paradigm = define_string(translator, "MPI-IO");
        OTF2_GlobalDefWriter_WriteIoParadigm(translator->writer, MPI_IO_PARADIGM, paradigm,
                                             paradigm, OTF2_IO_PARADIGM_CLASS_PARALLEL,
                                             OTF2_IO_PARADIGM_FLAG_NONE, 0, NULL, NULL, NULL);
    }
    OTF2_GlobalDefWriter_WriteIoRegularFile(translator->writer, file, name, ROOT_NODE);
    return file;
}

void files_take_fact(struct translator *translator, const struct record *record)
{
    struct mpi_object_fact fact;
    record_read(record, 0, &fact, sizeof fact);
    struct file *file = *ARRAY_ADD(translator->mpi->files, allocate(1, sizeof *file));
    file->reference = definition_next(translator, DEFINITION_FILE_HANDLE);
    file->name = define_string(translator, record_text(record, sizeof fact));
    file->file = define_file(translator, file->name);
    file->comm = comm_of(translator, fact.comm);
    file->mode = fact.mode;
    handles_place(&translator->mpi->file_handles, fact.handle)->object = file;
}

void files_take_deletion(struct location *location, const struct record *record)
{
    struct translator *translator = location->translator;
    OTF2_IoFileRef file =
        define_file(translator, define_string(translator, record_text(record, 0)));
    OTF2_EvtWriter_IoDeleteFile(location->writer, NULL, location_time(location, record->time),
                                MPI_IO_PARADIGM, file);
}

void file_resolve(struct translator *translator, struct action *action, uint64_t handle)
{
    action->file = handles_get(&translator->mpi->file_handles, handle).object;
}

struct action file_prepare(struct translator *translator, const struct mpi_transfer *transfer)
{
    struct action action = {.kind = ACTION_FILE, .tag = transfer->tag};
    if (action.tag == FILE_OPEN)
        return action;
    file_resolve(translator, &action, transfer->object);
    action.sent = bytes_of(translator->mpi, transfer->count, transfer->type);
    return action.file ? action : (struct action){.kind = ACTION_NONE};
}

static bool is_operation(int32_t what)
{
    return what == FILE_READ || what == FILE_WRITE || what == FILE_SYNC;
}

void file_begin(struct location *location, uint64_t time, const struct action *action)
{
    int32_t what = action->tag & FILE_ACTION_MASK;
    if (!is_operation(what))
        return;
    bool is_deferred = action->is_immediate || action->tag & FILE_SPLIT;
    OTF2_IoOperationFlag flags =
        (is_deferred ? OTF2_IO_OPERATION_FLAG_NON_BLOCKING : 0u) |
        (action->tag & (FILE_COLLECTIVE | FILE_SPLIT) ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : 0u);
    OTF2_IoOperationMode mode = what == FILE_READ    ? OTF2_IO_OPERATION_MODE_READ
                                : what == FILE_WRITE ? OTF2_IO_OPERATION_MODE_WRITE
                                                     : OTF2_IO_OPERATION_MODE_FLUSH;
    OTF2_EvtWriter_IoOperationBegin(location->writer, NULL, time, action->file->reference, mode,
                                    flags, action->sent, action->id);
    if (is_deferred)
        OTF2_EvtWriter_IoOperationIssued(location->writer, NULL, time, action->file->reference,
                                         action->id);
    if (action->tag & FILE_SPLIT)
        action->file->split_id = action->id;
}

static void write_opening(struct location *location, uint64_t time, const struct file *file)
{
    OTF2_IoAccessMode access = !(file->mode & FILE_MODE_WRITE) ? OTF2_IO_ACCESS_MODE_READ_ONLY
                               : file->mode & FILE_MODE_READ   ? OTF2_IO_ACCESS_MODE_READ_WRITE
                                                               : OTF2_IO_ACCESS_MODE_WRITE_ONLY;
    OTF2_IoCreationFlag creation =
        (file->mode & FILE_MODE_CREATE ? OTF2_IO_CREATION_FLAG_CREATE : 0u) |
        (file->mode & FILE_MODE_EXCLUSIVE ? OTF2_IO_CREATION_FLAG_EXCLUSIVE : 0u);
    OTF2_IoStatusFlag status =
        (file->mode & FILE_MODE_APPEND ? OTF2_IO_STATUS_FLAG_APPEND : 0u) |
        (file->mode & FILE_MODE_DELETE_ON_CLOSE ? OTF2_IO_STATUS_FLAG_DELETE_ON_CLOSE : 0u);
    OTF2_EvtWriter_IoCreateHandle(location->writer, NULL, time, file->reference, access, creation,
                                  status);
}

void file_finish(struct location *location, uint64_t time, const struct action *action,
                 const struct mpi_result *status)
{
    struct file *file = action->file;
    int32_t what = action->tag & FILE_ACTION_MASK;
    uint64_t id = is_operation(what) && !(action->tag & FILE_SPLIT) ? action->id : 0;
    if (what == FILE_OPEN) {
        write_opening(location, time, file);
    } else if (what == FILE_CLOSE) {
        OTF2_EvtWriter_IoDestroyHandle(location->writer, NULL, time, file->reference);
    } else if (what == FILE_END_SPLIT) {
        id = file->split_id;
        file->split_id = 0;
    }
    if (id && status->size & (STATUS_CANCELLED | STATUS_FAILED))
        OTF2_EvtWriter_IoOperationCancelled(location->writer, NULL, time, file->reference, id);
    else if (id)
        OTF2_EvtWriter_IoOperationComplete(
            location->writer, NULL, time, file->reference,
            status->size & STATUS_UNKNOWN ? OTF2_UNDEFINED_UINT64 : status->size & STATUS_BYTES,
            id);
}

void files_finish(struct translator *translator)
{
    ARRAY_EACH (entry, translator->mpi->files) {
        const struct file *file = *entry;
        OTF2_GlobalDefWriter_WriteIoHandle(translator->writer, file->reference, file->name,
                                           file->file, MPI_IO_PARADIGM, OTF2_IO_HANDLE_FLAG_NONE,
                                           file->comm ? file->comm->identity.reference
                                                      : OTF2_UNDEFINED_COMM,
                                           OTF2_UNDEFINED_IO_HANDLE);
        free(*entry);
    }
    free(translator->mpi->files.items);
    handles_clear(&translator->mpi->file_handles);
}
