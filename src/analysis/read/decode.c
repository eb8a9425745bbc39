// OTF2's records as events. Time order and references are checked here, and a record with a bad
// reference goes no further.
#include "analysis/read/read.h"

// OTF2 fixes the callbacks' parameters, and these come first in all of them.
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define RECORD                                                                                     \
    OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position, void *decoder,              \
        OTF2_AttributeList *attributes

// The replay reports it, in its turn.
__attribute__((cold)) static void add_fault(struct decoder *decoder, uint64_t time,
                                            enum fault_kind kind, enum definition_kind about,
                                            uint32_t reference)
{
    ARRAY_ADD(decoder->batch.events,
              (struct event){time, EVENT_FAULT, (uint8_t)kind, reference, .other = about});
}

__attribute__((cold)) static void note_odd_time(struct decoder *decoder, uint64_t time)
{
    if (decoder->has_records)
        add_fault(decoder, time, FAULT_TIME, 0, 0);
    else
        decoder->first_time = decoder->time = time;
    decoder->has_records = true;
}

static inline OTF2_CallbackCode pass_time(struct decoder *decoder, uint64_t time)
{
    if (time < decoder->time || !decoder->has_records)
        note_odd_time(decoder, time);
    else
        decoder->time = time;
    return OTF2_CALLBACK_SUCCESS;
}

// Inlined, each field is stored once; otherwise a wide copy has to wait for the narrow stores.
__attribute__((always_inline)) static inline OTF2_CallbackCode add(struct decoder *decoder,
                                                                   struct event event)
{
    pass_time(decoder, event.time);
    ARRAY_ADD(decoder->batch.events,
              (struct event){decoder->time, event.kind, event.detail, event.subject, event.other,
                             event.tag, event.size, event.id});
    return OTF2_CALLBACK_SUCCESS;
}

static inline uint32_t resolve(struct decoder *decoder, uint64_t time, enum definition_kind kind,
                               uint32_t reference)
{
    uint32_t index = trace_index(decoder->trace, kind, reference);
    if (index == NONE)
        add_fault(decoder, time, FAULT_REFERENCE, kind, reference);
    return index;
}

// Adds an event whose subject is still a reference.
__attribute__((always_inline)) static inline OTF2_CallbackCode
add_about(struct decoder *decoder, enum definition_kind kind, struct event event)
{
    event.subject = resolve(decoder, event.time, kind, event.subject);
    return event.subject == NONE ? pass_time(decoder, event.time) : add(decoder, event);
}

// For a record that the analyses do not use.
static OTF2_CallbackCode mention(struct decoder *decoder, uint64_t time, enum definition_kind kind,
                                 uint32_t reference)
{
    resolve(decoder, time, kind, reference);
    return pass_time(decoder, time);
}

static inline uint64_t integer_of(OTF2_Type type, OTF2_AttributeValue value)
{
    switch (type) {
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
        return value.uint64;
    case OTF2_TYPE_UINT8:
        return value.uint8;
    default:
        return value.uint32;
    }
}

// Copies what our own attributes say into the event.
__attribute__((always_inline)) static inline void
read_attributes(struct decoder *decoder, const OTF2_AttributeList *attributes, struct event *event)
{
    for (uint32_t i = OTF2_AttributeList_GetNumberOfElements(attributes); i--;) {
        OTF2_AttributeRef reference;
        OTF2_Type type;
        OTF2_AttributeValue value;
        if (OTF2_AttributeList_GetAttributeByIndex(attributes, i, &reference, &type, &value))
            return;
        uint64_t number = integer_of(type, value);
        uint32_t name = resolve(decoder, event->time, DEFINED_ATTRIBUTE, reference);
        bool enters = event->kind == EVENT_ENTER, waits = event->kind == EVENT_WAITS_FOR;
        if (enters && name == NAME_CALL_SITE)
            event->other = resolve(decoder, event->time, DEFINED_CONTEXT, (uint32_t)number);
        else if ((enters && name == NAME_CALLS) || (waits && name == NAME_BYTES))
            event->size = number;
        else if (name == NAME_CUT_SHORT || name == NAME_ERROR)
            event->detail |= name == NAME_ERROR ? LEAVE_FAILED : LEAVE_CUT_SHORT;
        else if (waits && name == NAME_COMMUNICATOR && (uint32_t)number != OTF2_UNDEFINED_COMM)
            event->subject = resolve(decoder, event->time, DEFINED_COMMUNICATOR, (uint32_t)number);
        else if (waits && name == NAME_PEER)
            event->other = (uint32_t)number;
        else if (waits && name == NAME_TAG)
            event->tag = (uint32_t)number;
    }
}

static OTF2_CallbackCode on_enter(RECORD, OTF2_RegionRef region)
{
    struct event event = {time, EVENT_ENTER, .subject = region, .other = NONE, .size = 1};
    read_attributes(decoder, attributes, &event);
    return add_about(decoder, DEFINED_REGION, event);
}

static OTF2_CallbackCode on_leave(RECORD, OTF2_RegionRef region)
{
    struct event event = {time, EVENT_LEAVE,
                          .subject = resolve(decoder, time, DEFINED_REGION, region)};
    if (event.subject == NONE)
        return pass_time(decoder, time);
    read_attributes(decoder, attributes, &event);
    const struct trace *trace = ((struct decoder *)decoder)->trace;
    if (trace->regions.items[event.subject].role == ROLE_TEAM_BARRIER && !event.detail)
        add(decoder, (struct event){time, .kind = EVENT_TEAM_BARRIER});
    return add(decoder, event);
}

static OTF2_CallbackCode add_context(struct decoder *decoder, uint64_t time, uint8_t kind,
                                     OTF2_CallingContextRef reference)
{
    uint32_t index = resolve(decoder, time, DEFINED_CONTEXT, reference);
    if (index == NONE)
        return pass_time(decoder, time);
    const struct context *context = &decoder->trace->contexts.items[index];
    return add(decoder, (struct event){time, kind, .subject = context->region,
                                       .other = context->parent, .size = 1});
}

static OTF2_CallbackCode on_context_enter(RECORD, OTF2_CallingContextRef context, uint32_t distance)
{
    return add_context(decoder, time, EVENT_ENTER, context);
}

static OTF2_CallbackCode on_context_leave(RECORD, OTF2_CallingContextRef context)
{
    return add_context(decoder, time, EVENT_LEAVE, context);
}

static OTF2_CallbackCode on_sample(RECORD, OTF2_CallingContextRef context, uint32_t distance,
                                   OTF2_InterruptGeneratorRef generator)
{
    return add_about(decoder, DEFINED_CONTEXT,
                     (struct event){time, EVENT_SAMPLE, .subject = context});
}

static OTF2_CallbackCode on_metric(RECORD, OTF2_MetricRef reference, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    const struct trace *trace = ((struct decoder *)decoder)->trace;
    uint32_t index = resolve(decoder, time, DEFINED_METRIC, reference);
    if (index == NONE)
        return pass_time(decoder, time);
    const struct metric *metric = &trace->metrics.items[index];
    bool fits = count == metric->slot_count;
    for (uint32_t i = 0; i < count && fits; i++)
        if ((fits = types[i] == trace->slots.items[metric->first_slot + i].type))
            add(decoder, (struct event){time, EVENT_METRIC, .subject = metric->first_slot + i,
                                        .size = values[i].unsigned_int});
    if (!fits)
        add_fault(decoder, time, FAULT_COUNTER, DEFINED_METRIC, reference);
    return pass_time(decoder, time);
}

static OTF2_CallbackCode on_string_parameter(RECORD, OTF2_ParameterRef parameter,
                                             OTF2_StringRef reference)
{
    uint32_t name = resolve(decoder, time, DEFINED_PARAMETER, parameter);
    uint32_t string = resolve(decoder, time, DEFINED_STRING, reference);
    if (string == NONE || (name != NAME_GAP && name != NAME_WAITS_FOR))
        return pass_time(decoder, time);
    if (name == NAME_GAP)
        return add(decoder, (struct event){time, EVENT_GAP, .subject = string});
    struct event event = {time, EVENT_WAITS_FOR, 0, NONE, NONE, NONE, .id = string};
    read_attributes(decoder, attributes, &event);
    return add(decoder, event);
}

static OTF2_CallbackCode on_unsigned_parameter(RECORD, OTF2_ParameterRef parameter, uint64_t value)
{
    if (resolve(decoder, time, DEFINED_PARAMETER, parameter) != NAME_COUNTER_SET)
        return pass_time(decoder, time);
    return add(decoder, (struct event){time, EVENT_COUNTER_TURN, .size = value});
}

static OTF2_CallbackCode on_flush(RECORD, OTF2_TimeStamp end)
{
    return add(decoder, (struct event){time, EVENT_FLUSH, .size = end > time ? end : time});
}

static OTF2_CallbackCode on_recording(RECORD, OTF2_MeasurementMode mode)
{
    return add(decoder,
               (struct event){time, EVENT_RECORDING, .detail = mode == OTF2_MEASUREMENT_ON});
}

static OTF2_CallbackCode on_send(RECORD, uint32_t peer, OTF2_CommRef communicator, uint32_t tag,
                                 uint64_t size)
{
    return add_about(decoder, DEFINED_COMMUNICATOR,
                     (struct event){time, EVENT_SEND, 0, communicator, peer, tag, size, 0});
}

static OTF2_CallbackCode on_receive(RECORD, uint32_t peer, OTF2_CommRef communicator, uint32_t tag,
                                    uint64_t size)
{
    return add_about(decoder, DEFINED_COMMUNICATOR,
                     (struct event){time, EVENT_RECEIVE, 0, communicator, peer, tag, size, 0});
}

static OTF2_CallbackCode on_isend(RECORD, uint32_t peer, OTF2_CommRef communicator, uint32_t tag,
                                  uint64_t size, uint64_t request)
{
    return add_about(decoder, DEFINED_COMMUNICATOR,
                     (struct event){time, EVENT_ISEND, 0, communicator, peer, tag, size, request});
}

static OTF2_CallbackCode on_irecv(RECORD, uint32_t peer, OTF2_CommRef communicator, uint32_t tag,
                                  uint64_t size, uint64_t request)
{
    return add_about(decoder, DEFINED_COMMUNICATOR,
                     (struct event){time, EVENT_IRECV, 0, communicator, peer, tag, size, request});
}

static OTF2_CallbackCode on_irecv_request(RECORD, uint64_t request)
{
    return add(decoder, (struct event){time, EVENT_IRECV_REQUEST, .id = request});
}

static OTF2_CallbackCode on_isend_complete(RECORD, uint64_t request)
{
    return add(decoder, (struct event){time, EVENT_ISEND_COMPLETE, .id = request});
}

static OTF2_CallbackCode on_cancelled(RECORD, uint64_t request)
{
    return add(decoder, (struct event){time, EVENT_CANCELLED, .id = request});
}

static OTF2_CallbackCode on_collective_begin(RECORD)
{
    return add(decoder, (struct event){time, .kind = EVENT_COLLECTIVE_BEGIN});
}

static OTF2_CallbackCode on_collective_end(RECORD, OTF2_CollectiveOp operation,
                                           OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                           uint64_t received)
{
    return add_about(decoder, DEFINED_COMMUNICATOR,
                     (struct event){time, EVENT_COLLECTIVE_END, operation, communicator, root,
                                    .size = sent - received});
}

static OTF2_CallbackCode on_window_collective_end(RECORD, OTF2_CollectiveOp operation,
                                                  OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
                                                  uint32_t root, uint64_t sent, uint64_t received)
{
    return add_about(decoder, DEFINED_WINDOW,
                     (struct event){time, EVENT_COLLECTIVE_END, operation, window, .other = root});
}

static OTF2_CallbackCode on_collective_request(RECORD, uint64_t request)
{
    return add(decoder, (struct event){time, EVENT_COLLECTIVE_REQUEST, .id = request});
}

static OTF2_CallbackCode on_collective_complete(RECORD, OTF2_CollectiveOp operation,
                                                OTF2_CommRef communicator, uint32_t root,
                                                uint64_t sent, uint64_t received, uint64_t request)
{
    return add_about(decoder, DEFINED_COMMUNICATOR,
                     (struct event){time, EVENT_COLLECTIVE_COMPLETE, operation, communicator, root,
                                    .size = sent - received, .id = request});
}

static OTF2_CallbackCode add_thread(struct decoder *decoder, uint64_t time, uint8_t kind,
                                    OTF2_CommRef communicator, uint64_t sequence)
{
    if (communicator == OTF2_UNDEFINED_COMM)
        return add(decoder, (struct event){time, kind, .subject = NONE, .id = UINT64_MAX});
    return add_about(decoder, DEFINED_COMMUNICATOR,
                     (struct event){time, kind, .subject = communicator, .id = sequence});
}

static OTF2_CallbackCode on_thread_create(RECORD, OTF2_CommRef communicator, uint64_t sequence)
{
    return add_thread(decoder, time, EVENT_THREAD_CREATE, communicator, sequence);
}

static OTF2_CallbackCode on_thread_begin(RECORD, OTF2_CommRef communicator, uint64_t sequence)
{
    return add_thread(decoder, time, EVENT_THREAD_BEGIN, communicator, sequence);
}

static OTF2_CallbackCode on_thread_end(RECORD, OTF2_CommRef communicator, uint64_t sequence)
{
    return add_thread(decoder, time, EVENT_THREAD_END, communicator, sequence);
}

static OTF2_CallbackCode on_thread_wait(RECORD, OTF2_CommRef communicator, uint64_t sequence)
{
    return add_thread(decoder, time, EVENT_THREAD_WAIT, communicator, sequence);
}

static OTF2_CallbackCode on_fork(RECORD, OTF2_Paradigm paradigm, uint32_t threads)
{
    return add(decoder, (struct event){time, .kind = EVENT_FORK});
}

static OTF2_CallbackCode on_team_begin(RECORD, OTF2_CommRef team)
{
    return add_thread(decoder, time, EVENT_TEAM_BEGIN, team, 0);
}

static OTF2_CallbackCode on_team_end(RECORD, OTF2_CommRef team)
{
    return add_thread(decoder, time, EVENT_TEAM_END, team, 0);
}

static OTF2_CallbackCode on_acquire(RECORD, OTF2_Paradigm paradigm, uint32_t lock, uint32_t order)
{
    return add(decoder, (struct event){time, EVENT_ACQUIRE_LOCK, paradigm, lock, .other = order});
}

static OTF2_CallbackCode on_release(RECORD, OTF2_Paradigm paradigm, uint32_t lock, uint32_t order)
{
    return add(decoder, (struct event){time, EVENT_RELEASE_LOCK, paradigm, lock, .other = order});
}

static OTF2_CallbackCode on_communicator(RECORD, OTF2_CommRef communicator)
{
    return mention(decoder, time, DEFINED_COMMUNICATOR, communicator);
}

static OTF2_CallbackCode on_task(RECORD, OTF2_CommRef team, uint32_t creator, uint32_t generation)
{
    return mention(decoder, time, DEFINED_COMMUNICATOR, team);
}

static OTF2_CallbackCode on_window(RECORD, OTF2_RmaWinRef window)
{
    return mention(decoder, time, DEFINED_WINDOW, window);
}

static OTF2_CallbackCode on_transfer(RECORD, OTF2_RmaWinRef window, uint32_t peer, uint64_t size,
                                     uint64_t id)
{
    return mention(decoder, time, DEFINED_WINDOW, window);
}

static OTF2_CallbackCode on_transfer_end(RECORD, OTF2_RmaWinRef window, uint64_t id)
{
    return mention(decoder, time, DEFINED_WINDOW, window);
}

static OTF2_CallbackCode on_io(RECORD, OTF2_IoHandleRef handle, uint64_t size, uint64_t id)
{
    return mention(decoder, time, DEFINED_IO_HANDLE, handle);
}

static OTF2_CallbackCode on_program_begin(RECORD, OTF2_StringRef name, uint32_t count,
                                          const OTF2_StringRef *arguments)
{
    return pass_time(decoder, time);
}

static OTF2_CallbackCode on_program_end(RECORD, int64_t status)
{
    return pass_time(decoder, time);
}

OTF2_EvtReaderCallbacks *event_decoders(void)
{
    OTF2_EvtReaderCallbacks *set = OTF2_EvtReaderCallbacks_New();
    if (!set)
        out_of_memory();
    OTF2_EvtReaderCallbacks_SetEnterCallback(set, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(set, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(set, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(set, on_context_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(set, on_sample);
    OTF2_EvtReaderCallbacks_SetMetricCallback(set, on_metric);
    OTF2_EvtReaderCallbacks_SetParameterStringCallback(set, on_string_parameter);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(set, on_unsigned_parameter);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(set, on_flush);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(set, on_recording);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(set, on_send);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(set, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(set, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(set, on_irecv);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(set, on_irecv_request);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(set, on_isend_complete);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(set, on_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(set, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(set, on_collective_end);
    OTF2_EvtReaderCallbacks_SetRmaCollectiveBeginCallback(set, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback(set, on_window_collective_end);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(set, on_collective_request);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(set, on_collective_complete);
    OTF2_EvtReaderCallbacks_SetThreadCreateCallback(set, on_thread_create);
    OTF2_EvtReaderCallbacks_SetThreadBeginCallback(set, on_thread_begin);
    OTF2_EvtReaderCallbacks_SetThreadEndCallback(set, on_thread_end);
    OTF2_EvtReaderCallbacks_SetThreadWaitCallback(set, on_thread_wait);
    OTF2_EvtReaderCallbacks_SetThreadForkCallback(set, on_fork);
    OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback(set, on_team_begin);
    OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback(set, on_team_end);
    OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback(set, on_acquire);
    OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback(set, on_release);
    OTF2_EvtReaderCallbacks_SetCommCreateCallback(set, on_communicator);
    OTF2_EvtReaderCallbacks_SetCommDestroyCallback(set, on_communicator);
    OTF2_EvtReaderCallbacks_SetThreadTaskCreateCallback(set, on_task);
    OTF2_EvtReaderCallbacks_SetThreadTaskSwitchCallback(set, on_task);
    OTF2_EvtReaderCallbacks_SetThreadTaskCompleteCallback(set, on_task);
    OTF2_EvtReaderCallbacks_SetRmaWinCreateCallback(set, on_window);
    OTF2_EvtReaderCallbacks_SetRmaWinDestroyCallback(set, on_window);
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(set, on_transfer);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(set, on_transfer);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteBlockingCallback(set, on_transfer_end);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteNonBlockingCallback(set, on_transfer_end);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteRemoteCallback(set, on_transfer_end);
    OTF2_EvtReaderCallbacks_SetIoOperationCompleteCallback(set, on_io);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(set, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(set, on_program_end);
    return set;
}
