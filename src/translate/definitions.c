#include "translate/definitions.h"

#include "common/trace_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <uthash.h>

// Well within a definition chunk, and far beyond any name but a runaway C++ template's.
enum { STRING_BYTES_MAX = 1 << 16 };

struct interned {
    UT_hash_handle hh;
    uint32_t reference;
    char key[];
};

struct definitions {
    struct interned *tables[DEFINITION_KINDS];
    uint32_t counts[DEFINITION_KINDS];
};

uint32_t definition_next(struct translator *translator, enum definition_kind kind)
{
    return translator->definitions->counts[kind]++;
}

bool definition_intern(struct translator *translator, enum definition_kind kind, const void *key,
                       size_t key_bytes, uint32_t *reference)
{
    struct interned **table = &translator->definitions->tables[kind], *entry;
    HASH_FIND(hh, *table, key, (unsigned)key_bytes, entry);
    bool is_new = !entry;
    if (is_new) {
        entry = allocate(1, sizeof *entry + key_bytes);
        entry->reference = definition_next(translator, kind);
        memcpy(entry->key, key, key_bytes);
        HASH_ADD(hh, *table, key, (unsigned)key_bytes, entry);
    }
    *reference = entry->reference;
    return is_new;
}

OTF2_StringRef define_string(struct translator *translator, const char *text)
{
    OTF2_StringRef string;
    int length = (int)strnlen(text, STRING_BYTES_MAX);
    if (definition_intern(translator, DEFINITION_STRING, text, (size_t)length, &string)) {
        char *bounded = format_text("%.*s", length, text);
        OTF2_GlobalDefWriter_WriteString(translator->writer, string, bounded);
        free(bounded);
    }
    return string;
}

OTF2_AttributeRef define_attribute(struct translator *translator, const char *name, OTF2_Type type)
{
    OTF2_AttributeRef attribute;
    if (definition_intern(translator, DEFINITION_ATTRIBUTE, name, strlen(name), &attribute))
        OTF2_GlobalDefWriter_WriteAttribute(translator->writer, attribute,
                                            define_string(translator, name),
                                            define_string(translator, ""), type);
    return attribute;
}

OTF2_ParameterRef define_parameter(struct translator *translator, const char *name,
                                   OTF2_ParameterType type)
{
    OTF2_ParameterRef parameter;
    if (definition_intern(translator, DEFINITION_PARAMETER, name, strlen(name), &parameter))
        OTF2_GlobalDefWriter_WriteParameter(translator->writer, parameter,
                                            define_string(translator, name), type);
    return parameter;
}

OTF2_RegionRef define_region(struct translator *translator, const struct region_definition *region)
{
    struct {
        uint32_t name, symbol, file, line, role, paradigm;
    } key = {define_string(translator, region->name),
             define_string(translator, region->symbol ? region->symbol : region->name),
             define_string(translator, region->file ? region->file : ""),
             region->line,
             region->role,
             region->paradigm};
    OTF2_RegionRef reference;
    if (definition_intern(translator, DEFINITION_REGION, &key, sizeof key, &reference))
        OTF2_GlobalDefWriter_WriteRegion(
            translator->writer, reference, key.name, key.symbol, define_string(translator, ""),
            region->role, region->paradigm, OTF2_REGION_FLAG_NONE, key.file, key.line, key.line);
    return reference;
}

static OTF2_SourceCodeLocationRef define_source_line(struct translator *translator,
                                                     const char *file, uint32_t line)
{
    uint32_t key[] = {define_string(translator, file), line}, reference;
    if (definition_intern(translator, DEFINITION_SOURCE_LINE, key, sizeof key, &reference))
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(translator->writer, reference, key[0], line);
    return reference;
}

OTF2_CallingContextRef define_calling_context(struct translator *translator, OTF2_RegionRef region,
                                              const char *file, uint32_t line,
                                              OTF2_CallingContextRef parent)
{
    OTF2_SourceCodeLocationRef source =
        file ? define_source_line(translator, file, line) : OTF2_UNDEFINED_SOURCE_CODE_LOCATION;
    uint32_t key[] = {region, source, parent}, reference;
    if (definition_intern(translator, DEFINITION_CALLING_CONTEXT, key, sizeof key, &reference))
        OTF2_GlobalDefWriter_WriteCallingContext(translator->writer, reference, region, source,
                                                 parent);
    return reference;
}

void define_process_property(struct translator *translator, const char *name, const char *value)
{
    OTF2_AttributeValue text = {.stringRef = define_string(translator, value)};
    OTF2_GlobalDefWriter_WriteLocationGroupProperty(
        translator->writer, PROCESS_GROUP, define_string(translator, name), OTF2_TYPE_STRING, text);
}

void define_diagnostic(struct translator *translator, const char *message)
{
    uint32_t number;
    if (!definition_intern(translator, DEFINITION_DIAGNOSTIC, message, strlen(message), &number))
        return;
    char *name = format_text(PROCESS_PROPERTY_DIAGNOSTIC "%u", number);
    define_process_property(translator, name, message);
    free(name);
}

void add_attribute(struct translator *translator, const char *name, OTF2_Type type,
                   OTF2_AttributeValue value)
{
    OTF2_AttributeList_AddAttribute(translator->attributes,
                                    define_attribute(translator, name, type), type, value);
}

void write_text_parameter(struct location *location, uint64_t time, const char *name,
                          const char *value)
{
    struct translator *translator = location->translator;
    OTF2_EvtWriter_ParameterString(location->writer, translator->attributes,
                                   location_time(location, time),
                                   define_parameter(translator, name, OTF2_PARAMETER_TYPE_STRING),
                                   define_string(translator, value));
}

void definitions_begin(struct translator *translator)
{
    const struct process_identity *process = &translator->header->process;
    translator->definitions = allocate(1, sizeof *translator->definitions);
    define_string(translator, "");
    OTF2_StringRef machine = define_string(translator, "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(translator->writer, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_StringRef host = define_string(translator, process->host);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(translator->writer, HOST_NODE, host,
                                             define_string(translator, "node"), 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(translator->writer, 0,
                                                   OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(translator->writer, HOST_NODE,
                                                   OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    char *name = process->rank == NO_RANK ? format_text("%s %u", process->program, process->pid)
                                          : format_text("MPI Rank %d", process->rank);
    OTF2_GlobalDefWriter_WriteLocationGroup(
        translator->writer, PROCESS_GROUP, define_string(translator, name),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, HOST_NODE, OTF2_UNDEFINED_LOCATION_GROUP);
    free(name);
}

void definitions_free(struct translator *translator)
{
    for (int kind = 0; kind < DEFINITION_KINDS; kind++)
        TABLE_FREE(translator->definitions->tables[kind]);
    free(translator->definitions);
}
