// write_every_definition RUN_FOLDER: two ranks whose archives hold every kind of definition that
// the tracer seldom or never writes. Rank 1 defines a decoy before each, so its references differ.
#include "archive/archive.h"
#include "common/files.h"
#include "common/identity.h"
#include "common/layout.h"

#include <stdlib.h>

static OTF2_GlobalDefWriter *writer;
static uint32_t strings;

static uint32_t text(const char *string)
{
    OTF2_GlobalDefWriter_WriteString(writer, strings, string);
    return strings++;
}

static OTF2_AttributeValue text_value(const char *string)
{
    return (OTF2_AttributeValue){.stringRef = text(string)};
}

static void define_places(uint32_t rank)
{
    uint32_t machine = text("machine"), none = OTF2_UNDEFINED_UINT32;
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, machine, machine, none);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 1, text(rank ? "beta" : "alpha"), text("node"),
                                             0);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(writer, 1, text("cores"), OTF2_TYPE_INT16,
                                                     (OTF2_AttributeValue){.int16 = -7});
    OTF2_GlobalDefWriter_WriteLocationGroup(writer, 0, text(rank ? "second" : "first"),
                                            OTF2_LOCATION_GROUP_TYPE_PROCESS, 1, none);
    OTF2_GlobalDefWriter_WriteLocation(writer, 0, text("main"), OTF2_LOCATION_TYPE_CPU_THREAD, 0,
                                       0);
    OTF2_GlobalDefWriter_WriteLocation(writer, 1, text("meter"), OTF2_LOCATION_TYPE_METRIC, 3, 0);
    OTF2_GlobalDefWriter_WriteLocationProperty(writer, 1, text("owner"), OTF2_TYPE_LOCATION,
                                               (OTF2_AttributeValue){.locationRef = 0});
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_OPENMP, text("OpenMP"),
                                       OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    OTF2_GlobalDefWriter_WriteParadigmProperty(writer, OTF2_PARADIGM_OPENMP,
                                               OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE,
                                               OTF2_TYPE_STRING, text_value("team"));
    OTF2_GlobalDefWriter_WriteGroup(writer, 0, text(""), OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                    OTF2_PARADIGM_OPENMP, 0, 2, (uint64_t[]){1, 0});
    OTF2_GlobalDefWriter_WriteGroup(writer, 1, text("team"), OTF2_GROUP_TYPE_COMM_GROUP,
                                    OTF2_PARADIGM_OPENMP, 0, 1, (uint64_t[]){1});
    OTF2_GlobalDefWriter_WriteComm(writer, 0, text("team"), 1, none, 0);
}

// Each gets the reference SELF, and refers to the others of its turn.
static void define_things(uint32_t self, const char *word)
{
    uint32_t name = text(word), none = OTF2_UNDEFINED_UINT32, class = 2 * self;
    OTF2_AttributeValue value = text_value(word);
    OTF2_GlobalDefWriter_WriteAttribute(writer, self, name, name, OTF2_TYPE_IO_HANDLE);
    OTF2_GlobalDefWriter_WriteParameter(writer, self, name, OTF2_PARAMETER_TYPE_STRING);
    OTF2_GlobalDefWriter_WriteRegion(writer, self, name, name, name, OTF2_REGION_ROLE_FUNCTION,
                                     OTF2_PARADIGM_SAMPLING, 0, name, 3, 4);
    OTF2_GlobalDefWriter_WriteSourceCodeLocation(writer, self, name, 5);
    OTF2_GlobalDefWriter_WriteCallingContext(writer, self, self, self, none);
    OTF2_GlobalDefWriter_WriteCallingContextProperty(writer, self, name, OTF2_TYPE_REGION,
                                                     (OTF2_AttributeValue){.regionRef = self});
    OTF2_GlobalDefWriter_WriteInterruptGenerator(
        writer, self, name, OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL, -9, 1000);
    OTF2_GlobalDefWriter_WriteMetricMember(writer, self, name, name, OTF2_METRIC_TYPE_OTHER,
                                           OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_UINT64,
                                           OTF2_BASE_DECIMAL, -6, name);
    OTF2_GlobalDefWriter_WriteMetricClass(writer, class, 1, &self, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_ABSTRACT);
    OTF2_GlobalDefWriter_WriteMetricInstance(writer, class + 1, class, 1,
                                             OTF2_SCOPE_SYSTEM_TREE_NODE, 1);
    OTF2_GlobalDefWriter_WriteMetricClassRecorder(writer, class, 1);
    OTF2_GlobalDefWriter_WriteIoParadigm(
        writer, (uint8_t)self, name, name, OTF2_IO_PARADIGM_CLASS_SERIAL, 0, 1,
        (OTF2_IoParadigmProperty[]){OTF2_IO_PARADIGM_PROPERTY_VERSION},
        (OTF2_Type[]){OTF2_TYPE_STRING}, &value);
    OTF2_GlobalDefWriter_WriteIoDirectory(writer, 2 * self, name, 0);
    OTF2_GlobalDefWriter_WriteIoRegularFile(writer, 2 * self + 1, name, 0);
    OTF2_GlobalDefWriter_WriteIoFileProperty(writer, 2 * self + 1, name, OTF2_TYPE_STRING, value);
    OTF2_GlobalDefWriter_WriteIoHandle(writer, self, name, 2 * self + 1, (uint8_t)self,
                                       OTF2_IO_HANDLE_FLAG_PRE_CREATED, none, none);
    OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(writer, self, OTF2_IO_ACCESS_MODE_READ_ONLY,
                                                      0);
}

static void write_events(OTF2_Archive *archive, uint32_t self)
{
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_GetEvtWriter(archive, 0);
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive, 1);
    OTF2_AttributeList *attributes = OTF2_AttributeList_New();
    OTF2_AttributeList_AddIoHandleRef(attributes, self, self);
    OTF2_EvtWriter_CallingContextSample(events, attributes, 1, self, 1, self);
    OTF2_EvtWriter_ParameterString(events, NULL, 2, self, strings - 1);
    OTF2_EvtWriter_Metric(events, NULL, 3, 2 * self + 1, 1, (OTF2_Type[]){OTF2_TYPE_UINT64},
                          (OTF2_MetricValue[]){{.unsigned_int = 8}});
    OTF2_AttributeList_Delete(attributes);
}

int main(int count, char **arguments)
{
    archive_capture_errors();
    for (uint32_t rank = 0; rank < 2 && count == 2; rank++) {
        char folder[PATH_MAX];
        path_format(folder, "%s/host.%u.1000000000", arguments[1], rank);
        OTF2_Archive *archive = archive_create(folder, PROCESS_ARCHIVE, DEFINITION_CHUNK_BYTES);
        writer = OTF2_Archive_GetGlobalDefWriter(archive);
        strings = 0;
        define_places(rank);
        if (rank)
            define_things(0, "decoy");
        define_things(rank, "real");
        write_events(archive, rank);
        OTF2_Archive_Close(archive);
        struct identity identity = {
            .fixed = {.process = {.rank = (int32_t)rank, .world_size = 2}, .last_tick = 3}};
        if (archive_error() || identity_write(&identity, folder))
            return EXIT_FAILURE;
    }
    return count != 2;
}
