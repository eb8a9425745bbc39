// Loads PAPI privately, and keeps it from troubling the program.
#include "common/files.h"
#include "hwc/imports.h"
#include "hwc/lock.h"
#include "hwc/papi_private.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { VERSION_BYTES = 16 };

struct papi_functions papi;

// The C library in PAPI's namespace, which is not the program's.
static struct {
    int *(*errno_location)(void);
    __typeof__(syscall) *syscall; // sets the errno that PAPI sees
    __typeof__(uselocale) *uselocale;
    char ***environment;
} its_libc;

static atomic_int lock;
static struct papi_session session;
static int cancel_state;
static __thread bool is_registered;

static atomic_bool is_loaded;
static bool needs_init;
static struct problem load_problem;
static char file[PATH_MAX];
static int version_found;
static unsigned long (*thread_id)(void);

static const char *spell_version(char text[VERSION_BYTES], int version)
{
    snprintf(text, VERSION_BYTES, "%d.%d.%d", PAPI_VERSION_MAJOR(version),
             PAPI_VERSION_MINOR(version), PAPI_VERSION_REVISION(version));
    return text;
}

const char *hwc_built_for(void)
{
    static char text[VERSION_BYTES];
    return spell_version(text, PAPI_VERSION);
}

static long open_event(const struct perf_event_attr *attributes, pid_t task, int cpu, int leader)
{
    struct descriptor descriptor;
    if (!session.group)
        return its_libc.syscall(SYS_perf_event_open, attributes, task, cpu, leader,
                                (unsigned long)PERF_FLAG_FD_CLOEXEC);
    if (!descriptor_open(&descriptor, attributes, task, cpu, leader) ||
        !group_keep_descriptor(session.group, descriptor)) {
        session.refusal = *its_libc.errno_location() = errno;
        return -1;
    }
    size_t size = attributes->size ? attributes->size : PERF_ATTR_SIZE_VER0;
    session.attributes = (struct perf_event_attr){0};
    memcpy(&session.attributes, attributes,
           size < sizeof session.attributes ? size : sizeof session.attributes);
    session.attributes.size = sizeof session.attributes;
    session.cpu = cpu;
    if (leader < 0)
        session.leader_format = attributes->read_format;
    return descriptor.number;
}

// PAPI's descriptors would have low numbers and outlive exec, and it hides why the kernel refused
// one. These four stand in for libc's functions inside libpapi.
static long its_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_perf_event_open)
        return open_event((const struct perf_event_attr *)a, (pid_t)b, (int)c, (int)d);
    return its_libc.syscall(number, a, b, c, d, e, f);
}

static int its_open(const char *path, int flags, mode_t mode)
{
    return (int)its_libc.syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, mode);
}

// Unlike libc's, it is no cancellation point.
static ssize_t its_read(int number, void *bytes, size_t length)
{
    return its_libc.syscall(SYS_read, number, bytes, length);
}

static int its_close(int number)
{
    // Some components close files of their own during PAPI_read, without the lock.
    struct group *group = hwc_owns_descriptor(number) ? session.group : NULL;
    for (size_t i = 0; group && i < group->descriptor_count; i++) {
        if (group->descriptors[i].number == number) {
            descriptor_close(group->descriptors[i]);
            memmove(&group->descriptors[i], &group->descriptors[i + 1],
                    (--group->descriptor_count - i) * sizeof *group->descriptors);
            return 0;
        }
    }
    return (int)its_libc.syscall(SYS_close, number);
}

static void *need(void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    if (!symbol && !load_problem.kind)
        fail(&load_problem, HWC_PAPI_MISSING,
             "%.700s has no %s; name a libpapi with RANKTRACE_PAPI_LIBRARY", file, name);
    return symbol;
}

static void find_functions(void *library)
{
    papi = (struct papi_functions){.library_init = need(library, "PAPI_library_init"),
                                   .add_named_event = need(library, "PAPI_add_named_event"),
                                   .assign_eventset_component =
                                       need(library, "PAPI_assign_eventset_component"),
                                   .attach = need(library, "PAPI_attach"),
                                   .cleanup_eventset = need(library, "PAPI_cleanup_eventset"),
                                   .create_eventset = need(library, "PAPI_create_eventset"),
                                   .destroy_eventset = need(library, "PAPI_destroy_eventset"),
                                   .enum_cmp_event = need(library, "PAPI_enum_cmp_event"),
                                   .event_code_to_name = need(library, "PAPI_event_code_to_name"),
                                   .event_name_to_code = need(library, "PAPI_event_name_to_code"),
                                   .get_component_info = need(library, "PAPI_get_component_info"),
                                   .get_event_info = need(library, "PAPI_get_event_info"),
                                   .get_opt = need(library, "PAPI_get_opt"),
                                   .multiplex_init = need(library, "PAPI_multiplex_init"),
                                   .num_components = need(library, "PAPI_num_components"),
                                   .read = need(library, "PAPI_read"),
                                   .register_thread = need(library, "PAPI_register_thread"),
                                   .set_cmp_domain = need(library, "PAPI_set_cmp_domain"),
                                   .set_multiplex = need(library, "PAPI_set_multiplex"),
                                   .set_opt = need(library, "PAPI_set_opt"),
                                   .start = need(library, "PAPI_start"),
                                   .stop = need(library, "PAPI_stop"),
                                   .strerror = need(library, "PAPI_strerror"),
                                   .thread_init = need(library, "PAPI_thread_init"),
                                   .unregister_thread = need(library, "PAPI_unregister_thread"),
                                   .write = need(library, "PAPI_write")};
}

static bool open_library(const struct hwc_options *options)
{
    struct span wanted =
        options->papi_library.length ? options->papi_library : span_of(PAPI_LIBRARY_PATH);
    path_format(file, "%.*s", SPAN_ARGUMENTS(wanted));
    void *library = dlmopen(LM_ID_NEWLM, file, RTLD_NOW);
    // A compute node may hold it elsewhere than the host that built us.
    if (!library && !options->papi_library.length)
        library = dlmopen(LM_ID_NEWLM, "libpapi.so", RTLD_NOW);
    struct link_map *module;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &module) != 0)
        return fail(&load_problem, HWC_PAPI_MISSING,
                    "dlmopen: %s; install PAPI %s on this host, name its library with "
                    "RANKTRACE_PAPI_LIBRARY, or use the os:: counters",
                    dlerror(), hwc_built_for());
    if (!realpath(module->l_name, file))
        path_format(file, "%s", module->l_name);
    find_functions(library);
    __typeof__(mallopt) *its_mallopt = need(library, "mallopt");
    if (load_problem.kind)
        return false;
    // Its threads never give their arenas back, as it does not see them end.
    its_mallopt(M_ARENA_MAX, 1);
    its_libc.errno_location = dlsym(library, "__errno_location");
    its_libc.syscall = dlsym(library, "syscall");
    its_libc.uselocale = dlsym(library, "uselocale");
    its_libc.environment = dlsym(library, "environ");
    its_libc.uselocale(LC_GLOBAL_LOCALE);
    redirect_import(library, "syscall", its_syscall);
    redirect_import(library, "open", its_open);
    redirect_import(library, "read", its_read);
    redirect_import(library, "close", its_close);
    return true;
}

static bool initialise(void)
{
    char call[CALL_BYTES], found[VERSION_BYTES];
    int status = papi.library_init(PAPI_VER_CURRENT);
    version_found = papi.get_opt(PAPI_LIB_VERSION, NULL);
    if (((unsigned)version_found ^ PAPI_VERSION) >> 16)
        return fail(&load_problem, HWC_VERSION_MISMATCH,
                    "%s; ranktrace was built against PAPI %s, but %.500s is %s; name the right "
                    "library with RANKTRACE_PAPI_LIBRARY, or build again --with-papi=PREFIX",
                    papi_describe_failure(call, "PAPI_library_init", status), hwc_built_for(), file,
                    spell_version(found, version_found));
    const char *function = "PAPI_library_init";
    if (status > 0) {
        function = "PAPI_thread_init";
        status = papi.thread_init(thread_id);
    }
    is_registered = status == PAPI_OK;
    return status == PAPI_OK ||
           fail(&load_problem, HWC_PAPI_MISSING,
                "%s; see what papi_component_avail says of %.500s, or use the os:: counters",
                papi_describe_failure(call, function, status), file);
}

struct papi_session *papi_lock(struct group *group)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    hwc_lock(&lock);
    cancel_state = state;
    session = (struct papi_session){0};
    if (is_loaded) {
        // Only the program's C library sets up new threads, and follows setenv.
        its_libc.uselocale(LC_GLOBAL_LOCALE);
        *its_libc.environment = environ;
        if (needs_init)
            initialise();
        needs_init = false;
        // Even looking up a name crashes on a thread that PAPI does not know.
        is_registered = is_registered || papi.register_thread() == PAPI_OK;
    }
    session.group = group;
    return &session;
}

void papi_unlock(void)
{
    int state = cancel_state;
    if (is_registered && !papi_thread_has_sets()) {
        papi.unregister_thread();
        is_registered = false;
    }
    session.group = NULL;
    hwc_unlock(&lock);
    pthread_setcancelstate(state, NULL);
}

bool papi_load(const struct hwc_options *options, struct problem *problem)
{
    papi_lock(NULL);
    if (!is_loaded && !load_problem.kind) {
        thread_id = options->thread_id;
        is_loaded = open_library(options) && initialise();
    }
    *problem = load_problem;
    papi_unlock();
    return !problem->kind;
}

bool papi_is_loaded(void)
{
    return is_loaded;
}

const char *papi_describe_failure(char text[CALL_BYTES], const char *function, int status)
{
    int error = *its_libc.errno_location();
    const char *message = papi.strerror(status);
    char number[32];
    snprintf(number, sizeof number, "error %d", status);
    int length = snprintf(text, CALL_BYTES, "%s: %.100s", function, message ? message : number);
    if (status == PAPI_ESYS)
        snprintf(text + length, (size_t)(CALL_BYTES - length), " (errno %d, %s)", error,
                 strerror(error));
    return text;
}

const PAPI_component_info_t *papi_component(struct span name)
{
    for (int index = 0; index < papi.num_components(); index++) {
        const PAPI_component_info_t *component = papi.get_component_info(index);
        if (component && (span_is(name, component->name) || span_is(name, component->short_name)))
            return component;
    }
    return NULL;
}

const char *papi_why_off(const PAPI_component_info_t *component)
{
    if (!component)
        return "this PAPI was built without it";
#ifdef PAPI_EDELAY_INIT
    // Such a component finds out whether it works when it is first used.
    if (component->disabled == PAPI_EDELAY_INIT)
        papi.enum_cmp_event(&(int){PAPI_NATIVE_MASK}, PAPI_ENUM_FIRST, component->CmpIdx);
#endif
    return component->disabled ? component->disabled_reason : NULL;
}

bool papi_lacks_perf(void)
{
    papi_lock(NULL);
    bool lacks = is_loaded && papi_why_off(papi_component(span_of(PERF_COMPONENT)));
    papi_unlock();
    return lacks;
}

void papi_survey(const struct hwc_visitor *visitor)
{
    char version[VERSION_BYTES];
    visitor->library(spell_version(version, version_found), file);
    papi_lock(NULL);
    for (int index = 0; index < papi.num_components(); index++) {
        const PAPI_component_info_t *component = papi.get_component_info(index);
        if (component && strcmp(component->name, "sde") != 0)
            visitor->component(component->name, papi_why_off(component));
    }
    papi_unlock();
}

// With the lock held, no thread is inside PAPI's malloc, which fork knows nothing of.
void papi_before_fork(void)
{
    hwc_lock(&lock);
}

void papi_after_fork(bool is_child)
{
    if (is_child) {
        is_registered = false;
        needs_init = is_loaded;
        papi_forget_sets();
    }
    hwc_unlock(&lock);
}
