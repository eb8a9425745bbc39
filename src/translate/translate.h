// One process's journal to its OTF2 archive.
#pragma once

#include "common/message.h"

enum translation {
    TRANSLATION_DONE,     // RUN_FOLDER/PROCESS is whole, and the journal is gone
    TRANSLATION_SNAPSHOT, // the process is alive: RUN_FOLDER/PROCESS.snapshot is whole
    TRANSLATION_FAILED,   // the journal is untouched, and PROBLEM says why
};

// Safe to interrupt, to repeat, and to call from several threads for different journals. If
// another process is translating the same journal, it waits for that one.
// archive_capture_errors must have been called.
enum translation translate_journal(const char *journal, const char *run_folder,
                                   char problem[MESSAGE_MAX]);
