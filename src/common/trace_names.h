// The names by which our archives say what OTF2 has no record for. docs/format.md explains each.
#pragma once

#define TRACE_FORMAT_VERSION "1"

// Properties of the anchor file.
#define ANCHOR_FORMAT "RANKTRACE::FORMAT"
#define ANCHOR_ONE_PROCESS "RANKTRACE::ONE_PROCESS"
#define ANCHOR_CLOCK_UNCERTAINTY "RANKTRACE::CLOCK_UNCERTAINTY_NS"
#define ANCHOR_MPI_COMPLETE "OTF2::MPI_COMMUNICATION_COMPLETE"
#define ANCHOR_THREADS_COMPLETE "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE"
#define ANCHOR_TEAMS_COMPLETE "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE"
#define ANCHOR_LOCKS_COMPLETE "OTF2::THREAD_LOCK_EVENT_COMPLETE"

// Properties of a location group, which is a process.
#define PROCESS_PROPERTY_END "ranktrace::end"
#define PROCESS_PROPERTY_PARTIAL "ranktrace::partial"
#define PROCESS_PROPERTY_PROGRAM "ranktrace::program"
#define PROCESS_PROPERTY_PROBE_NS "ranktrace::probe_ns"
#define PROCESS_PROPERTY_DIAGNOSTIC "ranktrace::diagnostic::" // followed by a number

// Values of PROCESS_PROPERTY_END.
#define END_FINISHED "finished"
#define END_CUT_SHORT "cut short"
#define END_RUNNING "running"
#define END_MISSING "missing"

// Attributes of events.
#define ATTRIBUTE_CALL_SITE "ranktrace::call_site"
#define ATTRIBUTE_CALLS "ranktrace::calls"
#define ATTRIBUTE_SPAN "ranktrace::span"
#define ATTRIBUTE_CUT_SHORT "ranktrace::cut_short"
#define ATTRIBUTE_ERROR "ranktrace::error"
#define ATTRIBUTE_PEER "ranktrace::peer"
#define ATTRIBUTE_TAG "ranktrace::tag"
#define ATTRIBUTE_COMMUNICATOR "ranktrace::communicator"
#define ATTRIBUTE_BYTES "ranktrace::bytes"

// Parameters.
#define PARAMETER_WAITS_FOR "ranktrace::waits_for"
#define PARAMETER_COUNTER_SET "ranktrace::counter_set"
#define PARAMETER_THREAD_NAME "ranktrace::thread_name"
#define PARAMETER_GAP "ranktrace::gap"

// Values of PARAMETER_WAITS_FOR.
#define WAITS_FOR_SEND "send"
#define WAITS_FOR_RECEIVE "receive"
#define WAITS_FOR_COLLECTIVE "collective"

// Ends the description of a metric member whose values PAPI has scaled up.
#define METRIC_ESTIMATE_MARK " (estimate)"
