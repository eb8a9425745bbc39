// From a list as typed to sets of events that count together.
#include "hwc/names.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COMPLAINTS_MAX = 32, NESTING_MAX = 8 };

// Counters that fail for one reason share a message.
struct complaint {
    struct problem problem;
    char names[CAUSE_BYTES];
};

struct builder {
    struct hwc_plan *plan;
    struct lexicon lexicon;
    struct hwc_set wanted; // the set being read, before it is fitted
    size_t names_tried;
    size_t successes;
    bool lacks_memory;
    size_t complaint_count;
    struct complaint complaints[COMPLAINTS_MAX];
};

struct hwc_options hwc_options_from(const struct settings *settings)
{
    static const enum hwc_domain domains[] = {[COUNTER_DOMAIN_USER] = HWC_USER,
                                              [COUNTER_DOMAIN_KERNEL] = HWC_KERNEL,
                                              [COUNTER_DOMAIN_ALL] = HWC_ALL};
    bool multiplex = settings->of[SETTING_COUNTER_SHARING].number == COUNTER_SHARING_MULTIPLEX;
    bool turns = settings->of[SETTING_COUNTER_TURN].number != 0;
    return (struct hwc_options){.domain = domains[settings->of[SETTING_COUNTER_DOMAIN].number],
                                .sharing = multiplex ? HWC_MULTIPLEX
                                           : turns   ? HWC_TURNS
                                                     : HWC_REFUSE,
                                .host_apart = true,
                                .await_sde = true,
                                .papi_library = settings->of[SETTING_PAPI_LIBRARY].text};
}

struct span hwc_list_from(const struct settings *settings)
{
    static const char *const others[] = {"SCOREP_METRIC_PAPI", "EXTRAE_COUNTERS", NULL};
    if (getenv(setting_table[SETTING_COUNTERS].variable))
        return settings->of[SETTING_COUNTERS].text;
    struct span list = settings->of[SETTING_COUNTERS].text;
    for (const char *const *other = others; *other && !list.length; other++) {
        const char *text = getenv(*other);
        list = span_trim(span_of(text ? text : ""));
    }
    return list;
}

static bool lists_name(const char *names, const char *name)
{
    for (struct span list = span_of(names), item; span_next_item(&list, ",", &item);)
        if (span_is(item, name))
            return true;
    return false;
}

static void complain(struct builder *builder, const char *name, const struct problem *problem)
{
    struct complaint *complaint = builder->complaints, *end = complaint + builder->complaint_count;
    while (complaint < end && strcmp(complaint->problem.cause, problem->cause) != 0)
        complaint++;
    if (complaint == builder->complaints + COMPLAINTS_MAX) {
        complaint--;
        fail(&complaint->problem, problem->kind,
             "too many counters fail to explain each; try a few with 'ranktrace counters LIST'");
    } else if (complaint == end) {
        *complaint = (struct complaint){.problem = *problem};
        builder->complaint_count++;
    }
    if (!lists_name(complaint->names, name))
        names_add(complaint->names, name);
}

// The set takes the event over, even when memory runs out.
static void set_add(struct builder *builder, struct hwc_set *set, struct hwc_event *event)
{
    struct hwc_event **grown =
        event ? reallocarray(set->events, set->count + 1, sizeof(struct hwc_event *)) : NULL;
    if (!grown) {
        builder->lacks_memory = true;
        free(event);
        return;
    }
    set->events = grown;
    grown[set->count++] = event;
}

static void set_free(struct hwc_set *set)
{
    while (set->count)
        free(set->events[--set->count]);
    free(set->events);
    set->events = NULL;
}

static bool set_has(const struct hwc_set *set, const char *name)
{
    for (size_t i = 0; i < set->count; i++)
        if (span_is(span_of(name), set->events[i]->name))
            return true;
    return false;
}

static void add_event(struct builder *builder, const char *name, struct span item)
{
    const struct hwc_options *options = &builder->plan->options;
    struct problem problem;
    struct hwc_event *event = event_resolve(name, options, &builder->lexicon, &problem);
    if (!event) {
        if (builder->complaint_count < COMPLAINTS_MAX)
            suggest_names(name, &builder->lexicon, &problem);
        complain(builder, name, &problem);
        return;
    }
    builder->successes++;
    event_take_properties(event, item);
    struct hwc_set *set =
        event->is_host && options->host_apart ? &builder->plan->host : &builder->wanted;
    if (set_has(set, event->name))
        free(event);
    else
        set_add(builder, set, event);
}

static bool is_within_limits(struct builder *builder, const char *name, unsigned nesting)
{
    if (++builder->names_tried <= HWC_NAMES_MAX && nesting <= NESTING_MAX)
        return true;
    struct problem problem;
    fail(&problem, HWC_NO_RESOURCES,
         "a list takes up to %d names, and groups nest up to %d deep; shorten it", HWC_NAMES_MAX,
         NESTING_MAX);
    complain(builder, name, &problem);
    return false;
}

static void add_matches(struct builder *builder, const char *pattern, struct span item)
{
    // Trying it as a name loads PAPI, wakes its component, and tells whether that is off.
    struct problem problem;
    struct lexicon lexicon = {0};
    struct hwc_options at_once = builder->plan->options;
    at_once.await_sde = false;
    struct hwc_event *event = event_resolve(pattern, &at_once, &lexicon, &problem);
    if (event || problem.kind == HWC_UNKNOWN_NAME)
        fail(&problem, HWC_UNKNOWN_NAME, "no name matches; 'ranktrace counters' lists them");
    free(event);
    lexicon_fill(&lexicon);
    size_t matches = 0;
    for (size_t i = 0; i < lexicon.count; i++) {
        if (fnmatch(pattern, lexicon.names[i], FNM_CASEFOLD | FNM_EXTMATCH) != 0)
            continue;
        matches++;
        if (is_within_limits(builder, pattern, 0))
            add_event(builder, lexicon.names[i], item);
    }
    lexicon_free(&lexicon);
    if (!matches)
        complain(builder, pattern, &problem);
}

static void add_list(struct builder *builder, struct span list, unsigned nesting);

// A group may have several definitions. The first that yields a counter is taken.
static bool add_group(struct builder *builder, const char *name, unsigned nesting)
{
    size_t successes = builder->successes, complaints = builder->complaint_count;
    bool is_group = false;
    for (struct span text = span_of(groups_text()), group, list;
         builder->successes == successes && groups_next(&text, &group, &list);) {
        if (!span_is(group, name))
            continue;
        is_group = true;
        size_t failed = builder->complaint_count - complaints;
        add_list(builder, list, nesting + 1);
        if (builder->successes == successes)
            continue;
        builder->complaint_count -= failed;
        memmove(builder->complaints + complaints, builder->complaints + complaints + failed,
                (builder->complaint_count - complaints) * sizeof *builder->complaints);
    }
    return is_group;
}

static void add_item(struct builder *builder, struct span item, unsigned nesting)
{
    struct span bare = name_without_properties(item);
    char name[HWC_NAME_BYTES];
    struct problem problem;
    snprintf(name, sizeof name, "%.*s", SPAN_ARGUMENTS(bare));
    if (!is_within_limits(builder, name, nesting))
        return;
    if (!bare.length || bare.length >= sizeof name) {
        snprintf(name, sizeof name, "%.*s", SPAN_ARGUMENTS(item));
        fail(&problem, HWC_UNKNOWN_NAME, "a name has 1 to %d letters", HWC_NAME_BYTES - 1);
        complain(builder, name, &problem);
    } else if (strpbrk(name, "*?")) {
        add_matches(builder, name, item);
    } else if (strchr(name, ':') || !add_group(builder, name, nesting)) {
        add_event(builder, name, item);
    }
}

// White space separates names too, except inside quotes.
static bool next_name(struct span *words, struct span *name)
{
    for (; words->length && strchr(" \t", *words->start); words->length--)
        words->start++;
    const char *closing = words->length && strchr("\"'", *words->start)
                              ? memchr(words->start + 1, *words->start, words->length - 1)
                              : NULL;
    size_t length = closing ? (size_t)(closing + 1 - words->start) : 0;
    if (length <= 2 || (length < words->length && !strchr(" \t", closing[1])))
        return span_next_item(words, " \t", name);
    *name = span_trim((struct span){words->start, length});
    *words = (struct span){closing + 1, words->length - length};
    return true;
}

static void add_list(struct builder *builder, struct span list, unsigned nesting)
{
    const char *start = list.start;
    for (struct span words, item; span_next_item(&list, ",\r\n", &words);) {
        bool is_quoted = words.start > start && strchr("\"'", words.start[-1]);
        while (builder->names_tried <= HWC_NAMES_MAX &&
               (is_quoted ? span_next_item(&words, "", &item) : next_name(&words, &item)))
            add_item(builder, item, nesting);
    }
}

static void mark_estimates(struct hwc_event **events, size_t count, bool is_estimate)
{
    for (size_t i = 0; i < count; i++)
        if (group_belongs(events[0], events[i]))
            events[i]->is_estimate = is_estimate;
}

// Whether the set's newest event counts along with the others of its component.
static bool newest_fits(struct hwc_set *set, const struct hwc_options *options,
                        struct problem *problem)
{
    struct hwc_event **first = set->events, *newest = set->events[set->count - 1];
    while (!group_belongs(*first, newest))
        first++;
    if (*first == newest || !newest->source->has_few_counters)
        return true;
    size_t count = (size_t)(set->events + set->count - first);
    newest->is_estimate = (*first)->is_estimate;
    if (group_try(first, count, options, problem))
        return true;
    if (options->sharing != HWC_MULTIPLEX || newest->is_estimate)
        return false;
    mark_estimates(first, count, true);
    if (group_try(first, count, options, problem))
        return true;
    mark_estimates(first, count, false);
    return false;
}

static bool set_takes(struct builder *builder, struct hwc_set *set, struct hwc_event *event,
                      struct problem *problem)
{
    set_add(builder, set, event);
    if (builder->lacks_memory || newest_fits(set, &builder->plan->options, problem))
        return true;
    set->count--;
    return false;
}

static void refuse(struct builder *builder, const struct hwc_set *set, struct hwc_event *event,
                   const struct problem *why)
{
    char others[CAUSE_BYTES] = "";
    for (size_t i = 0; i < set->count; i++)
        if (group_belongs(set->events[i], event))
            names_add(others, set->events[i]->name);
    struct problem problem = *why;
    if (why->kind != HWC_NO_RESOURCES)
        fail(&problem, HWC_CONFLICT, "%.*s; it does not fit beside %.500s; %s",
             (int)strcspn(why->cause, ";"), why->cause, others,
             event->is_host ? "count it in another run"
                            : "give it a set of its own with ';', or choose multiplexing");
    complain(builder, event->name, &problem);
    free(event);
}

static struct hwc_set *new_set(struct builder *builder)
{
    struct hwc_plan *plan = builder->plan;
    struct hwc_set *grown = reallocarray(plan->sets, plan->set_count + 1, sizeof *grown);
    builder->lacks_memory |= !grown;
    if (!grown)
        return NULL;
    plan->sets = grown;
    grown[plan->set_count] = (struct hwc_set){0};
    return &grown[plan->set_count++];
}

// Moves the wanted events into SET, or into later sets of the plan if MAY_SPLIT.
static void fit(struct builder *builder, struct hwc_set *set, bool may_split)
{
    struct hwc_plan *plan = builder->plan;
    struct hwc_set wanted = builder->wanted;
    builder->wanted = (struct hwc_set){0};
    for (size_t i = 0; i < wanted.count; i++) {
        struct hwc_event *event = wanted.events[i];
        struct problem problem;
        if (!may_split) {
            if (!set_takes(builder, set, event, &problem))
                refuse(builder, set, event, &problem);
            continue;
        }
        // An event that counts alone is always taken by a new set.
        for (size_t next = 0; !set_takes(builder, &plan->sets[next], event, &problem);) {
            if (++next == plan->set_count && !new_set(builder)) {
                free(event);
                break;
            }
        }
    }
    free(wanted.events);
}

// What needs no hardware counter runs in every turn, so that its total is no estimate.
static void share_unlimited_events(struct builder *builder)
{
    struct hwc_set *sets = builder->plan->sets;
    for (size_t i = 0; i < sets[0].count; i++) {
        const struct hwc_event *event = sets[0].events[i];
        if (event->source->has_few_counters && event->motion == HWC_MOVES_FREELY)
            continue;
        for (size_t j = 1; j < builder->plan->set_count && !builder->lacks_memory; j++) {
            struct hwc_event *copy = malloc(sizeof *copy);
            if (copy)
                *copy = *event;
            if (!set_takes(builder, &sets[j], copy, &(struct problem){0}))
                free(copy);
        }
    }
}

static void build(struct builder *builder, struct span list)
{
    struct hwc_plan *plan = builder->plan;
    struct span rest = list, text;
    span_next_item(&rest, ";", &text);
    bool has_several = span_next_item(&rest, ";", &text);
    for (struct hwc_set *set; span_next_item(&list, ";", &text) && (set = new_set(builder));) {
        add_list(builder, text, 0);
        fit(builder, set, !has_several && plan->options.sharing == HWC_TURNS);
    }
    if (!plan->set_count)
        new_set(builder);
    else if (!has_several)
        share_unlimited_events(builder);
    builder->wanted = plan->host;
    plan->host = (struct hwc_set){0};
    fit(builder, &plan->host, false);
}

struct hwc_plan *hwc_plan_create(struct span list, const struct hwc_options *options)
{
    struct hwc_plan *plan = calloc(1, sizeof *plan);
    struct builder *builder = calloc(1, sizeof *builder);
    if (plan && builder) {
        plan->options = *options;
        builder->plan = plan;
        build(builder, list);
        for (size_t i = 0; i < builder->complaint_count; i++)
            problem_report(options, builder->complaints[i].names, &builder->complaints[i].problem);
        lexicon_free(&builder->lexicon);
    }
    if (!plan || !builder || builder->lacks_memory) {
        problem_report_no_memory(options);
        hwc_plan_free(plan);
        plan = NULL;
    }
    free(builder);
    return plan;
}

void hwc_plan_report_unregistered(const struct hwc_plan *plan)
{
    struct hwc_options at_once = plan->options;
    struct lexicon lexicon = {0};
    at_once.await_sde = false;
    for (size_t i = 0; i <= plan->set_count; i++) {
        const struct hwc_set *set = i < plan->set_count ? &plan->sets[i] : &plan->host;
        for (struct hwc_event **event = set->events; event < set->events + set->count; event++) {
            struct problem problem;
            if ((*event)->source != &sde_source || (*event)->was_registered ||
                sde_source.describe(*event, &at_once, &problem))
                continue;
            fail(&problem, HWC_UNKNOWN_NAME, "the program registered no such event with libsde");
            suggest_names((*event)->name, &lexicon, &problem);
            problem_report(&plan->options, (*event)->name, &problem);
        }
    }
    lexicon_free(&lexicon);
}

void hwc_plan_free(struct hwc_plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->set_count; i++)
        set_free(&plan->sets[i]);
    set_free(&plan->host);
    free(plan->sets);
    free(plan);
}
