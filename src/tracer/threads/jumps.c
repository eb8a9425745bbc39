// Exceptions and longjmp, which leave functions and calls without their last probes.

// With it, the headers would give the name __longjmp_chk to all of these.
#undef _FORTIFY_SOURCE

#include "tracer/threads/late.h"
#include "tracer/threads/libc.h"
#include "tracer/threads/scopes.h"

#include <setjmp.h>

// An error handler has left its MPI call. Until that is known, no other probe would record.
static void leave_mpi(struct thread *thread)
{
    thread_set_state(thread, THREAD_PROBING);
    lane_append(&thread->lane, probe_stamp(thread), RECORD_FAILED, NULL, 0);
    probe_end(thread);
}

static void record_unwind(struct unwind_record record)
{
    if (this_thread->state == THREAD_IN_MPI && record.to >= this_thread->mpi.frame)
        leave_mpi(this_thread);
    struct thread *thread = this_thread->scopes.open ? probe_begin_attached() : NULL;
    if (!thread)
        return;
    if (record.site)
        module_of(thread, record.site);
    // How many of those have been left cannot be told, so all are taken to be.
    thread->scopes.unseen[SCOPE_FUNCTION] = 0;
    lane_append(&thread->lane, probe_stamp(thread), RECORD_UNWIND, &record, WORDS_OF(record));
    probe_end(thread);
}

// The stack pointer that glibc keeps, disguised, in a jump buffer; 0 on other processors.
static uintptr_t target_of(const struct __jmp_buf_tag *buffer)
{
#if defined __x86_64__
    uintptr_t stored = (uintptr_t)buffer->__jmpbuf[6], guard;
    __asm__("mov %%fs:0x30, %0" : "=r"(guard));
    return (stored >> 17 | stored << 47) ^ guard;
#elif defined __aarch64__
    jmp_buf here;
    uintptr_t stack;
    _setjmp(here);
    __asm__ volatile("mov %0, sp" : "=r"(stack));
    return buffer->__jmpbuf[13] ^ here->__jmpbuf[13] ^ stack;
#else
    (void)buffer;
    return 0;
#endif
}

static _Noreturn void jump(enum libc_function function, struct __jmp_buf_tag *buffer, int value)
{
    thread_abandon_probe();
    uintptr_t target = target_of(buffer);
    if (target)
        record_unwind((struct unwind_record){CALLER.frame, target, 0});
    ((__typeof__(&longjmp))libc_next(function))(buffer, value);
    __builtin_unreachable();
}

EXPORTED void longjmp(jmp_buf buffer, int value)
{
    jump(LIBC_longjmp, buffer, value);
}

EXPORTED void _longjmp(jmp_buf buffer, int value)
{
    jump(LIBC__longjmp, buffer, value);
}

EXPORTED void siglongjmp(sigjmp_buf buffer, int value)
{
    jump(LIBC_siglongjmp, buffer, value);
}

EXPORTED _Noreturn void __longjmp_chk(jmp_buf buffer, int value);
void __longjmp_chk(jmp_buf buffer, int value)
{
    jump(LIBC___longjmp_chk, buffer, value);
}

static struct late_library exceptions = {(const char *const[]){"__cxa_begin_catch"}, .count = 1};

// Clang's instrumented functions, and C's, call no hook when an exception passes through them.
EXPORTED void *__cxa_begin_catch(void *exception);
void *__cxa_begin_catch(void *exception)
{
    struct caller caller = CALLER;
    record_unwind((struct unwind_record){0, caller.frame, caller.site});
    void *(*next)(void *) = late_find(&exceptions, caller.site, NULL)->functions[0];
    return next(exception);
}

__attribute__((constructor)) static void find_exceptions(void)
{
    late_find_global(&exceptions);
}
