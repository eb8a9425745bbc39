#include "merge/definitions.h"

// Rows are read from the library's own types, so each field fits its argument.
#pragma GCC diagnostic ignored "-Wconversion"

static OTF2_AttributeValue value_of(OTF2_Type type, uint64_t bits)
{
    switch (value_bytes(type)) {
    case 1:
        return (OTF2_AttributeValue){.uint8 = bits};
    case 2:
        return (OTF2_AttributeValue){.uint16 = bits};
    case 4:
        return (OTF2_AttributeValue){.uint32 = bits};
    default:
        return (OTF2_AttributeValue){.uint64 = bits};
    }
}

static OTF2_ErrorCode write_io_paradigm(OTF2_GlobalDefWriter *writer, uint64_t self,
                                        const uint64_t *f, size_t fields)
{
    OTF2_IoParadigmProperty properties[UINT8_MAX];
    OTF2_Type types[UINT8_MAX];
    OTF2_AttributeValue values[UINT8_MAX];
    uint8_t count = 0;
    for (size_t i = 4; i < fields; i += 3, count++) {
        properties[count] = f[i];
        types[count] = f[i + 1];
        values[count] = value_of(f[i + 1], f[i + 2]);
    }
    return OTF2_GlobalDefWriter_WriteIoParadigm(writer, self, f[0], f[1], f[2], f[3], count,
                                                properties, types, values);
}

// The kinds that have two fields and then a list.
static OTF2_ErrorCode write_with_list(OTF2_GlobalDefWriter *writer, uint64_t self, enum kind kind,
                                      const uint64_t *f, size_t fields)
{
    uint32_t list[UINT8_MAX];
    uint8_t count = fields - 2;
    for (uint8_t i = 0; i < count; i++)
        list[i] = f[2 + i];
    if (kind == KIND_METRIC_CLASS)
        return OTF2_GlobalDefWriter_WriteMetricClass(writer, self, count, list, f[0], f[1]);
    if (kind == KIND_TOPOLOGY)
        return OTF2_GlobalDefWriter_WriteCartTopology(writer, self, f[0], f[1], count, list);
    return OTF2_GlobalDefWriter_WriteCartCoordinate(writer, f[0], f[1], count, list);
}

OTF2_ErrorCode definition_write(OTF2_GlobalDefWriter *writer, uint64_t self, const uint64_t *row)
{
    const uint64_t *f = row + 1;
    size_t fields = row_fields(row);
    switch (row_kind(row)) {
    case KIND_STRING:
        return OTF2_GlobalDefWriter_WriteString(writer, self, (const char *)f);
    case KIND_IO_PARADIGM:
        return write_io_paradigm(writer, self, f, fields);
    case KIND_METRIC_CLASS:
    case KIND_TOPOLOGY:
    case KIND_COORDINATE:
        return write_with_list(writer, self, row_kind(row), f, fields);
    case KIND_GROUP:
        return OTF2_GlobalDefWriter_WriteGroup(writer, self, f[0], f[1], f[2], f[3],
                                               fields - GROUP_MEMBERS, f + GROUP_MEMBERS);
    case KIND_METRIC_INSTANCE:
        return OTF2_GlobalDefWriter_WriteMetricInstance(writer, self, f[0], f[1], f[2], f[4]);
    case KIND_PARADIGM:
        return OTF2_GlobalDefWriter_WriteParadigm(writer, f[0], f[1], f[2]);
    case KIND_ATTRIBUTE:
        return OTF2_GlobalDefWriter_WriteAttribute(writer, self, f[0], f[1], f[2]);
    case KIND_SYSTEM_NODE:
        return OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, self, f[0], f[1], f[2]);
    case KIND_LOCATION_GROUP:
        return OTF2_GlobalDefWriter_WriteLocationGroup(writer, self, f[0], f[1], f[2], f[3]);
    case KIND_LOCATION:
        return OTF2_GlobalDefWriter_WriteLocation(writer, self, f[0], f[1], f[2], f[3]);
    case KIND_REGION:
        return OTF2_GlobalDefWriter_WriteRegion(writer, self, f[0], f[1], f[2], f[3], f[4], f[5],
                                                f[6], f[7], f[8]);
    case KIND_METRIC_MEMBER:
        return OTF2_GlobalDefWriter_WriteMetricMember(writer, self, f[0], f[1], f[2], f[3], f[4],
                                                      f[5], (int64_t)f[6], f[7]);
    case KIND_COMM:
        return OTF2_GlobalDefWriter_WriteComm(writer, self, f[0], f[1], f[2], f[3]);
    case KIND_INTER_COMM:
        return OTF2_GlobalDefWriter_WriteInterComm(writer, self, f[0], f[1], f[2], f[3], f[4]);
    case KIND_PARAMETER:
        return OTF2_GlobalDefWriter_WriteParameter(writer, self, f[0], f[1]);
    case KIND_WINDOW:
        return OTF2_GlobalDefWriter_WriteRmaWin(writer, self, f[0], f[1], f[2]);
    case KIND_DIMENSION:
        return OTF2_GlobalDefWriter_WriteCartDimension(writer, self, f[0], f[1], f[2]);
    case KIND_SOURCE_LINE:
        return OTF2_GlobalDefWriter_WriteSourceCodeLocation(writer, self, f[0], f[1]);
    case KIND_CALLING_CONTEXT:
        return OTF2_GlobalDefWriter_WriteCallingContext(writer, self, f[0], f[1], f[2]);
    case KIND_INTERRUPT_GENERATOR:
        return OTF2_GlobalDefWriter_WriteInterruptGenerator(writer, self, f[0], f[1], f[2],
                                                            (int64_t)f[3], f[4]);
    case KIND_IO_FILE:
        return OTF2_GlobalDefWriter_WriteIoRegularFile(writer, self, f[0], f[1]);
    case KIND_IO_DIRECTORY:
        return OTF2_GlobalDefWriter_WriteIoDirectory(writer, self, f[0], f[1]);
    case KIND_IO_HANDLE:
        return OTF2_GlobalDefWriter_WriteIoHandle(writer, self, f[0], f[1], f[2], f[3], f[4], f[5]);
    case KIND_SYSTEM_NODE_DOMAIN:
        return OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, f[0], f[1]);
    case KIND_METRIC_RECORDER:
        return OTF2_GlobalDefWriter_WriteMetricClassRecorder(writer, f[0], f[1]);
    case KIND_IO_HANDLE_STATE:
        return OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(writer, f[0], f[1], f[2]);
    case KIND_PARADIGM_PROPERTY:
        return OTF2_GlobalDefWriter_WriteParadigmProperty(writer, f[0], f[1], f[2],
                                                          value_of(f[2], f[3]));
    case KIND_SYSTEM_NODE_PROPERTY:
        return OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(writer, f[0], f[1], f[2],
                                                                value_of(f[2], f[3]));
    case KIND_LOCATION_GROUP_PROPERTY:
        return OTF2_GlobalDefWriter_WriteLocationGroupProperty(writer, f[0], f[1], f[2],
                                                               value_of(f[2], f[3]));
    case KIND_LOCATION_PROPERTY:
        return OTF2_GlobalDefWriter_WriteLocationProperty(writer, f[0], f[1], f[2],
                                                          value_of(f[2], f[3]));
    case KIND_CALLING_CONTEXT_PROPERTY:
        return OTF2_GlobalDefWriter_WriteCallingContextProperty(writer, f[0], f[1], f[2],
                                                                value_of(f[2], f[3]));
    case KIND_IO_FILE_PROPERTY:
        return OTF2_GlobalDefWriter_WriteIoFileProperty(writer, f[0], f[1], f[2],
                                                        value_of(f[2], f[3]));
    case KIND_COUNT:
        break;
    }
    return OTF2_ERROR_INVALID_ARGUMENT;
}
