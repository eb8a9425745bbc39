#include "merge/definitions.h"

#include "archive/archive.h"

#include <stdlib.h>

struct place {
    enum kind list;
    uint64_t self;
    size_t row;
};

struct reading {
    word_list *rows;
    size_t open_row;
    ARRAY(struct place) places;
};

static void open_row(struct reading *reading, const uint64_t *fields, size_t count)
{
    reading->open_row = reading->rows->count;
    ARRAY_ADD(*reading->rows, 0);
    for (size_t i = 0; i < count; i++)
        ARRAY_ADD(*reading->rows, fields[i]);
}

static void extend_row(struct reading *reading, const uint32_t *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ARRAY_ADD(*reading->rows, fields[i]);
}

static OTF2_CallbackCode close_row(struct reading *reading, enum kind kind, uint64_t self)
{
    reading->rows->items[reading->open_row] =
        row_head(kind, reading->rows->count - reading->open_row - 1);
    ARRAY_ADD(reading->places, (struct place){list_of_kind(kind), self, reading->open_row});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode add_row(void *reading, enum kind kind, uint64_t self,
                                 const uint64_t *fields, size_t count)
{
    open_row(reading, fields, count);
    return close_row(reading, kind, self);
}

// The library leaves the rest of the union as it was, and equal values must give equal rows.
static uint64_t bits_of(OTF2_Type type, OTF2_AttributeValue value)
{
    size_t bytes = value_bytes(type);
    return bytes == 1   ? value.uint8
           : bytes == 2 ? value.uint16
           : bytes == 4 ? value.uint32
                        : value.uint64;
}

static OTF2_CallbackCode on_string(void *data, uint32_t self, const char *text)
{
    struct reading *reading = data;
    open_row(reading, NULL, 0);
    words_add_text(reading->rows, text);
    return close_row(reading, KIND_STRING, self);
}

static OTF2_CallbackCode on_group(void *reading, uint32_t self, uint32_t name, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t count,
                                  const uint64_t *members)
{
    open_row(reading, FIELDS(name, type, paradigm, flags));
    for (uint32_t i = 0; i < count; i++)
        ARRAY_ADD(*((struct reading *)reading)->rows, members[i]);
    return close_row(reading, KIND_GROUP, self);
}

static OTF2_CallbackCode on_metric_class(void *reading, uint32_t self, uint8_t count,
                                         const uint32_t *members, OTF2_MetricOccurrence occurrence,
                                         OTF2_RecorderKind recorder)
{
    open_row(reading, FIELDS(occurrence, recorder));
    extend_row(reading, members, count);
    return close_row(reading, KIND_METRIC_CLASS, self);
}

static OTF2_CallbackCode on_metric_instance(void *reading, uint32_t self, uint32_t class,
                                            uint64_t recorder, OTF2_MetricScope scope_kind,
                                            uint64_t scope)
{
    uint64_t type = scope_kind == OTF2_SCOPE_LOCATION         ? OTF2_TYPE_LOCATION
                    : scope_kind == OTF2_SCOPE_LOCATION_GROUP ? OTF2_TYPE_LOCATION_GROUP
                    : scope_kind == OTF2_SCOPE_GROUP          ? OTF2_TYPE_GROUP
                                                     : OTF2_TYPE_STRING + SPACE_SYSTEM_NODE;
    return add_row(reading, KIND_METRIC_INSTANCE, self,
                   FIELDS(class, recorder, scope_kind, type, scope));
}

static OTF2_CallbackCode on_topology(void *reading, uint32_t self, uint32_t name, uint32_t comm,
                                     uint8_t count, const uint32_t *dimensions)
{
    open_row(reading, FIELDS(name, comm));
    extend_row(reading, dimensions, count);
    return close_row(reading, KIND_TOPOLOGY, self);
}

static OTF2_CallbackCode on_coordinate(void *reading, uint32_t topology, uint32_t rank,
                                       uint8_t count, const uint32_t *coordinates)
{
    open_row(reading, FIELDS(topology, rank));
    extend_row(reading, coordinates, count);
    return close_row(reading, KIND_COORDINATE, 0);
}

static OTF2_CallbackCode on_io_paradigm(void *data, uint8_t self, uint32_t identification,
                                        uint32_t name, OTF2_IoParadigmClass class,
                                        OTF2_IoParadigmFlag flags, uint8_t count,
                                        const OTF2_IoParadigmProperty *properties,
                                        const OTF2_Type *types, const OTF2_AttributeValue *values)
{
    struct reading *reading = data;
    open_row(reading, FIELDS(identification, name, class, flags));
    for (uint8_t i = 0; i < count; i++) {
        ARRAY_ADD(*reading->rows, properties[i]);
        ARRAY_ADD(*reading->rows, types[i]);
        ARRAY_ADD(*reading->rows, bits_of(types[i], values[i]));
    }
    return close_row(reading, KIND_IO_PARADIGM, self);
}

static OTF2_CallbackCode on_io_handle(void *reading, uint32_t self, uint32_t name, uint32_t file,
                                      uint8_t paradigm, OTF2_IoHandleFlag flags, uint32_t comm,
                                      uint32_t parent)
{
    uint32_t wide = paradigm == OTF2_UNDEFINED_IO_PARADIGM ? OTF2_UNDEFINED_UINT32 : paradigm;
    return add_row(reading, KIND_IO_HANDLE, self, FIELDS(name, file, wide, flags, comm, parent));
}

static OTF2_CallbackCode on_paradigm_property(void *reading, OTF2_Paradigm paradigm,
                                              OTF2_ParadigmProperty property, OTF2_Type type,
                                              OTF2_AttributeValue value)
{
    return add_row(reading, KIND_PARADIGM_PROPERTY, 0,
                   FIELDS(paradigm, property, type, bits_of(type, value)));
}

static OTF2_CallbackCode on_attribute(void *reading, uint32_t self, uint32_t name,
                                      uint32_t description, OTF2_Type type)
{
    return add_row(reading, KIND_ATTRIBUTE, self, FIELDS(name, description, type));
}

static OTF2_CallbackCode on_paradigm(void *reading, OTF2_Paradigm paradigm, uint32_t name,
                                     OTF2_ParadigmClass class)
{
    return add_row(reading, KIND_PARADIGM, 0, FIELDS(paradigm, name, class));
}

static OTF2_CallbackCode on_system_node(void *reading, uint32_t self, uint32_t name, uint32_t class,
                                        uint32_t parent)
{
    return add_row(reading, KIND_SYSTEM_NODE, self, FIELDS(name, class, parent));
}

static OTF2_CallbackCode on_system_node_domain(void *reading, uint32_t node,
                                               OTF2_SystemTreeDomain domain)
{
    return add_row(reading, KIND_SYSTEM_NODE_DOMAIN, 0, FIELDS(node, domain));
}

static OTF2_CallbackCode on_location_group(void *reading, uint32_t self, uint32_t name,
                                           OTF2_LocationGroupType type, uint32_t node,
                                           uint32_t creator)
{
    return add_row(reading, KIND_LOCATION_GROUP, self, FIELDS(name, type, node, creator));
}

static OTF2_CallbackCode on_location(void *reading, uint64_t self, uint32_t name,
                                     OTF2_LocationType type, uint64_t events, uint32_t group)
{
    return add_row(reading, KIND_LOCATION, self, FIELDS(name, type, events, group));
}

static OTF2_CallbackCode on_region(void *reading, uint32_t self, uint32_t name,
                                   uint32_t canonical_name, uint32_t description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, uint32_t file, uint32_t first_line,
                                   uint32_t last_line)
{
    return add_row(reading, KIND_REGION, self,
                   FIELDS(name, canonical_name, description, role, paradigm, flags, file,
                          first_line, last_line));
}

static OTF2_CallbackCode on_metric_member(void *reading, uint32_t self, uint32_t name,
                                          uint32_t description, OTF2_MetricType type,
                                          OTF2_MetricMode mode, OTF2_Type value_type,
                                          OTF2_Base base, int64_t exponent, uint32_t unit)
{
    return add_row(
        reading, KIND_METRIC_MEMBER, self,
        FIELDS(name, description, type, mode, value_type, base, (uint64_t)exponent, unit));
}

static OTF2_CallbackCode on_metric_recorder(void *reading, uint32_t metric, uint64_t recorder)
{
    return add_row(reading, KIND_METRIC_RECORDER, 0, FIELDS(metric, recorder));
}

static OTF2_CallbackCode on_comm(void *reading, uint32_t self, uint32_t name, uint32_t group,
                                 uint32_t parent, OTF2_CommFlag flags)
{
    return add_row(reading, KIND_COMM, self, FIELDS(name, group, parent, flags));
}

static OTF2_CallbackCode on_inter_comm(void *reading, uint32_t self, uint32_t name,
                                       uint32_t first_group, uint32_t second_group, uint32_t common,
                                       OTF2_CommFlag flags)
{
    return add_row(reading, KIND_INTER_COMM, self,
                   FIELDS(name, first_group, second_group, common, flags));
}

static OTF2_CallbackCode on_parameter(void *reading, uint32_t self, uint32_t name,
                                      OTF2_ParameterType type)
{
    return add_row(reading, KIND_PARAMETER, self, FIELDS(name, type));
}

static OTF2_CallbackCode on_window(void *reading, uint32_t self, uint32_t name, uint32_t comm,
                                   OTF2_RmaWinFlag flags)
{
    return add_row(reading, KIND_WINDOW, self, FIELDS(name, comm, flags));
}

static OTF2_CallbackCode on_dimension(void *reading, uint32_t self, uint32_t name, uint32_t size,
                                      OTF2_CartPeriodicity periodicity)
{
    return add_row(reading, KIND_DIMENSION, self, FIELDS(name, size, periodicity));
}

static OTF2_CallbackCode on_source_line(void *reading, uint32_t self, uint32_t file, uint32_t line)
{
    return add_row(reading, KIND_SOURCE_LINE, self, FIELDS(file, line));
}

static OTF2_CallbackCode on_calling_context(void *reading, uint32_t self, uint32_t region,
                                            uint32_t line, uint32_t parent)
{
    return add_row(reading, KIND_CALLING_CONTEXT, self, FIELDS(region, line, parent));
}

static OTF2_CallbackCode on_interrupt_generator(void *reading, uint32_t self, uint32_t name,
                                                OTF2_InterruptGeneratorMode mode, OTF2_Base base,
                                                int64_t exponent, uint64_t period)
{
    return add_row(reading, KIND_INTERRUPT_GENERATOR, self,
                   FIELDS(name, mode, base, (uint64_t)exponent, period));
}

static OTF2_CallbackCode on_io_file(void *reading, uint32_t self, uint32_t name, uint32_t scope)
{
    return add_row(reading, KIND_IO_FILE, self, FIELDS(name, scope));
}

static OTF2_CallbackCode on_io_directory(void *reading, uint32_t self, uint32_t name,
                                         uint32_t scope)
{
    return add_row(reading, KIND_IO_DIRECTORY, self, FIELDS(name, scope));
}

static OTF2_CallbackCode on_io_handle_state(void *reading, uint32_t handle, OTF2_IoAccessMode mode,
                                            OTF2_IoStatusFlag flags)
{
    return add_row(reading, KIND_IO_HANDLE_STATE, 0, FIELDS(handle, mode, flags));
}

static OTF2_CallbackCode on_system_node_property(void *reading, uint32_t owner, uint32_t name,
                                                 OTF2_Type type, OTF2_AttributeValue value)
{
    return add_row(reading, KIND_SYSTEM_NODE_PROPERTY, 0,
                   FIELDS(owner, name, type, bits_of(type, value)));
}

static OTF2_CallbackCode on_location_group_property(void *reading, uint32_t owner, uint32_t name,
                                                    OTF2_Type type, OTF2_AttributeValue value)
{
    return add_row(reading, KIND_LOCATION_GROUP_PROPERTY, 0,
                   FIELDS(owner, name, type, bits_of(type, value)));
}

static OTF2_CallbackCode on_location_property(void *reading, uint64_t owner, uint32_t name,
                                              OTF2_Type type, OTF2_AttributeValue value)
{
    return add_row(reading, KIND_LOCATION_PROPERTY, 0,
                   FIELDS(owner, name, type, bits_of(type, value)));
}

static OTF2_CallbackCode on_calling_context_property(void *reading, uint32_t owner, uint32_t name,
                                                     OTF2_Type type, OTF2_AttributeValue value)
{
    return add_row(reading, KIND_CALLING_CONTEXT_PROPERTY, 0,
                   FIELDS(owner, name, type, bits_of(type, value)));
}

static OTF2_CallbackCode on_io_file_property(void *reading, uint32_t owner, uint32_t name,
                                             OTF2_Type type, OTF2_AttributeValue value)
{
    return add_row(reading, KIND_IO_FILE_PROPERTY, 0,
                   FIELDS(owner, name, type, bits_of(type, value)));
}

static OTF2_GlobalDefReaderCallbacks *new_callbacks(void)
{
    OTF2_GlobalDefReaderCallbacks *all = OTF2_GlobalDefReaderCallbacks_New();
    if (!all)
        out_of_memory();
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(all, on_string);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(all, on_group);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(all, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(all, on_metric_instance);
    OTF2_GlobalDefReaderCallbacks_SetCartTopologyCallback(all, on_topology);
    OTF2_GlobalDefReaderCallbacks_SetCartCoordinateCallback(all, on_coordinate);
    OTF2_GlobalDefReaderCallbacks_SetIoParadigmCallback(all, on_io_paradigm);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(all, on_io_handle);
    OTF2_GlobalDefReaderCallbacks_SetParadigmPropertyCallback(all, on_paradigm_property);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(all, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetParadigmCallback(all, on_paradigm);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(all, on_system_node);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeDomainCallback(all, on_system_node_domain);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(all, on_location_group);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(all, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(all, on_region);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(all, on_metric_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassRecorderCallback(all, on_metric_recorder);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(all, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(all, on_inter_comm);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(all, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(all, on_window);
    OTF2_GlobalDefReaderCallbacks_SetCartDimensionCallback(all, on_dimension);
    OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback(all, on_source_line);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(all, on_calling_context);
    OTF2_GlobalDefReaderCallbacks_SetInterruptGeneratorCallback(all, on_interrupt_generator);
    OTF2_GlobalDefReaderCallbacks_SetIoRegularFileCallback(all, on_io_file);
    OTF2_GlobalDefReaderCallbacks_SetIoDirectoryCallback(all, on_io_directory);
    OTF2_GlobalDefReaderCallbacks_SetIoPreCreatedHandleStateCallback(all, on_io_handle_state);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodePropertyCallback(all, on_system_node_property);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupPropertyCallback(all, on_location_group_property);
    OTF2_GlobalDefReaderCallbacks_SetLocationPropertyCallback(all, on_location_property);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextPropertyCallback(all,
                                                                    on_calling_context_property);
    OTF2_GlobalDefReaderCallbacks_SetIoFilePropertyCallback(all, on_io_file_property);
    return all;
}

static int compare_places(const void *first, const void *second)
{
    const struct place *one = first, *other = second;
    if (one->list != other->list)
        return one->list < other->list ? -1 : 1;
    if (one->self != other->self)
        return one->self < other->self ? -1 : 1;
    return one->row < other->row ? -1 : 1;
}

// False unless references are dense, and then defined before their use.
static bool put_in_order(struct reading *reading, word_list *rows)
{
    uint64_t defined[SPACE_COUNT] = {0};
    if (reading->places.count)
        qsort(reading->places.items, reading->places.count, sizeof(struct place), compare_places);
    ARRAY_EACH (place, reading->places) {
        const uint64_t *row = reading->rows->items + place->row, *fields = row + 1;
        ARRAY_ADD(*rows, *row);
        for (size_t i = 0; i < row_fields(row); i++) {
            enum space space = space_of_field(row_kind(row), fields, i);
            if (space != SPACE_NONE && fields[i] >= defined[space] && !is_undefined(fields[i]))
                return false;
            ARRAY_ADD(*rows, fields[i]);
        }
        enum space space = space_of_kind(row_kind(row));
        if (space != SPACE_NONE && place->self != defined[space]++)
            return false;
    }
    return defined[OTF2_MAPPING_LOCATION_GROUP] == 1 && defined[OTF2_MAPPING_LOCATION] > 0;
}

const char *definitions_read(const char *anchor, word_list *rows)
{
    word_list as_written = {0};
    struct reading reading = {.rows = &as_written};
    OTF2_Reader *archive = archive_open(anchor);
    OTF2_GlobalDefReader *reader = archive ? OTF2_Reader_GetGlobalDefReader(archive) : NULL;
    OTF2_GlobalDefReaderCallbacks *callbacks = new_callbacks();
    uint64_t count;
    bool whole = reader &&
                 !OTF2_Reader_RegisterGlobalDefCallbacks(archive, reader, callbacks, &reading) &&
                 !OTF2_Reader_ReadAllGlobalDefinitions(archive, reader, &count);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    if (archive)
        OTF2_Reader_Close(archive);
    const char *error = archive_error();
    whole = whole && put_in_order(&reading, rows);
    free(as_written.items);
    free(reading.places.items);
    return whole ? NULL : error ? error : "its definitions are incomplete";
}
