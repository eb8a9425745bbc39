#include "common/filter.h"

#include "common/array.h"

#include <errno.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#define SEPARATORS ",;\r\n"
enum { TEXT_MAX = 1024 };

static const char *const paradigm_names[] = {
    [PARADIGM_MPI] = "mpi",   [PARADIGM_PTHREAD] = "pthread",    [PARADIGM_OPENMP] = "openmp",
    [PARADIGM_USER] = "user", [PARADIGM_COMPILER] = "functions",
};

struct subject {
    enum paradigm paradigm;
    const char *family;
    const char *name; // NULL to ask about every name at once
};

bool name_matches(const char *pattern, const char *name)
{
    // In the program's locale fnmatch may call malloc. glibc's C locale is a constant.
    int saved_errno = errno;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), before = uselocale(plain);
    bool matches = fnmatch(pattern, name, FNM_CASEFOLD) == 0;
    uselocale(before);
    freelocale(plain);
    errno = saved_errno;
    return matches;
}

static bool item_matches(struct span item, const struct subject *subject)
{
    if (span_is(item, paradigm_names[subject->paradigm]) ||
        (subject->family && span_is(item, subject->family)))
        return true;
    if (!subject->name)
        return false;
    // A C++ function also goes by its name without the parameters.
    char pattern[TEXT_MAX], plain[TEXT_MAX];
    const char *parameters = strrchr(subject->name, '(');
    snprintf(pattern, sizeof pattern, "%.*s", SPAN_ARGUMENTS(item));
    snprintf(plain, sizeof plain, "%.*s", parameters ? (int)(parameters - subject->name) : 0,
             subject->name);
    return span_is(item, subject->name) || name_matches(pattern, subject->name) ||
           (*plain && name_matches(pattern, plain));
}

// Whether the item could match something of the subject's paradigm.
static bool item_may_match(struct span item, const struct subject *subject)
{
    for (size_t i = 0; i < LENGTH_OF(paradigm_names); i++)
        if (span_is(item, paradigm_names[i]))
            return i == subject->paradigm;
    return true;
}

static bool any_item(struct span list, const struct subject *subject,
                     bool (*test)(struct span item, const struct subject *subject))
{
    // A space may be part of a region's name, as in all of OpenMP's, or stand between two names.
    for (struct span item, word; span_next_item(&list, SEPARATORS, &item);) {
        if (test(item, subject))
            return true;
        if (span_next_item(&(struct span){item.start, item.length}, " \t", &word) &&
            span_is(word, "omp"))
            continue;
        while (span_next_item(&item, " \t", &word))
            if (test(word, subject))
                return true;
    }
    return false;
}

static bool is_empty(struct span list)
{
    return !span_next_item(&list, SEPARATORS, &(struct span){0});
}

bool filter_keeps_name(struct filter filter, enum paradigm paradigm, const char *family,
                       const char *name)
{
    struct subject subject = {paradigm, family, name};
    return (is_empty(filter.include) || any_item(filter.include, &subject, item_matches)) &&
           !any_item(filter.exclude, &subject, item_matches);
}

bool filter_may_keep(struct filter filter, enum paradigm paradigm)
{
    struct subject subject = {.paradigm = paradigm};
    return (is_empty(filter.include) || any_item(filter.include, &subject, item_may_match)) &&
           !any_item(filter.exclude, &subject, item_matches);
}
