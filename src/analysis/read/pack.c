// Events for the spool: the kind, a byte that says which other fields are not 0, and those fields
// with seven bits to a byte. The time is a difference.
#include "analysis/read/read.h"

enum { FIELDS = 7 };

size_t batch_pack(const struct batch *batch, unsigned char *bytes)
{
    unsigned char *end = bytes;
    uint64_t time = 0;
    ARRAY_EACH (event, batch->events) {
        // OTHER is often NONE.
        const uint64_t fields[FIELDS] = {event->time - time, event->detail, event->subject,
                                         event->other + 1,   event->tag,    event->size,
                                         event->id};
        unsigned char *head = end;
        unsigned present = 0;
        end += 2;
#pragma GCC unroll 7
        for (unsigned i = 0; i < FIELDS; i++) {
            uint64_t number = fields[i];
            if (!number)
                continue;
            present |= 1u << i;
            for (; number >= 0x80; number >>= 7)
                *end++ = (unsigned char)(number | 0x80);
            *end++ = (unsigned char)number;
        }
        head[0] = event->kind;
        head[1] = (unsigned char)present;
        time = event->time;
    }
    return (size_t)(end - bytes);
}

void batch_unpack(struct batch *batch, const unsigned char *bytes, size_t length)
{
    struct batch unpacked = *batch;
    uint64_t time = 0;
    unpacked.events.count = 0;
    for (const unsigned char *end = bytes + length; bytes < end;) {
        uint64_t fields[FIELDS] = {0};
        uint8_t kind = *bytes++, present = *bytes++;
#pragma GCC unroll 7
        for (unsigned i = 0; i < FIELDS; i++)
            for (unsigned shift = 0, more = present & 1u << i; more; shift += 7) {
                fields[i] |= (uint64_t)(*bytes & 0x7f) << shift;
                more = *bytes++ & 0x80;
            }
        time += fields[0];
        ARRAY_ADD(unpacked.events, (struct event){time, kind, (uint8_t)fields[1],
                                                  (uint32_t)fields[2], (uint32_t)fields[3] - 1,
                                                  (uint32_t)fields[4], fields[5], fields[6]});
    }
    *batch = unpacked;
}
