#include "merge/definitions.h"

#include <string.h>

// One letter a field. These refer into the spaces, in their order; '.' is a plain number, and '?'
// is a value whose type is in the field before it.
static const char space_letters[SPACE_COUNT + 1] = "saLrgmcpwlxifhPNMdtI";

static const struct {
    char defines;
    const char *fields, *repeated;
} schemas[KIND_COUNT] = {
    [KIND_STRING] = {'s', "", "."},
    [KIND_PARADIGM] = {'.', ".s.", ""},
    [KIND_PARADIGM_PROPERTY] = {'.', "...?", ""},
    [KIND_IO_PARADIGM] = {'I', "ss..", "..?"},
    [KIND_ATTRIBUTE] = {'a', "ss.", ""},
    [KIND_SYSTEM_NODE] = {'N', "ssN", ""},
    [KIND_LOCATION_GROUP] = {'P', "s.NP", ""},
    [KIND_LOCATION] = {'L', "s..P", ""},
    [KIND_REGION] = {'r', "sss...s..", ""},
    [KIND_GROUP] = {'g', "s...", "."},
    [KIND_METRIC_MEMBER] = {'M', "ss.....s", ""},
    [KIND_METRIC_CLASS] = {'m', "..", "M"},
    [KIND_METRIC_INSTANCE] = {'m', "mL..?", ""},
    [KIND_COMM] = {'c', "sgc.", ""},
    [KIND_INTER_COMM] = {'c', "sggc.", ""},
    [KIND_PARAMETER] = {'p', "s.", ""},
    [KIND_WINDOW] = {'w', "sc.", ""},
    [KIND_DIMENSION] = {'d', "s..", ""},
    [KIND_TOPOLOGY] = {'t', "sc", "d"},
    [KIND_SOURCE_LINE] = {'l', "s.", ""},
    [KIND_CALLING_CONTEXT] = {'x', "rlx", ""},
    [KIND_INTERRUPT_GENERATOR] = {'i', "s....", ""},
    [KIND_IO_FILE] = {'f', "sN", ""},
    [KIND_IO_DIRECTORY] = {'f', "sN", ""},
    [KIND_IO_HANDLE] = {'h', "sfI.ch", ""},
    [KIND_SYSTEM_NODE_DOMAIN] = {'.', "N.", ""},
    [KIND_SYSTEM_NODE_PROPERTY] = {'.', "Ns.?", ""},
    [KIND_LOCATION_GROUP_PROPERTY] = {'.', "Ps.?", ""},
    [KIND_LOCATION_PROPERTY] = {'.', "Ls.?", ""},
    [KIND_METRIC_RECORDER] = {'.', "mL", ""},
    [KIND_COORDINATE] = {'.', "t.", "."},
    [KIND_CALLING_CONTEXT_PROPERTY] = {'.', "xs.?", ""},
    [KIND_IO_FILE_PROPERTY] = {'.', "fs.?", ""},
    [KIND_IO_HANDLE_STATE] = {'.', "h..", ""},
};

static enum space space_of_letter(char letter)
{
    return (enum space)(strchrnul(space_letters, letter) - space_letters);
}

enum space space_of_kind(enum kind kind)
{
    return space_of_letter(schemas[kind].defines);
}

enum kind list_of_kind(enum kind kind)
{
    char space = schemas[kind].defines;
    return kind && space != '.' && schemas[kind - 1].defines == space ? kind - 1 : kind;
}

static enum space space_of_members(uint64_t group_type)
{
    switch (group_type) {
    case OTF2_GROUP_TYPE_LOCATIONS:
    case OTF2_GROUP_TYPE_COMM_LOCATIONS:
        return (enum space)OTF2_MAPPING_LOCATION;
    case OTF2_GROUP_TYPE_REGIONS:
        return (enum space)OTF2_MAPPING_REGION;
    case OTF2_GROUP_TYPE_METRIC:
        return (enum space)OTF2_MAPPING_METRIC;
    default:
        return SPACE_NONE;
    }
}

enum space space_of_field(enum kind kind, const uint64_t *fields, size_t field)
{
    if (kind == KIND_STRING)
        return SPACE_NONE;
    if (kind == KIND_GROUP && field >= GROUP_MEMBERS)
        return space_of_members(fields[GROUP_TYPE]);
    size_t fixed = strlen(schemas[kind].fields);
    const char *repeated = schemas[kind].repeated;
    const char *letter = field < fixed ? &schemas[kind].fields[field]
                                       : &repeated[(field - fixed) % strlen(repeated)];
    if (*letter != '?')
        return space_of_letter(*letter);
    // OTF2 lists the types of references in the order of their mapping types.
    uint64_t space = fields[field - 1] - OTF2_TYPE_STRING;
    return space < SPACE_COUNT ? (enum space)space : SPACE_NONE;
}

void words_add_text(word_list *words, const char *text)
{
    size_t length = strlen(text);
    for (size_t done = 0; done <= length; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, text + done, length - done < sizeof word ? length - done : sizeof word);
        ARRAY_ADD(*words, word);
    }
}

size_t value_bytes(OTF2_Type type)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return 1;
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        return 2;
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
    case OTF2_TYPE_DOUBLE:
    case OTF2_TYPE_LOCATION:
        return 8;
    default:
        return 4;
    }
}
