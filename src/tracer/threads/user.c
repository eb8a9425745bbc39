// The program's named regions and metrics.
#include "common/hash.h"
#include "common/user_calls.h"
#include "tracer/arena.h"
#include "tracer/filter.h"
#include "tracer/threads/scopes.h"

enum { NAME_BYTES_MAX = 4000, BRANCH_BITS = 2, RECENT_BITS = 10 };

// A node of a trie over the digests of names. It only grows, so it needs no lock.
struct named {
    struct named *children[1 << BRANCH_BITS];
    struct region region;
    bool is_kept;
    size_t length;
    char text[];
};

static struct named *root;
// By the name's address. Python and Java pass any name in any buffer, so the text is compared too.
static struct named *recent[1 << RECENT_BITS];

ALWAYS_INLINE bool is_called(const struct named *named, const char *name, size_t length)
{
    return named->length == length && memcmp(named->text, name, length) == 0;
}

static struct named *new_named(const char *name, size_t length)
{
    struct named *named = arena_take(sizeof *named + length + 1);
    if (!named) {
        journal_stop(&tracer.journal, "there is no memory for another region");
        return NULL;
    }
    named->length = length;
    named->region = (struct region){
        .name = memcpy(named->text, name, length), .paradigm = PARADIGM_USER, .role = ROLE_CODE};
    named->is_kept = filter_keeps(&named->region);
    return named;
}

static struct named *find_or_add(const char *name, size_t length)
{
    struct named **link = &root, *added = NULL;
    for (uint64_t path = hash_bytes(0, name, length);; path >>= BRANCH_BITS) {
        struct named *node = __atomic_load_n(link, __ATOMIC_ACQUIRE);
        if (!node && !added && !(added = new_named(name, length)))
            return NULL;
        if (!node && __atomic_compare_exchange_n(link, &node, added, false, __ATOMIC_RELEASE,
                                                 __ATOMIC_ACQUIRE))
            return added;
        if (is_called(node, name, length))
            return node;
        link = &node->children[path % (1 << BRANCH_BITS)];
    }
}

// NULL if the filters leave it out. Call it inside a probe.
ALWAYS_INLINE struct named *look_up(const char *name, size_t length)
{
    length = length < NAME_BYTES_MAX ? length : NAME_BYTES_MAX;
    struct named **slot = &recent[(uintptr_t)name * 0x9e3779b97f4a7c15u >> (64 - RECENT_BITS)];
    struct named *named = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (unlikely(!named || !is_called(named, name, length)))
        __atomic_store_n(slot, named = find_or_add(name, length), __ATOMIC_RELEASE);
    return named && named->is_kept ? named : NULL;
}

static void begin(const char *name, size_t length, void *site)
{
    struct thread *thread = probe_begin();
    if (!thread)
        return;
    struct named *named = look_up(name, length);
    if (named && scope_admit(thread, SCOPE_USER)) {
        uint32_t region = region_id(thread, &named->region);
        struct caller caller = {site_of(thread, (uintptr_t)site), 0};
        scope_enter(thread, probe_stamp_enter(thread), SCOPE_USER, region, caller);
    }
    probe_end(thread);
}

static void end(const char *name, size_t length, void *stack_pointer)
{
    struct thread *thread = probe_begin_attached();
    if (!thread)
        return;
    struct named *named = look_up(name, length);
    if (named && scope_was_admitted(thread, SCOPE_USER)) {
        struct region_end_record record = {region_id(thread, &named->region),
                                           (uintptr_t)stack_pointer};
        lane_append(&thread->lane, probe_stamp(thread), RECORD_REGION_END, &record,
                    WORDS_OF(record));
    }
    probe_end(thread);
}

static void metric(const char *name, size_t length, double value)
{
    struct thread *thread = process_halt() ? NULL : probe_begin();
    if (!thread)
        return;
    struct named *named = look_up(name, length);
    if (named) {
        if (!(__atomic_load_n(&tracer.journal.header->flags, __ATOMIC_RELAXED) & JOURNAL_HAS_CALLS))
            journal_set_flag(&tracer.journal, JOURNAL_HAS_CALLS);
        lane_append_text(&thread->lane, ticks_now(), RECORD_USER_METRIC, &value, sizeof value,
                         named->text);
    }
    probe_end(thread);
}

const struct user_calls ranktrace_user_calls = {begin, end, metric, probe_pause};
