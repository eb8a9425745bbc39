#include "common/settings.h"

#include "unit.h"

#include <stdlib.h>
#include <string.h>

static char problem[MESSAGE_MAX];

static uint64_t number_of(enum setting setting, const char *text)
{
    struct setting_value value;
    assert_true(setting_parse(setting, text, &value, problem));
    return value.number;
}

static void assert_refused(enum setting setting, const char *text, const char *remedy)
{
    struct setting_value value;
    assert_false(setting_parse(setting, text, &value, problem));
    assert_non_null(strstr(problem, setting_table[setting].variable));
    assert_non_null(strstr(problem, remedy));
    assert_int_equal(value.number, number_of(setting, ""));
}

TEST(every_default_is_valid)
{
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        number_of(setting, "");
}

TEST(case_spaces_quotes_and_line_ends_do_not_matter)
{
    assert_int_equal(number_of(SETTING_COUNTER_ERRORS, " Fatal\r\n"), COUNTER_ERRORS_FATAL);
    assert_int_equal(number_of(SETTING_COUNTER_ERRORS, "\"fatal\""), COUNTER_ERRORS_FATAL);
    assert_int_equal(number_of(SETTING_MAX_SIZE, "1.5 gb"), 1610612736);
    assert_int_equal(number_of(SETTING_COUNTER_TURN, ".25S"), 250000000);
    assert_int_equal(number_of(SETTING_SAMPLE_RATE, "1 kHz"), 1000);
}

TEST(bad_and_ambiguous_values_are_refused)
{
    assert_refused(SETTING_COUNTER_ERRORS, "fatally", "warn|fatal");
    assert_refused(SETTING_COUNTER_TURN, "100", "with its unit");
    assert_refused(SETTING_MAX_SIZE, "1,5G", "such as 500M");
    assert_refused(SETTING_MAX_SIZE, "-1", "such as 500M");
    assert_refused(SETTING_MAX_SIZE, "99999999999999999999G", "such as 500M");
    assert_refused(SETTING_MAX_SIZE, "500", "at least 1M");
    assert_refused(SETTING_SAMPLE_RATE, "20000", "at most 10000");
    assert_refused(SETTING_RANKS, "3-1", "0-3,8");
    assert_refused(SETTING_RUN, "../up", "letters");
}

TEST(ranges_hold_their_numbers)
{
    struct span ranges = span_of(" 0 - 2,, 8 10;12-12,");
    assert_true(ranges_are_valid(ranges));
    for (uint64_t number = 0; number < 14; number++)
        assert_int_equal(ranges_contain(ranges, number),
                         number <= 2 || number == 8 || number == 10 || number == 12);
}

static void keep(const char *complaint)
{
    *stpncpy(problem, complaint, sizeof problem - 1) = '\0';
}

TEST(a_misspelt_variable_names_the_nearest)
{
    struct settings settings;
    setenv("RANKTRACE_COUNTER", "x", 1);
    assert_int_equal(settings_load(&settings, keep), 1);
    assert_string_equal(problem,
                        "RANKTRACE_COUNTER is not a setting; the nearest is RANKTRACE_COUNTERS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_default_is_valid),
        cmocka_unit_test(case_spaces_quotes_and_line_ends_do_not_matter),
        cmocka_unit_test(bad_and_ambiguous_values_are_refused),
        cmocka_unit_test(ranges_hold_their_numbers),
        cmocka_unit_test(a_misspelt_variable_names_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
