#include "merge/packet.h"

#include "common/memory.h"

#include <assert.h>
#include <string.h>

static size_t padded(size_t length)
{
    return (length + 7) & ~(size_t)7;
}

void packet_put(struct packet *packet, const void *bytes, size_t length)
{
    uint64_t head = length;
    size_t end = packet->length + sizeof head + padded(length);
    if (!packet->bytes || end > packet->capacity) {
        packet->capacity = end + packet->length / 2 + 256;
        packet->bytes = reallocate(packet->bytes, packet->capacity, 1);
    }
    memset(packet->bytes + end - sizeof head, 0, sizeof head);
    memcpy(packet->bytes + packet->length, &head, sizeof head);
    if (length)
        memcpy(packet->bytes + packet->length + sizeof head, bytes, length);
    packet->length = end;
}

void packet_put_number(struct packet *packet, uint64_t number)
{
    packet_put(packet, &number, sizeof number);
}

void packet_put_text(struct packet *packet, const char *text)
{
    packet_put(packet, text ? text : "", text ? strlen(text) + 1 : 1);
}

const void *packet_take(struct packet *packet, size_t size, size_t *count)
{
    uint64_t length;
    assert(packet->taken + sizeof length <= packet->length);
    memcpy(&length, packet->bytes + packet->taken, sizeof length);
    const char *field = packet->bytes + packet->taken + sizeof length;
    packet->taken += sizeof length + padded(length);
    assert(packet->taken <= packet->length);
    if (count)
        *count = length / size;
    return field;
}

uint64_t packet_take_number(struct packet *packet)
{
    return *(const uint64_t *)packet_take(packet, 1, NULL);
}

const char *packet_take_text(struct packet *packet)
{
    return packet_take(packet, 1, NULL);
}

struct packet packet_take_packet(struct packet *packet)
{
    struct packet view = {0};
    view.bytes = (char *)packet_take(packet, 1, &view.length);
    return view;
}

struct packet packet_copy(struct packet packet)
{
    struct packet copy = {allocate(packet.length, 1), packet.length, packet.length, 0};
    if (packet.length)
        memcpy(copy.bytes, packet.bytes, packet.length);
    return copy;
}
