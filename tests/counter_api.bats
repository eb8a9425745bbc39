load counters

api() {
    "$(with_api counter_api.c -ldl)" "$@"
}

@test "the API starts, reads, resets, stops, accumulates and switches" {
    api life os::page_faults
    through_papi
    api life perf::PAGE-FAULTS
}

@test "the API returns typed errors and prints nothing" {
    run -0 api errors
    equal "$output" ""
}

@test "the API counts child threads and other processes" {
    needs_perf
    api children perf::PAGE-FAULTS
    api attach perf::PAGE-FAULTS
    with_stand_in
    api children PAPI_DP_OPS
    api attach PAPI_DP_OPS
}

@test "the API counts them in real hardware too" {
    has_pmu || skip "this host has no PMU"
    api children PAPI_TOT_CYC
    api attach PAPI_TOT_CYC
}

@test "the API's counters survive a fork" {
    through_papi
    api fork perf::PAGE-FAULTS
}

@test "a thread that closes the counters of an ended thread can still count" {
    through_papi
    api succession perf::PAGE-FAULTS
}

@test "the API writes a power limit, multiplexes, and outlives a failed read" {
    with_stand_in
    api power
}

@test "the API and the tracer count side by side" {
    through_papi
    program=$(with_api counter_api.c -ldl)
    RANKTRACE_COUNTERS=$SOFTWARE LD_PRELOAD=$PRELOAD "$program" life perf::PAGE-FAULTS
    checks_clean
    within "$(last perf::PAGE-FAULTS)" 5650 9000
}

@test "the example times a kernel" {
    example=$(with_api ../../examples/count_kernel.c)
    run -0 "$example"
    grep -E '^os::cpu_time +0\.[0-9]+ s$' <<<"$output"
    has_pmu || with_stand_in
    run -0 "$example"
    grep -E '^PAPI_TOT_INS +[1-9]' <<<"$output"
}
