#include "tracer/mpi/library.h"

#include "tracer/facts.h"
#include "tracer/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>

enum verdict { VERDICT_OPEN, VERDICT_OURS, VERDICT_FOREIGN };

static bool is_our_own(const void *address)
{
    Dl_info theirs, ours;
    return dladdr(address, &theirs) && dladdr((void *)is_our_own, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

struct nth_object {
    int place;
    char name[PATH_MAX];
};

static int copy_name(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct nth_object *wanted = data;
    if (wanted->place-- > 0)
        return 0;
    snprintf(wanted->name, sizeof wanted->name, "%s", object->dlpi_name);
    return 1;
}

// Finds what dlopen loaded without RTLD_GLOBAL. The handle is kept, so that it stays loaded.
static void *search_every_object(const char *name)
{
    static void *last_handle;
    void *handle = __atomic_load_n(&last_handle, __ATOMIC_RELAXED);
    void *found = handle ? real_dlsym(handle, name) : NULL;
    // dlopen must not be called from inside dl_iterate_phdr: they lock in opposite orders.
    struct nth_object object;
    for (int place = 1; !found && (object.place = place, dl_iterate_phdr(copy_name, &object));
         place++) {
        if (!(handle = dlopen(object.name, RTLD_LAZY | RTLD_NOLOAD))) {
            dlerror();
            continue;
        }
        found = real_dlsym(handle, name);
        if (found && !is_our_own(found)) {
            __atomic_store_n(&last_handle, handle, __ATOMIC_RELAXED);
        } else {
            found = NULL;
            dlclose(handle);
        }
    }
    return found;
}

static void *find(void *scope, const char *name)
{
    int saved_errno = errno;
    void *found = real_dlsym(scope, name);
    if (!found)
        found = search_every_object(name);
    errno = saved_errno;
    return found;
}

void *library_symbol(const char *name)
{
    // The executable may hold the one true copy of a library's variable.
    return find(RTLD_DEFAULT, name);
}

static word fail(void)
{
    return MPI_ERR_OTHER;
}

// Libraries ask this of a weak symbol, and find ours in a program that has no MPI.
static word answer_no(int *flag)
{
    *flag = 0;
    return MPI_SUCCESS;
}

void *library_function(const char *name)
{
    void *found = find(RTLD_NEXT, name);
    if (found)
        return found;
    bool is_question = strstr(name, "MPI_Initialized") || strstr(name, "MPI_Finalized");
    return is_question ? (void *)answer_no : (void *)fail;
}

void library_bind(struct mpi_function *function)
{
    char profiled[128];
    snprintf(profiled, sizeof profiled, "P%s", function->region.name);
    void *real = library_function(function->region.name);
    __atomic_store_n(&function->real[NAME_MPI], real, __ATOMIC_RELAXED);
    __atomic_store_n(&function->real[NAME_PMPI], library_function(profiled), __ATOMIC_RELAXED);
    // An MPI may yet be loaded.
    __atomic_store_n(&function->bound, real != (void *)fail && real != (void *)answer_no,
                     __ATOMIC_RELEASE);
}

static enum verdict judge(void)
{
    // MPICH's symbol is part of the interface that it shares with Intel's, Cray's and MVAPICH.
    const char *found = library_symbol("ompi_mpi_comm_world") ? "Open MPI"
                        : library_symbol("MPIR_Dup_fn")       ? "MPICH"
                                                              : "another MPI";
    if (strncmp(BUILT_FOR_MPI, found, strlen(found)) == 0)
        return VERDICT_OURS;
    diagnose("this ranktrace was built for " BUILT_FOR_MPI ", but the program uses %s, so its MPI "
             "calls are not traced. Build ranktrace with MPICC= set to the program's mpicc",
             found);
    return VERDICT_FOREIGN;
}

bool library_is_ours(void)
{
    static enum verdict verdict;
    if (__atomic_load_n(&verdict, __ATOMIC_RELAXED) == VERDICT_OPEN)
        __atomic_store_n(&verdict, judge(), __ATOMIC_RELAXED);
    return __atomic_load_n(&verdict, __ATOMIC_RELAXED) == VERDICT_OURS;
}

static void *look_up_by_handle(void *handle, const char *name)
{
    void *theirs = real_dlsym_function()(handle, name);
    if (!theirs || theirs != library_function(name))
        return theirs;
    void *ours = real_dlsym(RTLD_DEFAULT, name);
    return ours && is_our_own(ours) ? ours : theirs;
}

// RTLD_NEXT means "after the caller", so the real dlsym must return straight to ours.
#ifdef __clang__
#define TAIL_CALLING
#define TAIL_CALL __attribute__((musttail))
#else
#define TAIL_CALLING __attribute__((optimize("O2", "optimize-sibling-calls")))
#define TAIL_CALL
#endif

// Julia, ctypes and plug-in layers ask libmpi itself for its functions, and would pass us by.
// A sanitizer calls this before it can check anything, and before strncmp works.
EXPORTED TAIL_CALLING __attribute__((no_sanitize("address", "thread", "undefined"))) void *
dlsym(void *handle, const char *name)
{
    const char *stem = name + (*name == 'P');
    if (handle != RTLD_NEXT && handle != RTLD_DEFAULT && stem[0] == 'M' && stem[1] == 'P' &&
        stem[2] == 'I')
        return look_up_by_handle(handle, name);
    TAIL_CALL return real_dlsym_function()(handle, name);
}
