// Turns an archive's files into definitions and events.
#pragma once

#include "analysis/event.h"
#include "analysis/trace.h"

struct batch {
    ARRAY(struct event) events;
};

// Decodes one location. It only reads the trace, so that any thread can run it.
struct decoder {
    const struct trace *trace;
    struct batch batch;
    uint64_t first_time, time; // of its first and its newest record
    bool has_records;
};

// Callbacks that append to the batch of the decoder that is their user data.
OTF2_EvtReaderCallbacks *event_decoders(void);

// A batch in a quarter of its size. BYTES needs room for PACKED_EVENT_MAX for each event.
enum { PACKED_EVENT_MAX = 50 };
size_t batch_pack(const struct batch *batch, unsigned char *bytes);
void batch_unpack(struct batch *batch, const unsigned char *bytes, size_t length);

bool read_definitions(struct trace *trace);
enum region_kind region_kind(const char *name, OTF2_Paradigm paradigm, OTF2_RegionRole role);
enum region_role region_role(const char *name, OTF2_Paradigm paradigm, OTF2_RegionRole role);

// Says that the trace cannot be read, with OTF2's own error if there is one. Returns false.
bool say_unreadable(const struct trace *trace, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

enum file_state { FILE_WHOLE, FILE_ABSENT, FILE_CUT };
// Looks at the file whose path is the anchor's with ENDING in place of ".otf2". OTF2 reads an
// unfinished file for ever, so this must come first. BYTES is 0 if the archive has no such files.
enum file_state inspect_file(const struct trace *trace, const char *ending, uint64_t *bytes);

// OTF2 trusts its files, and crashes on some damaged ones. Between these two calls, on this thread,
// a crash ends the program with a message instead.
void guard_reading(const struct trace *trace);
void unguard_reading(void);
