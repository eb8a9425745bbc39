#include "common/clock.h"

#include "common/files.h"
#include "common/hash.h"

#include <string.h>
#include <unistd.h>

enum clock_kind clock_choose(void)
{
    char source[32];
    read_small_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                    sizeof source);
    bool trusted = strcmp(source, "tsc\n") == 0 || strcmp(source, "arch_sys_counter\n") == 0;
    return trusted ? CLOCK_KIND_CYCLES : CLOCK_KIND_SYSTEM;
}

uint64_t clock_key(enum clock_kind kind)
{
    char text[256];
    gethostname(text, sizeof text);
    uint64_t key = hash_add(hash_text(text), kind);
    read_small_file("/proc/sys/kernel/random/boot_id", text, sizeof text);
    key = hash_add(key, hash_text(text));
    // A time namespace shifts the system's clocks, but not the cycle counter.
    if (kind == CLOCK_KIND_SYSTEM) {
        read_small_file("/proc/self/timens_offsets", text, sizeof text);
        key = hash_add(key, hash_text(text));
    }
    return key;
}

struct clock_sample clock_take_sample(enum clock_kind kind)
{
    // An interrupt between the reads would skew the sample, so the tightest of three is kept.
    struct clock_sample best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = clock_ticks(kind);
        uint64_t monotonic = clock_ns(CLOCK_MONOTONIC);
        uint64_t middle = clock_ticks(kind);
        uint64_t wall = clock_ns(CLOCK_REALTIME);
        uint64_t spread = clock_ticks(kind) - before;
        if (spread < tightest) {
            tightest = spread;
            uint64_t ticks = kind == CLOCK_KIND_CYCLES ? before + (middle - before) / 2 : monotonic;
            best = (struct clock_sample){ticks, monotonic, wall};
        }
    }
    return best;
}

uint64_t clock_ticks_per_second(enum clock_kind kind, struct clock_sample first,
                                struct clock_sample last)
{
    if (kind != CLOCK_KIND_CYCLES || last.ticks <= first.ticks ||
        last.monotonic_ns <= first.monotonic_ns)
        return 1000000000;
    double rate =
        1e9 * (double)(last.ticks - first.ticks) / (double)(last.monotonic_ns - first.monotonic_ns);
    return rate >= 1 && rate < 1e12 ? (uint64_t)(rate + 0.5) : 1000000000;
}
