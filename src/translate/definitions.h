// OTF2 definitions. Each define_ function writes one the first time, and returns its reference.
#pragma once

#include "translate/translator.h"

// References are dense in each of these.
enum definition_kind {
    DEFINITION_STRING,
    DEFINITION_ATTRIBUTE,
    DEFINITION_PARAMETER,
    DEFINITION_REGION,
    DEFINITION_SOURCE_LINE,
    DEFINITION_CALLING_CONTEXT,
    DEFINITION_INTERRUPT_GENERATOR,
    DEFINITION_GROUP,
    DEFINITION_COMM,
    DEFINITION_METRIC_MEMBER,
    DEFINITION_METRIC,
    DEFINITION_WINDOW,
    DEFINITION_DIMENSION,
    DEFINITION_TOPOLOGY,
    DEFINITION_FILE,
    DEFINITION_FILE_HANDLE,
    DEFINITION_DIAGNOSTIC,
    DEFINITION_KINDS
};

struct region_definition {
    const char *name;
    const char *symbol; // the name before demangling, or NULL
    const char *file;   // or NULL
    uint32_t line;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
};

// Also defines the system tree and the process.
void definitions_begin(struct translator *translator);
void definitions_free(struct translator *translator);

// The next reference of a kind, for a definition that the caller writes.
uint32_t definition_next(struct translator *translator, enum definition_kind kind);
// The reference that goes with KEY. Returns true if it is new, and the caller must write it.
bool definition_intern(struct translator *translator, enum definition_kind kind, const void *key,
                       size_t key_bytes, uint32_t *reference);

OTF2_StringRef define_string(struct translator *translator, const char *text);
OTF2_AttributeRef define_attribute(struct translator *translator, const char *name, OTF2_Type type);
OTF2_ParameterRef define_parameter(struct translator *translator, const char *name,
                                   OTF2_ParameterType type);
OTF2_RegionRef define_region(struct translator *translator, const struct region_definition *region);
// FILE may be NULL, and PARENT undefined.
OTF2_CallingContextRef define_calling_context(struct translator *translator, OTF2_RegionRef region,
                                              const char *file, uint32_t line,
                                              OTF2_CallingContextRef parent);
void define_process_property(struct translator *translator, const char *name, const char *value);
// Stores a message for the user, once however often it is given.
void define_diagnostic(struct translator *translator, const char *message);

// Adds an attribute to the next event.
void add_attribute(struct translator *translator, const char *name, OTF2_Type type,
                   OTF2_AttributeValue value);
void write_text_parameter(struct location *location, uint64_t time, const char *name,
                          const char *value);
