// Software-defined events, read from the program's own libsde as PAPI's sde component does.
//
// That component hides an event's type, accepts any name, and moves the zero of all threads each
// time that one starts counting. So we watch the program register its events, and ask libsde.
#include "common/compiler.h"
#include "hwc/lock.h"
#include "hwc/source.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "sde:::"
// From sde_lib.h, which a build without PAPI lacks.
enum { MODE_INSTANT = 0x10, TYPE_IS_REAL = 0x2, SDE_FAILED = -1 };

// Never freed or changed, but for its withdrawal, so readers need no lock.
struct registration {
    struct registration *earlier;
    void *library;
    int code, mode, type;
    atomic_bool is_withdrawn;
    size_t own_name_at;
    char name[HWC_NAME_BYTES];
};

struct binding {
    const struct registration *registration;
    const struct registration *searched_from;
};

atomic_int sde_lock;
static _Atomic(struct registration *) latest;
static int (*_Atomic read_counter)(uint32_t code, long long *value);

// A library that was opened with RTLD_LOCAL keeps its libsde out of RTLD_NEXT's sight.
static void *sde_function(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    void *library = function ? NULL : dlopen("libsde.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!function)
        dlerror(); // the program's next call must not report our failure
    return library ? dlsym(library, name) : function;
}

static const struct registration *find_own(void *library, const char *name)
{
    for (const struct registration *each = latest; each; each = each->earlier)
        if (each->library == library && !each->is_withdrawn &&
            strcmp(each->name + each->own_name_at, name) == 0)
            return each;
    return NULL;
}

static int count_events(void)
{
    int (*count)(void) = sde_function("sde_ti_get_num_reg_events");
    return count ? count() : 0;
}

// Codes are never reused, and asking for the name of a withdrawn one crashes.
static bool is_taken(int code)
{
    for (const struct registration *each = latest; each; each = each->earlier)
        if (each->code == code)
            return true;
    return false;
}

static void note_registered(void *library, const char *name, const char *suffix, int mode, int type)
{
    const char *(*name_of)(int) = sde_function("sde_ti_get_event_name");
    struct registration *added = name_of ? calloc(1, sizeof *added) : NULL;
    char ending[HWC_NAME_BYTES];
    size_t length = (size_t)snprintf(ending, sizeof ending, "::%s%s", name, suffix);
    for (int code = added ? count_events() : 0; code-- > 0;) {
        const char *full = is_taken(code) ? NULL : name_of(code);
        if (!full || strlen(full) < length || strcmp(full + strlen(full) - length, ending) != 0 ||
            strlen(PREFIX) + strlen(full) >= sizeof added->name)
            continue;
        *added = (struct registration){
            latest, library, code,
            mode,   type,    .own_name_at = strlen(PREFIX) + strlen(full) - length + 2};
        snprintf(added->name, sizeof added->name, PREFIX "%s", full);
        read_counter = sde_function("sde_ti_read_counter");
        while (!atomic_compare_exchange_weak(&latest, &added->earlier, added))
            continue;
        return;
    }
    free(added);
}

// Without a name, all of the library's events.
static void note_withdrawn(void *library, const char *name)
{
    for (struct registration *each = latest; each; each = each->earlier) {
        const char *own = each->name + each->own_name_at;
        if (each->library == library &&
            (!name || (strncmp(own, name, strlen(name)) == 0 &&
                       (!own[strlen(name)] || strcmp(own + strlen(name), ":CNT") == 0))))
            each->is_withdrawn = true;
    }
}

EXPORTED int papi_sde_register_counter(void *library, const char *name, int mode, int type,
                                       void *variable);
EXPORTED int papi_sde_register_counter_cb(void *library, const char *name, int mode, int type,
                                          long long (*callback)(void *), void *argument);
EXPORTED int papi_sde_create_counter(void *library, const char *name, int mode, void **counter);
EXPORTED int papi_sde_create_recorder(void *library, const char *name, size_t size,
                                      int (*compare)(const void *, const void *), void **recorder);
EXPORTED int papi_sde_add_counter_to_group(void *library, const char *name, const char *group,
                                           uint32_t operation);
EXPORTED int papi_sde_unregister_counter(void *library, const char *name);
EXPORTED int papi_sde_shutdown(void *library);

int papi_sde_register_counter(void *library, const char *name, int mode, int type, void *variable)
{
    __typeof__(papi_sde_register_counter) *real = sde_function(__func__);
    int status = real ? real(library, name, mode, type, variable) : SDE_FAILED;
    if (status == 0 && library)
        note_registered(library, name, "", mode, type);
    return status;
}

int papi_sde_register_counter_cb(void *library, const char *name, int mode, int type,
                                 long long (*callback)(void *), void *argument)
{
    __typeof__(papi_sde_register_counter_cb) *real = sde_function(__func__);
    int status = real ? real(library, name, mode, type, callback, argument) : SDE_FAILED;
    if (status == 0 && library)
        note_registered(library, name, "", mode, type);
    return status;
}

int papi_sde_create_counter(void *library, const char *name, int mode, void **counter)
{
    __typeof__(papi_sde_create_counter) *real = sde_function(__func__);
    int status = real ? real(library, name, mode, counter) : SDE_FAILED;
    if (status == 0 && library)
        note_registered(library, name, "", mode, 0);
    return status;
}

int papi_sde_create_recorder(void *library, const char *name, size_t size,
                             int (*compare)(const void *, const void *), void **recorder)
{
    __typeof__(papi_sde_create_recorder) *real = sde_function(__func__);
    int status = real ? real(library, name, size, compare, recorder) : SDE_FAILED;
    if (status == 0 && library)
        note_registered(library, name, ":CNT", MODE_INSTANT, 0);
    return status;
}

int papi_sde_add_counter_to_group(void *library, const char *name, const char *group,
                                  uint32_t operation)
{
    __typeof__(papi_sde_add_counter_to_group) *real = sde_function(__func__);
    int status = real ? real(library, name, group, operation) : SDE_FAILED;
    const struct registration *member = status == 0 && library ? find_own(library, name) : NULL;
    if (member && !find_own(library, group))
        note_registered(library, group, "", member->mode, member->type);
    return status;
}

int papi_sde_unregister_counter(void *library, const char *name)
{
    __typeof__(papi_sde_unregister_counter) *real = sde_function(__func__);
    if (name)
        note_withdrawn(library, name);
    return real ? real(library, name) : SDE_FAILED;
}

int papi_sde_shutdown(void *library)
{
    __typeof__(papi_sde_shutdown) *real = sde_function(__func__);
    note_withdrawn(library, NULL);
    return real ? real(library) : SDE_FAILED;
}

bool hwc_has_seen_sde(void)
{
    return latest;
}

// The first registration settles the event's type, and one of another type is another event.
static const struct registration *bind(struct hwc_event *event)
{
    const struct registration *found = NULL;
    hwc_lock(&sde_lock);
    for (const struct registration *each = latest; each; each = each->earlier)
        if (!each->is_withdrawn && span_is(span_of(each->name), event->name) &&
            (!found || strcmp(each->name, event->name) == 0))
            found = each;
    enum hwc_type type = found && found->type & TYPE_IS_REAL ? HWC_DOUBLE : HWC_SIGNED;
    if (found && !event->was_registered) {
        event->was_registered = true;
        copy_text(event->name, sizeof event->name, found->name);
        if (!event->type_is_given)
            event->type = type;
        if (!event->mode_is_given)
            event->is_gauge = found->mode & MODE_INSTANT;
    }
    bool agrees = event->type_is_given || event->type == type;
    hwc_unlock(&sde_lock);
    return agrees ? found : NULL;
}

static bool describe(struct hwc_event *event, const struct hwc_options *options,
                     struct problem *problem)
{
    copy_text(event->component, sizeof event->component, "sde");
    copy_text(event->description, sizeof event->description, "Defined by the program");
    if (options->attach)
        return fail(problem, HWC_UNSUPPORTED, "only the program itself can read its own events");
    return bind(event) || options->await_sde ||
           fail(problem, HWC_UNKNOWN_NAME,
                "the program has registered no such event with libsde, which must be linked "
                "after libranktrace-api");
}

static void list(name_visitor *visit, void *context)
{
    for (const struct registration *each = latest; each && visit(each->name, context);)
        each = each->earlier;
}

static bool open_group(struct group *group, struct problem *problem)
{
    group->state = calloc(group->count, sizeof(struct binding));
    return group->state || fail_for_memory(problem);
}

static bool read_group(struct group *group, struct problem *problem)
{
    struct binding *binding = group->state;
    for (size_t i = 0; i < group->count; i++, binding++) {
        if (binding->registration && binding->registration->is_withdrawn) {
            *binding = (struct binding){0};
        } else if (!binding->registration && binding->searched_from != latest) {
            binding->searched_from = latest;
            binding->registration = bind(group->events[i]);
        }
        long long value = 0;
        if (binding->registration && read_counter((uint32_t)binding->registration->code, &value))
            return fail(problem, HWC_READ_FAILED, "libsde could not read %s; leave it out",
                        group->events[i]->name);
        group->readings[i] = (struct reading){{.integer = value}, !binding->registration};
    }
    return true;
}

static bool write_group(struct group *group, size_t index, union hwc_value value,
                        struct problem *problem)
{
    const struct binding *bindings = group->state;
    int (*write_counter)(uint32_t code, long long value) = sde_function("sde_ti_write_counter");
    return write_counter((uint32_t)bindings[index].registration->code, value.integer) == 0 ||
           fail(problem, HWC_UNSUPPORTED, "libsde refused the write; register it as PAPI_SDE_RW");
}

const struct source sde_source = {.describe = describe,
                                  .list = list,
                                  .open = open_group,
                                  .read = read_group,
                                  .write = write_group};
