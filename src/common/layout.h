// What an output folder holds. docs/format.md describes it.
//
//   DIR/traces.otf2                     the newest run
//   DIR/run-ID/traces.otf2              one run, merged
//   DIR/run-ID/PROCESS.journal          a process that is not yet translated
//   DIR/run-ID/PROCESS/process.otf2     a translated process, beside its identity file
//   DIR/run-ID/.said-DIGEST             a message that one process has printed for all
#pragma once

#define RUN_PREFIX "run-"
#define JOURNAL_SUFFIX ".journal"
#define SAID_PREFIX ".said-"
#define MERGED_ARCHIVE "traces"
#define PROCESS_ARCHIVE "process"
#define IDENTITY_FILE "identity"
// A process folder is written under this suffix and renamed when it is whole.
#define UNFINISHED_SUFFIX ".unfinished"
// The same for a process that was still running: translated anew by every merge.
#define SNAPSHOT_SUFFIX ".snapshot"

// Every archive uses these, because an event file read with another chunk size loses events.
enum { EVENT_CHUNK_BYTES = 1 << 18, DEFINITION_CHUNK_BYTES = 1 << 18 };
