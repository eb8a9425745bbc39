// Seeded property tests: what the writer is given, the reader gives back.
#include "common/files.h"
#include "common/journal_writer.h"
#include "translate/reader.h"

#include "unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { LANES = 3, RECORDS = 60000, KIND = 200, SEEDS = 4 };

static struct journal journal;
static struct journal_lane lanes[LANES];
static uint64_t times[RECORDS];

// Each record is a function of its number. Most repeat an earlier one, and a few are long.
static uint32_t make_payload(unsigned seed, uint32_t number, uint64_t *payload)
{
    unsigned state = seed * RECORDS + number;
    uint32_t words = (uint32_t)rand_r(&state) % (number % 100 ? 6 : RECORD_WORDS_MAX + 1);
    for (uint32_t i = 0; i < words; i++)
        payload[i] = (uint64_t)rand_r(&state) % (number % 7 ? 2 : RAND_MAX);
    return words;
}

static void write_records(unsigned seed, struct journal_limit limit)
{
    struct process_identity process = {.rank = NO_RANK, .clock_kind = CLOCK_KIND_CYCLES};
    assert_true(journal_create(&journal, ".", &process, limit));
    for (uint32_t i = 0; i < LANES; i++) {
        lanes[i] = (struct journal_lane){0};
        assert_true(lane_acquire(&lanes[i], &journal, i));
    }
    uint64_t payload[RECORD_WORDS_MAX], now = clock_cycles();
    for (uint32_t number = 0; number < RECORDS; number++) {
        // Now and then, a pause too long for a record's 32 bits.
        times[number] = now += number % 5000 ? 1 + number % 50 : 1ull << 33;
        lane_append(&lanes[number % LANES], now, KIND, payload,
                    make_payload(seed, number, payload));
    }
    for (uint32_t i = 0; i < LANES; i++)
        lane_release(&lanes[i]);
}

struct tally {
    uint32_t found, first, last, losses;
};

// Every record that is read must be one that was written, in its order. Removes the journal.
static struct tally read_records(unsigned seed)
{
    struct tally tally = {0};
    struct reader reader;
    uint64_t payload[RECORD_WORDS_MAX];
    uint32_t number = 0;
    reader_open(&reader, journal.descriptor, journal.header);
    for (const struct record *record; (record = reader_current(&reader)); reader_advance(&reader)) {
        tally.losses += record->kind == RECORD_LOST;
        if (record->kind != KIND)
            continue;
        while (number < RECORDS && times[number] < record->time)
            number++;
        assert_true(number < RECORDS && times[number] == record->time);
        assert_int_equal(record->location, number % LANES);
        assert_int_equal(record->words, make_payload(seed, number, payload));
        assert_memory_equal(record->payload, payload, record->words * sizeof *payload);
        if (!tally.found++)
            tally.first = number;
        tally.last = number++;
    }
    reader_close(&reader);
    unlink(journal.path);
    journal_close(&journal);
    return tally;
}

TEST(every_record_comes_back_in_order)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        write_records(seed, (struct journal_limit){0});
        struct tally tally = read_records(seed);
        assert_int_equal(tally.found, RECORDS);
        assert_int_equal(tally.losses, 0);
    }
}

TEST(a_limit_keeps_the_start)
{
    write_records(1, (struct journal_limit){.bytes = 1 << 20});
    assert_in_range(lseek(journal.descriptor, 0, SEEK_END), 1 << 19, 1 << 20);
    assert_int_not_equal(journal.header->stopped_at, 0);
    struct tally tally = read_records(1);
    assert_int_equal(tally.first, 0);
    assert_in_range(tally.found, 1000, RECORDS / 2);
    assert_int_equal(tally.losses, 0);
}

TEST(a_flight_recorder_keeps_the_end)
{
    write_records(2, (struct journal_limit){.bytes = 1 << 20, .keep_end = true});
    assert_in_range(lseek(journal.descriptor, 0, SEEK_END), 1 << 19, 1 << 20);
    struct tally tally = read_records(2);
    assert_int_equal(tally.last, RECORDS - 1);
    assert_in_range(tally.found, 1000, RECORDS / 2);
    assert_int_equal(tally.losses, LANES);
}

TEST(a_damaged_block_is_one_marked_gap)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        write_records(seed, (struct journal_limit){0});
        off_t place = (1 + LANES + 3 * seed) * JOURNAL_SLOT_BYTES + 11 * seed * seed * seed;
        assert_true(write_all_at(journal.descriptor, "damage", 6, place));
        struct tally tally = read_records(seed);
        assert_int_equal(tally.losses, 1);
        assert_in_range(tally.found, RECORDS - SLOT_WORDS, RECORDS - 1);
    }
}

TEST(a_truncated_journal_keeps_what_is_left)
{
    write_records(3, (struct journal_limit){0});
    assert_int_equal(ftruncate(journal.descriptor, lseek(journal.descriptor, 0, SEEK_END) / 2), 0);
    struct tally tally = read_records(3);
    assert_int_equal(tally.losses, LANES);
    assert_in_range(tally.found, RECORDS / 3, 2 * RECORDS / 3);
}

TEST(the_cycle_counter_keeps_time)
{
    struct clock_sample first = clock_take_sample(CLOCK_KIND_CYCLES);
    usleep(20000);
    struct clock_sample middle = clock_take_sample(CLOCK_KIND_CYCLES);
    usleep(20000);
    struct clock_sample last = clock_take_sample(CLOCK_KIND_CYCLES);
    uint64_t rate = clock_ticks_per_second(CLOCK_KIND_CYCLES, first, middle);
    uint64_t elapsed = last.monotonic_ns - middle.monotonic_ns;
    assert_in_range((uint64_t)(1e9 * (double)(last.ticks - middle.ticks) / (double)rate),
                    elapsed - elapsed / 20, elapsed + elapsed / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_record_comes_back_in_order),
        cmocka_unit_test(a_limit_keeps_the_start),
        cmocka_unit_test(a_flight_recorder_keeps_the_end),
        cmocka_unit_test(a_damaged_block_is_one_marked_gap),
        cmocka_unit_test(a_truncated_journal_keeps_what_is_left),
        cmocka_unit_test(the_cycle_counter_keeps_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
