#include "tracer/run.h"

#include "common/files.h"
#include "common/hash.h"
#include "common/layout.h"
#include "tracer/arena.h"
#include "tracer/next.h"
#include "tracer/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const enum setting folder_settings[] = {SETTING_DIR, SETTING_JOURNAL_DIR};
static bool was_relative[SETTING_COUNT];
static bool is_new_run;

static const char *text_of(enum setting setting)
{
    return tracer.settings.of[setting].text.start;
}

// Programs overwrite their environment, to change what ps shows.
static bool keep(enum setting setting, struct span text)
{
    char *copy = arena_take(text.length + 1);
    if (copy)
        tracer.settings.of[setting].text =
            (struct span){memcpy(copy, text.start, text.length), text.length};
    return copy;
}

static bool load_settings(void)
{
    settings_load(&tracer.settings, NULL);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (!keep(setting, tracer.settings.of[setting].text))
            return false;
    for (size_t i = 0; i < LENGTH_OF(folder_settings); i++) {
        enum setting setting = folder_settings[i];
        char absolute[PATH_MAX];
        was_relative[setting] = *text_of(setting) && *text_of(setting) != '/';
        if (was_relative[setting] &&
            !(path_make_absolute(absolute, text_of(setting)) && keep(setting, span_of(absolute))))
            return false;
    }
    return true;
}

static bool name_run(void)
{
    if (*text_of(SETTING_RUN))
        return true;
    if (!tracer.launched && *text_of(SETTING_PARENT_RUN))
        return keep(SETTING_RUN, span_of(text_of(SETTING_PARENT_RUN)));
    is_new_run = !tracer.launched;
    uint64_t key = is_new_run ? hash_add(hash_add(0, clock_ns(CLOCK_REALTIME)), (uint64_t)getpid())
                              : tracer.launch.job_key;
    char name[20];
    snprintf(name, sizeof name, "%016" PRIx64, key);
    return keep(SETTING_RUN, span_of(name));
}

bool run_join(char journal_folder[PATH_MAX])
{
    // The child of a fork stays in its parent's run.
    if (!*tracer.run_folder) {
        tracer.launched = launcher_describe(&tracer.launch);
        if (!load_settings() || !name_run() ||
            !path_format(tracer.run_folder, "%s/" RUN_PREFIX "%s", text_of(SETTING_DIR),
                         text_of(SETTING_RUN)))
            return false;
    }
    enum setting parent = *text_of(SETTING_JOURNAL_DIR) ? SETTING_JOURNAL_DIR : SETTING_DIR;
    return path_format(journal_folder, "%s/" RUN_PREFIX "%s", text_of(parent),
                       text_of(SETTING_RUN));
}

void run_pass_on(void)
{
    // Bash has a setenv of its own, which must not run before its main.
    __typeof__(setenv) *set = next_symbol("setenv");
    if (!*tracer.run_folder)
        return;
    for (size_t i = 0; i < LENGTH_OF(folder_settings); i++)
        if (was_relative[folder_settings[i]])
            set(setting_table[folder_settings[i]].variable, text_of(folder_settings[i]), true);
    if (is_new_run)
        set(setting_table[SETTING_PARENT_RUN].variable, text_of(SETTING_RUN), true);
}
