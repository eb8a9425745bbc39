// The kinds of record in a journal, and the payloads that every probe shares. These numbers and
// layouts are stored: add to them, but never change one.
//
// A fact is a record that later ones depend on. A flight recorder never overwrites it.
#pragma once

#include "common/clock.h"

#include <stdint.h>

enum record_kind {
    RECORD_LOST = 0,        // made up by the reader where blocks are missing
    RECORD_EPOCH = 1,       // struct epoch_record; begins every slot
    RECORD_FLUSH = 2,       // the tick at which writing a block ended
    RECORD_ENTER = 3,       // struct call_head, then the operation's arguments
    RECORD_LEAVE = 4,       // the operation's results
    RECORD_FAILED = 5,      // a leave, with the error code
    RECORD_POLLS = 6,       // struct polls_record
    RECORD_ATTACH = 7,      // a thread takes up this location: its id, then its name
    RECORD_DETACH = 8,      // and gives it up
    RECORD_REGION = 9,      // fact: struct region_record
    RECORD_MODULE = 10,     // fact: struct module_record
    RECORD_DIAGNOSTIC = 11, // fact: text
    RECORD_PAUSE = 12,      // fact: 1 to pause, 0 to resume

    // Each range belongs to one header.
    RECORD_FIRST_MPI = 32,     // mpi_records.h
    RECORD_FIRST_COUNTER = 64, // counter_records.h
    RECORD_FIRST_THREAD = 96,  // thread_records.h
};

struct epoch_record {
    uint64_t epoch;
    struct clock_sample sample;
};

// A call to this region does its operation, but has no ENTER or LEAVE in the trace.
enum { REGION_HIDDEN = 0 };

enum { OPERATION_NONE = 0 }; // the others are in mpi_records.h
enum { CALL_ARGUMENT_WORDS_MAX = 8 };

struct call_head {
    uint32_t region;
    uint16_t operation;
    uint16_t form; // enum mpi_form
    uint64_t site; // the return address, or 0
};

// Many empty polls from one place. It is updated where it lies.
struct polls_record {
    struct call_head head;
    uint64_t calls;
    uint64_t ticks_inside;
    uint64_t last_leave;
    uint64_t counter_sums[];
};

enum paradigm { PARADIGM_MPI, PARADIGM_PTHREAD, PARADIGM_OPENMP, PARADIGM_USER, PARADIGM_COMPILER };

// As OTF2's region roles, which the tracer cannot include.
enum role {
    ROLE_FUNCTION,
    ROLE_POINT_TO_POINT,
    ROLE_BARRIER,
    ROLE_ONE_TO_ALL,
    ROLE_ALL_TO_ONE,
    ROLE_ALL_TO_ALL,
    ROLE_OTHER_COLLECTIVE,
    ROLE_RMA,
    ROLE_FILE_IO,
    ROLE_FILE_METADATA,
    ROLE_WRAPPER,
    ROLE_THREAD_CREATE,
    ROLE_THREAD_WAIT,
    ROLE_PARALLEL,
    ROLE_IMPLICIT_BARRIER,
    ROLE_CRITICAL,
    ROLE_CRITICAL_BLOCK,
    ROLE_TASK,
    ROLE_TASK_CREATE,
    ROLE_TASK_WAIT,
    ROLE_LOOP,
    ROLE_CODE,
    ROLE_COUNT
};

struct region_record {
    uint32_t region;
    uint16_t paradigm, role;
    char name[];
};

enum { BUILD_ID_BYTES_MAX = 32 };

// Code at these addresses comes from this file, from now on.
struct module_record {
    uint64_t start, end;
    uint64_t bias; // an address less this is one in the file
    uint64_t file_bytes, file_changed_ns;
    uint64_t build_id_bytes;
    uint8_t build_id[BUILD_ID_BYTES_MAX];
    char path[];
};
