// Keeps functions, the user's regions and the calls of threading libraries nested.
#include "common/trace_names.h"
#include "translate/calls.h"
#include "translate/definitions.h"
#include "translate/mpi/mpi.h"
#include "translate/symbols.h"
#include "translate/threads/parts.h"

#include <errno.h>

// These bound the work that one record of a damaged journal can cause.
enum { SCOPES_MAX = 1 << 19, SEARCH_MAX = 1024, REOPENED_MAX = 32 };

bool scope_open(struct location *location, uint64_t time, struct scope scope)
{
    if (location->threads->scopes.count == SCOPES_MAX || location->stack.count >= SCOPES_MAX) {
        mark_partial(location->translator, "regions were nested more than half a million deep");
        return false;
    }
    scope.depth = location->stack.count;
    call_enter(location, time, scope.region, scope.site);
    ARRAY_ADD(location->threads->scopes, scope);
    return true;
}

static bool is_openmp(enum scope_kind kind)
{
    return kind >= SCOPE_FORK;
}

static void close_innermost(struct location *location, uint64_t time, bool is_cut_short, int error)
{
    struct translator *translator = location->translator;
    const struct scope *scope = &location->threads->scopes.items[--location->threads->scopes.count];
    location->frames_dropped = 0;
    while (location->stack.count > scope->depth) {
        bool is_its_own = location->stack.count == scope->depth + 1;
        if (location->stack.items[location->stack.count - 1].has_operation)
            mpi_cut_short(location, time);
        if (is_cut_short || !is_its_own)
            threads_mark_cut_short(translator);
        else if (error)
            add_attribute(translator, ATTRIBUTE_ERROR, OTF2_TYPE_INT32,
                          (OTF2_AttributeValue){.int32 = error});
        call_leave(location, time);
    }
    if (is_openmp(scope->kind))
        teams_end_scope(location, time, scope);
}

// A user's region may begin in one function and end in another. Whichever of the two is inside
// when the other ends is left and entered again, so that the time in each stays right.
static bool outlives(const struct scope *inner, enum scope_kind ending)
{
    return !is_openmp(ending) && (inner->kind == SCOPE_USER) != (ending == SCOPE_USER);
}

static void close_through(struct location *location, uint64_t time, size_t place, int error)
{
    struct location_threads *threads = location->threads;
    enum scope_kind kind = threads->scopes.items[place].kind;
    struct scope reopened[REOPENED_MAX];
    size_t count = 0;
    while (threads->scopes.count > place + 1) {
        const struct scope *inner = &threads->scopes.items[threads->scopes.count - 1];
        bool goes_on = count < REOPENED_MAX && outlives(inner, kind);
        // The end of a team is the end of its last barrier.
        bool ends_too = kind == SCOPE_TEAM && inner->kind == SCOPE_CALL;
        if (goes_on)
            reopened[count++] = *inner;
        close_innermost(location, time, !goes_on && !ends_too, 0);
    }
    close_innermost(location, time, false, error);
    while (count)
        scope_open(location, time, reopened[--count]);
}

void scope_close(struct location *location, uint64_t time, enum scope_kind kind, uint64_t key,
                 int error)
{
    struct location_threads *threads = location->threads;
    size_t count = threads->scopes.count;
    for (size_t place = count; place-- > 0 && count - place <= SEARCH_MAX;) {
        struct scope *scope = &threads->scopes.items[place];
        if (scope->kind == kind && scope->unseen > 1) {
            scope->unseen--;
            return;
        }
        if (scope->kind == kind && (scope->unseen || scope->key == key)) {
            close_through(location, time, place, error);
            return;
        }
        if (is_openmp(scope->kind) && !is_openmp(kind))
            return;
    }
}

static bool is_jumped_over(const struct scope *scope, const struct unwind_record *unwind)
{
    return scope->frame == ANY_JUMP_LEAVES ||
           (scope->frame && scope->frame - unwind->from < unwind->to - unwind->from);
}

// Functions that were inlined into the one that catches share its stack pointer, so the name of
// the catching function must tell which of them are left.
static size_t without_inlined(struct location *location, const struct unwind_record *unwind,
                              size_t kept)
{
    const struct scope *scopes = location->threads->scopes.items;
    if (!unwind->site || kept < 2 || scopes[kept - 2].frame != unwind->to)
        return kept;
    OTF2_RegionRef catcher = symbols_locate(location->translator, unwind->site - 1)->function;
    for (size_t place = kept; place-- > 0 && kept - place <= SEARCH_MAX;) {
        if (scopes[place].kind != SCOPE_FUNCTION || scopes[place].frame != unwind->to)
            break;
        if (scopes[place].region == catcher)
            return place + 1;
    }
    return kept;
}

// A user's region ends with a function that it was begun in, but is not known to end otherwise.
static void take_unwind(struct location *location, const struct record *record)
{
    struct location_threads *threads = location->threads;
    struct unwind_record unwind;
    record_read(record, 0, &unwind, sizeof unwind);
    size_t kept = threads->scopes.count;
    for (size_t place = kept; place-- > 0 && kept - place <= SEARCH_MAX;) {
        const struct scope *scope = &threads->scopes.items[place];
        if (is_jumped_over(scope, &unwind))
            kept = place;
        else if (scope->kind != SCOPE_USER && !scope->unseen)
            break;
    }
    kept = without_inlined(location, &unwind, kept);
    while (threads->scopes.count > kept)
        close_innermost(location, record->time, false, 0);
}

static void take_enter(struct location *location, const struct record *record)
{
    struct scope_enter_record enter;
    record_read(record, 0, &enter, sizeof enter);
    OTF2_RegionRef region = calls_region(location->translator, enter.region);
    if (enter.kind == SCOPE_USER || enter.kind == SCOPE_CALL)
        scope_open(location, record->time,
                   (struct scope){enter.kind, region, region, enter.site, .frame = enter.frame});
}

static void take_call_end(struct location *location, const struct record *record)
{
    struct call_end_record end;
    record_read(record, 0, &end, sizeof end);
    scope_close(location, record->time, SCOPE_CALL, calls_region(location->translator, end.region),
                end.error == SCOPE_CANCELLED ? ECANCELED : end.error);
}

// A destructor may end its region while an exception is on its way, before any catch has told us
// that the functions inside are over. They then lie between the region and the code that ends it.
static void take_region_end(struct location *location, const struct record *record)
{
    struct location_threads *threads = location->threads;
    struct region_end_record end;
    record_read(record, 0, &end, sizeof end);
    OTF2_RegionRef region = calls_region(location->translator, (uint32_t)end.region);
    size_t count = threads->scopes.count, kept = count;
    while (kept && count - kept < SEARCH_MAX && threads->scopes.items[kept - 1].frame &&
           threads->scopes.items[kept - 1].frame < end.frame)
        kept--;
    const struct scope *around = kept ? &threads->scopes.items[kept - 1] : NULL;
    if (around && around->kind == SCOPE_USER && around->key == region)
        while (threads->scopes.count > kept)
            close_innermost(location, record->time, false, 0);
    scope_close(location, record->time, SCOPE_USER, region, 0);
}

static void take_function(struct location *location, const struct record *record)
{
    uint64_t words[2];
    record_read(record, 0, words, sizeof words);
    scope_open(location, record->time,
               (struct scope){SCOPE_FUNCTION, user_function(location->translator, words[0]),
                              words[0], .frame = words[1]});
}

static void take_unseen(struct location *location, const struct record *record)
{
    struct unseen_record unseen;
    record_read(record, 0, &unseen, sizeof unseen);
    if (unseen.count && (unseen.kind == SCOPE_FUNCTION || unseen.kind == SCOPE_USER))
        scope_open(location, record->time,
                   (struct scope){unseen.kind, OTF2_UNDEFINED_REGION, .unseen = unseen.count});
}

void scopes_take(struct location *location, const struct record *record)
{
    switch (record->kind) {
    case RECORD_SCOPE_ENTER:
        take_enter(location, record);
        break;
    case RECORD_CALL_END:
        take_call_end(location, record);
        break;
    case RECORD_REGION_END:
        take_region_end(location, record);
        break;
    case RECORD_FUNCTION_ENTER:
        take_function(location, record);
        break;
    case RECORD_FUNCTION_LEAVE:
        scope_close(location, record->time, SCOPE_FUNCTION, first_word(record), 0);
        break;
    case RECORD_SCOPES_UNSEEN:
        take_unseen(location, record);
        break;
    case RECORD_UNWIND:
        take_unwind(location, record);
        break;
    default:
        break;
    }
}

void scopes_break_off(struct location *location, uint64_t time)
{
    while (location->threads->scopes.count)
        close_innermost(location, time, true, 0);
}
