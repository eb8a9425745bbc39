// Our own copy of libpapi, in a link-map namespace where the program's copy cannot reach it.
#pragma once

#include "hwc/papi_library.h"

#include <papi.h>

#define PERF_COMPONENT "perf_event"

struct papi_functions {
    __typeof__(PAPI_add_named_event) *add_named_event;
    __typeof__(PAPI_assign_eventset_component) *assign_eventset_component;
    __typeof__(PAPI_attach) *attach;
    __typeof__(PAPI_cleanup_eventset) *cleanup_eventset;
    __typeof__(PAPI_create_eventset) *create_eventset;
    __typeof__(PAPI_destroy_eventset) *destroy_eventset;
    __typeof__(PAPI_enum_cmp_event) *enum_cmp_event;
    __typeof__(PAPI_event_code_to_name) *event_code_to_name;
    __typeof__(PAPI_event_name_to_code) *event_name_to_code;
    __typeof__(PAPI_get_component_info) *get_component_info;
    __typeof__(PAPI_get_event_info) *get_event_info;
    __typeof__(PAPI_get_opt) *get_opt;
    __typeof__(PAPI_library_init) *library_init;
    __typeof__(PAPI_multiplex_init) *multiplex_init;
    __typeof__(PAPI_num_components) *num_components;
    __typeof__(PAPI_read) *read;
    __typeof__(PAPI_register_thread) *register_thread;
    __typeof__(PAPI_set_cmp_domain) *set_cmp_domain;
    __typeof__(PAPI_set_multiplex) *set_multiplex;
    __typeof__(PAPI_set_opt) *set_opt;
    __typeof__(PAPI_start) *start;
    __typeof__(PAPI_stop) *stop;
    __typeof__(PAPI_strerror) *strerror;
    __typeof__(PAPI_thread_init) *thread_init;
    __typeof__(PAPI_unregister_thread) *unregister_thread;
    __typeof__(PAPI_write) *write;
};

extern struct papi_functions papi;

// What PAPI did with perf_event_open while the lock was held.
struct papi_session {
    struct group *group; // receives the descriptors
    struct perf_event_attr attributes;
    int cpu;
    uint64_t leader_format;
    int refusal; // the error number of the last call that failed, or 0
};

// Every call but PAPI_read and PAPI_strerror needs this lock: PAPI's set-up is not thread-safe.
struct papi_session *papi_lock(struct group *group);
void papi_unlock(void);

bool papi_is_loaded(void);
// The component of this name, in any letter case, or NULL.
const PAPI_component_info_t *papi_component(struct span name);
// Why a component is off, or NULL.
const char *papi_why_off(const PAPI_component_info_t *component);

enum { CALL_BYTES = 256 };
// Such as "PAPI_start: A System/C library call failed (Permission denied)".
const char *papi_describe_failure(char text[CALL_BYTES], const char *function, int status);

bool papi_describe(struct hwc_event *event, const struct hwc_options *options,
                   struct problem *problem);
void papi_list(name_visitor *visit, void *context);
void papi_forget_sets(void);
bool papi_thread_has_sets(void);
// Opens the event alone, to learn whether it counts, and which perf event it is.
bool papi_try(struct hwc_event *event, const struct hwc_options *options, union hwc_value *value,
              struct problem *problem);
