// A sequence of fields that one worker writes and another reads in the same order, whether they
// share memory or only a file. A zeroed packet is empty, and free(packet.bytes) releases it.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct packet {
    char *bytes;
    size_t length, capacity;
    size_t taken;
};

void packet_put(struct packet *packet, const void *bytes, size_t length);
void packet_put_number(struct packet *packet, uint64_t number);
void packet_put_text(struct packet *packet, const char *text); // NULL becomes ""

// These point into the packet, aligned to eight bytes. COUNT, if given, receives the number of
// items of that SIZE.
const void *packet_take(struct packet *packet, size_t size, size_t *count);
uint64_t packet_take_number(struct packet *packet);
const char *packet_take_text(struct packet *packet);
// A view of a packet that was put as a field.
struct packet packet_take_packet(struct packet *packet);
// A packet that owns its bytes, to be read from the start.
struct packet packet_copy(struct packet packet);
