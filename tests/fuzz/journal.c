// Fuzzes the reading and translation of a journal; scripts/fuzz builds and runs it.
//
// An input is a journal without its padding: the header, then each slot as far as it is used.
// "journal --pack FILE" prints a real journal in that form.
#include "common/journal.h"
#include "archive/archive.h"
#include "common/files.h"
#include "translate/translate.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLOTS_MAX = 32 };

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static union {
    struct journal_slot head;
    char bytes[JOURNAL_SLOT_BYTES];
} slot;

static size_t slot_length(void)
{
    size_t length = sizeof slot.head + (uint32_t)slot.head.position * sizeof(uint64_t);
    return length < sizeof slot ? length : sizeof slot;
}

static _Noreturn void pack(const char *path)
{
    int file = open(path, O_RDONLY);
    for (int i = 0; read(file, &slot, sizeof slot) > 0; i++)
        if (!i || slot.head.magic)
            fwrite(&slot, i ? slot_length() : sizeof(struct journal_header), 1, stdout);
    exit(file < 0);
}

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    if (*count == 3 && strcmp((*arguments)[1], "--pack") == 0)
        pack((*arguments)[2]);
    archive_capture_errors();
    return 0;
}

static void unpack(int file, const uint8_t *input, size_t size)
{
    size_t at = size < sizeof(struct journal_header) ? size : sizeof(struct journal_header);
    write_all_at(file, input, at, 0);
    for (off_t place = 1; place < SLOTS_MAX && size - at >= sizeof slot.head; place++) {
        memcpy(&slot, input + at, sizeof slot.head);
        size_t length = slot_length() < size - at ? slot_length() : size - at;
        memcpy(&slot, input + at, length);
        // An odd checksum is mended, or no changed block would ever be read.
        if (slot.head.checksum % 2 && (uint32_t)slot.head.position <= SLOT_WORDS)
            slot.head.checksum = journal_checksum(&slot.head);
        write_all_at(file, &slot, length, place * JOURNAL_SLOT_BYTES);
        at += length;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    char problem[MESSAGE_MAX];
    struct journal_header header;
    int file = open("input.journal", O_RDWR | O_CREAT | O_TRUNC, 0600);
    unpack(file, input, size);
    bool has_header = journal_read_header(file, &header, problem);
    close(file);
    // Whatever follows a sound header, there must be an archive.
    if ((translate_journal("input.journal", ".", problem) != TRANSLATION_FAILED) != has_header) {
        fprintf(stderr, "%s\n", problem);
        abort();
    }
    return 0;
}
