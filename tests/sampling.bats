# Sampled call stacks.

load threads

sampled() {
    trace "${@:2}" -- "$(program sampled.c)" "$1"
}

# The functions of the calling context that was sampled most, from the innermost out.
hottest_stack() {
    local context
    context=$(events '^CALLING_CONTEXT_SAMPLE' | sed -E 's/.*" <([0-9]+)>, Unwind.*/\1/' |
        sort | uniq -c | sort -rn | awk 'NR == 1 { print $2 }')
    definitions '^CALLING_CONTEXT ' | awk -F'"' -v at="$context" '
        { split($1, head, " "); name[head[2]] = $2; last = $NF; gsub(/[^0-9]/, "", last)
          parent[head[2]] = /Parent: UNDEFINED/ ? "" : last }
        END { for (; at != ""; at = parent[at]) print name[at] }' | xargs
}

@test "samples by time name the hot line and its callers, on a thread that blocks signals" {
    sampled threads --sample-rate 100
    within "$(count "^CALLING_CONTEXT_SAMPLE +4294967296 .*hot@$(at sampled.c 'the hot loop')")" 15 31
    contains "$(hottest_stack)" "hot heat "
    definitions '^INTERRUPT_GENERATOR.*TIME.*-9.* 10000000$'
}

@test "samples by a counter's overflow" {
    needs_perf
    sampled threads --sample-counter perf::TASK-CLOCK --sample-period 1000000
    within "$(count '^CALLING_CONTEXT_SAMPLE')" 200 330
    contains "$(hottest_stack)" "hot heat "
    definitions '^INTERRUPT_GENERATOR.*perf::TASK-CLOCK.*COUNT.* 1000000$'
}

@test "no system call fails, and the lowest descriptors stay free" {
    sampled system-calls --sample-rate 250
    within "$(count '^CALLING_CONTEXT_SAMPLE')" 5 100
    needs_perf
    sampled system-calls --sample-counter perf::TASK-CLOCK --sample-period 100000
    within "$(count '^CALLING_CONTEXT_SAMPLE')" 50 3000
    local lowest=(find /proc/self/fd/ -name '[0-9]')
    equal "$(RANKTRACE_SAMPLE_RATE=100 LD_PRELOAD=$PRELOAD "${lowest[@]}")" "$("${lowest[@]}")"
}

@test "samples may land in probes, malloc and the loader, and the program may exec or reset signals" {
    needs_perf
    sampled hazards --sample-counter perf::TASK-CLOCK --sample-period 50000 -e "$SOFTWARE"
    equal "$(count '^THREAD_ACQUIRE_LOCK')" 50000
    within "$(count '^CALLING_CONTEXT_SAMPLE.*pthread_mutex_(un)?lock|scopes.h')" 1 100000
}

@test "a rate beyond the kernel's timers is lowered, with a message" {
    run -0 ranktrace run --sample-rate 10000 -- true
    contains "$output" "this kernel's timers allow"
}

@test "libunwind is loaded only for sampling" {
    run -0 env LD_PRELOAD="$PRELOAD" cat /proc/self/maps
    equal "$(grep -c 'libunwind\|libgcc_s' <<<"$output")" 0
}
