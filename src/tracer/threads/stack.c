// libunwind is driven as if the stack were another process's. Left to itself it would take the
// loader's lock, which the interrupted code may hold, and would test addresses by writing to a
// pipe, whose numbers the program may have closed and used again.
#include "tracer/threads/stack.h"

#include "common/array.h"
#include "tracer/modules.h"
#include "tracer/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libunwind.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TEXT_OF(name) #name
#define SYMBOL_OF(name) TEXT_OF(name)

enum { PAGE_BYTES = 4096, PAGES_REMEMBERED = 16, KERNEL_SIGSET_BYTES = 8 };

static struct {
    unw_addr_space_t space;
    __typeof__(&unw_init_remote) begin;
    __typeof__(&unw_step) step;
    __typeof__(&unw_get_reg) get_register;
    __typeof__(&unw_flush_cache) flush_cache;
    int (*search_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                        void *);
} unwinder;

static uint64_t cached_generation;
static unsigned walkers;
static bool is_stuck; // a thread that fork left behind may have held libunwind's lock

struct walk {
    const ucontext_t *context;
    uintptr_t readable[PAGES_REMEMBERED];
};

static const uint64_t *register_in(const ucontext_t *context, unw_regnum_t number)
{
#if defined __x86_64__
    static const int places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    if ((size_t)number < LENGTH_OF(places))
        return (const uint64_t *)&context->uc_mcontext.gregs[places[number]];
#elif defined __aarch64__
    // The stack pointer and the program counter follow the others.
    if ((size_t)number <= UNW_AARCH64_PC)
        return (const uint64_t *)((uintptr_t)context->uc_mcontext.regs + 8 * (size_t)number);
#endif
    (void)context, (void)number;
    return NULL;
}

#if defined __x86_64__
enum { PROGRAM_COUNTER = UNW_X86_64_RIP };
#elif defined __aarch64__
enum { PROGRAM_COUNTER = UNW_AARCH64_PC };
#else
enum { PROGRAM_COUNTER = -1 };
#endif

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                         void *data)
{
    (void)space;
    const uint64_t *place = register_in(((struct walk *)data)->context, number);
    if (write || !place)
        return -UNW_EBADREG;
    *value = *place;
    return 0;
}

// The kernel reads the new signal mask before it finds that there is no such way to apply it.
static bool is_readable(struct walk *walk, uintptr_t address)
{
    uintptr_t page = address / PAGE_BYTES, *known = &walk->readable[page % PAGES_REMEMBERED];
    if (page && *known != page &&
        syscall(SYS_rt_sigprocmask, -1, page * PAGE_BYTES, NULL, KERNEL_SIGSET_BYTES) &&
        errno == EINVAL)
        *known = page;
    return page && *known == page;
}

__attribute__((no_sanitize("address", "thread"))) static int
read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write, void *walk)
{
    (void)space;
    if (write || !is_readable(walk, address) || !is_readable(walk, address + sizeof *value - 1))
        return -UNW_EINVAL;
    __builtin_memcpy(value, (const void *)address, sizeof *value);
    return 0;
}

static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *function,
                         int wants_rules, void *walk)
{
    // The form of .eh_frame_hdr that every linker writes: a count, then pairs of 32-bit offsets.
    static const uint8_t usual[] = {1, 0x1b, 0x03, 0x3b};
    struct {
        uint8_t encodings[sizeof usual];
        uint32_t frames, count;
    } header;
    struct loaded loaded;
    if (!loaded_find_in_handler(address, &loaded) || !loaded.unwind_table)
        return -UNW_ENOINFO;
    memcpy(&header, (const void *)loaded.unwind_table, sizeof header);
    if (memcmp(header.encodings, usual, sizeof usual) != 0)
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {.start_ip = loaded.record.start,
                            .end_ip = loaded.record.end,
                            .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                            .u.rti = {.segbase = loaded.unwind_table,
                                      .table_data = loaded.unwind_table + sizeof header,
                                      .table_len = header.count * 8 / sizeof(unw_word_t)}};
    return unwinder.search_table(space, address, &table, function, wants_rules, walk);
}

static void forget_function(unw_addr_space_t space, unw_proc_info_t *function, void *walk)
{
    (void)space, (void)function, (void)walk;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static int find_no_generated_code(unw_addr_space_t space, unw_word_t *list, void *walk)
{
    (void)space, (void)list, (void)walk;
    return -UNW_ENOINFO;
}

static bool find(void *library, const char *name, void *function)
{
    void *found = real_dlsym(library, name);
    memcpy(function, &found, sizeof found);
    return found;
}

// libunwind opens its pipe as it starts, on the lowest numbers, which are the program's to have.
static void start_without_pipe(__typeof__(&unw_set_caching_policy) set_caching)
{
    int lowest[2] = {-1, -1};
    if (pipe2(lowest, O_CLOEXEC) == 0) {
        close(lowest[0]);
        close(lowest[1]);
    }
    set_caching(unwinder.space, UNW_CACHE_GLOBAL);
    for (size_t i = 0; i < LENGTH_OF(lowest); i++) {
        struct stat status;
        if (fstat(lowest[i], &status) == 0 && S_ISFIFO(status.st_mode) &&
            fcntl(lowest[i], F_GETFL) & O_NONBLOCK)
            close(lowest[i]);
    }
}

const char *stack_start(void)
{
    if (unwinder.space)
        return NULL;
    if (PROGRAM_COUNTER < 0)
        return "stacks can be walked only on x86-64 and AArch64";
    // Loaded privately, its own _Unwind functions stay away from the program's exceptions.
    void *library = dlopen("libunwind-" SYMBOL_OF(UNW_TARGET) ".so.8", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return dlerror();
    __typeof__(&unw_create_addr_space) create;
    __typeof__(&unw_set_caching_policy) set_caching;
    unw_accessors_t accessors = {.find_proc_info = find_function,
                                 .put_unwind_info = forget_function,
                                 .get_dyn_info_list_addr = find_no_generated_code,
                                 .access_mem = read_memory,
                                 .access_reg = read_register};
    if (!find(library, SYMBOL_OF(unw_create_addr_space), &create) ||
        !find(library, SYMBOL_OF(unw_set_caching_policy), &set_caching) ||
        !find(library, SYMBOL_OF(unw_init_remote), &unwinder.begin) ||
        !find(library, SYMBOL_OF(unw_step), &unwinder.step) ||
        !find(library, SYMBOL_OF(unw_get_reg), &unwinder.get_register) ||
        !find(library, SYMBOL_OF(unw_flush_cache), &unwinder.flush_cache) ||
        !find(library, SYMBOL_OF(UNW_OBJ(dwarf_search_unwind_table)), &unwinder.search_table) ||
        !(unwinder.space = create(&accessors, 0)))
        return "libunwind lacks a function that we need";
    start_without_pipe(set_caching);
    return NULL;
}

size_t stack_walk(const void *context, uint64_t *frames, size_t capacity)
{
    struct walk walk = {.context = context};
    size_t count = 0;
    frames[count++] = *register_in(context, PROGRAM_COUNTER);
    if (is_stuck)
        return count;
    __atomic_add_fetch(&walkers, 1, __ATOMIC_SEQ_CST);
    uint64_t generation = modules_generation();
    if (__atomic_exchange_n(&cached_generation, generation, __ATOMIC_RELAXED) != generation)
        unwinder.flush_cache(unwinder.space, 0, 0);
    unw_cursor_t cursor;
    unw_word_t returns_to;
    if (unwinder.begin(&cursor, unwinder.space, &walk) == 0)
        while (count < capacity && unwinder.step(&cursor) > 0 &&
               unwinder.get_register(&cursor, UNW_REG_IP, &returns_to) == 0 && returns_to)
            frames[count++] = returns_to - 1;
    __atomic_sub_fetch(&walkers, 1, __ATOMIC_SEQ_CST);
    return count;
}

void stack_reset_in_child(void)
{
    is_stuck |= walkers != 0;
}
