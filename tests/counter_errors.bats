# shellcheck disable=SC2030,SC2031 # each test has its own environment
load counters

# diagnosed LIST PART...: with warn, one line holds each PART, the trace stores it, and another
# counter counts on. With fatal, the program stops before it is done.
diagnosed() {
    local list=$1 part
    shift
    run -0 --separate-stderr traced "$list,os::page_faults" 30calls 100pages
    equal "$output" "done"
    # shellcheck disable=SC2154
    equal "${#stderr_lines[@]}" 1
    for part in "ranktrace: cannot count " "$@"; do
        contains "${stderr_lines[0]}" "$part"
    done
    checks_clean
    contains "$(definitions ranktrace::diagnostic)" "$1"
    equal "$(work os::page_faults | tail -1)" 100

    RANKTRACE_COUNTER_ERRORS=fatal run -1 traced "$list,os::page_faults" 30calls
    equal "${#lines[@]}" 1
    contains "$output" "$1"
    contains "$output" "The job stops"
}

@test "PAPI missing" {
    RANKTRACE_PAPI_LIBRARY=$PWD/nothing.so diagnosed ipc "PAPI_TOT_CYC, PAPI_TOT_INS: PAPI missing" "os::"
}

@test "a library that is not PAPI" {
    needs_papi
    RANKTRACE_PAPI_LIBRARY=libm.so.6 diagnosed ipc "PAPI missing" "libm.so.6 has no PAPI_"
}

@test "version mismatch" {
    needs_other_papi
    RANKTRACE_PAPI_LIBRARY=$OTHER_PAPI/lib/libpapi.so diagnosed "$SOFTWARE" "PAPI version mismatch" \
        "PAPI_library_init: Invalid argument" "built against PAPI $(ranktrace counters | awk -F'[ ,]+' 'NR == 2 { print $2 }')" \
        "$(realpath "$OTHER_PAPI/lib/libpapi.so") is $("$OTHER_PAPI/bin/papi_version" | grep -oE '[0-9]+\.[0-9]+\.[0-9]+')"
}

@test "component disabled" {
    needs_papi
    diagnosed absent:::EVENT "component disabled" "absent component is off: this PAPI was built without it"
    with_stand_in
    STANDIN_OFF=rapl diagnosed rapl:::PACKAGE_ENERGY:PACKAGE0 "component disabled" "Can't open fd for cpu0"
}

@test "unknown name" {
    diagnosed os::cputime "os::cputime: unknown name" "the nearest is os::cpu_time"
    needs_papi
    diagnosed PAPI_TOT_CYK "unknown name" "PAPI_event_name_to_code" "PAPI_TOT_CYC"
    diagnosed perf::TASK_CLOCK "unknown name" "the nearest is perf::TASK-CLOCK"
    diagnosed enrgy "unknown name" "the nearest is energy"
}

@test "no PMU" {
    needs_perf
    has_pmu && skip "this host has a PMU"
    diagnosed ipc "PAPI_TOT_CYC, PAPI_TOT_INS: no PMU" "perf::TASK-CLOCK"
    through_papi
    diagnosed perf::CYCLES "no PMU: PAPI_add_named_event"
}

@test "perf_event_paranoid" {
    needs_perf
    level=$(</proc/sys/kernel/perf_event_paranoid)
    ((level >= 2)) || skip "anyone may count in the kernel here"
    export RANKTRACE_COUNTER_DOMAIN=all
    if ((EUID == 0)); then
        needs setpriv
        local unprivileged=(setpriv --bounding-set '-perfmon,-sys_admin')
        "${unprivileged[@]}" true || skip "capabilities cannot be dropped here"
        counted=$(with_api counted.c)
        traced() {
            rm -rf ranktrace-out
            "${unprivileged[@]}" env RANKTRACE_COUNTERS="$1" LD_PRELOAD="$PRELOAD" "$counted" "${@:2}"
        }
    fi
    diagnosed "$SOFTWARE" "not permitted" "kernel.perf_event_paranoid is $level"
    through_papi
    diagnosed "$SOFTWARE" "not permitted: PAPI_" "kernel.perf_event_paranoid is $level"
}

@test "a counter that cannot count in the domain is not recorded as zeros" {
    through_papi
    diagnosed perf::CONTEXT-SWITCHES "wrong domain" "RANKTRACE_COUNTER_DOMAIN=all"
    export RANKTRACE_COUNTER_DOMAIN=all
    ranktrace counters perf::CONTEXT-SWITCHES || skip "counting in the kernel is not permitted here"
    traced perf::CONTEXT-SWITCHES 1calls 1sleep 1sleep 1sleep 1calls
    checks_clean
    within "$(last perf::CONTEXT-SWITCHES)" 3 1000
}

@test "the kernel domain leaves out what happens in user mode" {
    through_papi
    export RANKTRACE_COUNTER_DOMAIN=kernel
    ranktrace counters perf::PAGE-FAULTS || skip "counting in the kernel is not permitted here"
    traced perf::PAGE-FAULTS,perf::MINOR-FAULTS:u=1 1pages 100pages
    checks_clean
    equal "$(work perf::PAGE-FAULTS | tail -1) $(work perf::MINOR-FAULTS:u=1 | tail -1)" "0 100"
}

@test "events that conflict" {
    with_stand_in
    RANKTRACE_COUNTER_TURN=0 diagnosed ipc,flops "PAPI_DP_OPS: events conflict" \
        "PAPI_add_named_event: Event exists, but" "beside PAPI_TOT_CYC, PAPI_TOT_INS"
    run -1 ranktrace counters 'ipc,flops;PAPI_L1_DCM'
    contains "$output" "PAPI_DP_OPS: events conflict"
}

@test "a read that fails mid-run" {
    with_stand_in
    diagnosed flaky:::READS "flaky:::READS: read failed" \
        "PAPI_read: A System/C library call failed (errno 5, Input/output error)"
}

@test "a problem that all ranks and threads share is printed once, and stored for each rank" {
    counted=$(with_api counted.c)
    export RANKTRACE_COUNTERS=os::nothing,os::cpu_time
    run -0 preloaded 3 "$counted" mpi 2threads
    equal "$(grep -c 'cannot count' <<<"$output")" 1
    checks_clean
    equal "$(definitions 'ranktrace::diagnostic.*os::nothing' | wc -l)" 3

    RANKTRACE_COUNTER_ERRORS=fatal run ! preloaded 3 "$counted" mpi
    equal "$(grep -c 'cannot count' <<<"$output")" 1
    equal "$(grep -c '^done' <<<"$output")" 0
}

@test "lists are read as people type them" {
    needs_perf
    clean=$(ranktrace counters "$SOFTWARE,os::cpu_time")
    contains "$clean" "perf::PAGE-FAULTS"
    for list in ' perf::task-clock , PERF::page-faults,,OS::CPU_TIME,; ' 'Software os::cpu_time' \
        $'task-clock\r\nfaults\r\nos::cpu_time\r\n' "$SOFTWARE,software,perf::FAULTS,os::cpu*" \
        "\"$SOFTWARE,os::cpu_time\"" "'perf::TASK-CLOCK', \"perf::PAGE-FAULTS\", os::cpu_time"; do
        equal "$(ranktrace counters "$list")" "$clean"
    done
    run -1 ranktrace counters ' ,; '
    contains "$output" "names no counter"
    run -1 ranktrace counters "$(printf 'os::cpu_time,%.0s' {1..1001})"
    contains "$output" "up to 1000 names"
    run -1 ranktrace counters $'os::\e[2J'
    contains "$output" "os::?[2J"
    contains "$(ranktrace counters os::page_faults/gauge/host/unit=mW)" "mW   Page faults of the thread (gauge) (whole host)"
}

@test "a quoted name keeps its space, whatever separates it from the others" {
    for list in 'os::cpu_time, "sde:::My lib::items"' 'os::cpu_time "sde:::My lib::items"' \
        "'sde:::My lib::items' 'os::cpu_time'" '"sde:::My lib::items",'; do
        run -0 ranktrace counters "$list"
        contains "$output" "  sde:::My lib::items "
    done
}

@test "a site's groups are read however its editor saves them" {
    mkdir -p site/bin site/share/ranktrace
    cp "$BUILD/bin/ranktrace" site/bin
    saved_as() {
        printf '%b' "$1" >site/share/ranktrace/counter-groups
        site/bin/ranktrace counters mine 2>&1
        site/bin/ranktrace counters 2>/dev/null | sed -n '/^Groups:/,$p' | tr '[:upper:]' '[:lower:]'
    }
    clean=$(saved_as 'mine = os::cpu_time, inner\ninner = os::page_faults\n')
    equal "$(grep -o '^  os::[a-z_]*' <<<"$clean" | xargs)" "os::cpu_time os::page_faults"
    contains "$clean" "os::cpu_time, inner"
    for text in '\xef\xbb\xbfmine = os::cpu_time, inner\r\ninner = os::page_faults\r\n' \
        '\tmine\t=\tos::cpu_time,\tinner\t# ours\ninner=os::page_faults  \n' \
        '\n\nMINE = OS::CPU_TIME, Inner \n \ninner = os::page_faults' \
        "# $(printf '%70000s' long)\\nmine = os::cpu_time, inner\\ninner = os::page_faults\\n"; do
        equal "$(saved_as "$text")" "$clean"
    done
}

@test "the lists of Score-P and Extrae are taken unless ours is set" {
    counted=$(with_api counted.c)
    members() {
        rm -rf ranktrace-out
        env "$@" LD_PRELOAD="$PRELOAD" "$counted" 1calls >/dev/null
        ranktrace merge ranktrace-out >/dev/null 2>&1
        definitions '^METRIC_MEMBER' | cut -d'"' -f2 | xargs
    }
    equal "$(members SCOREP_METRIC_PAPI=os::cpu_time EXTRAE_COUNTERS=os::page_faults)" os::cpu_time
    equal "$(members EXTRAE_COUNTERS=os::page_faults)" os::page_faults
    equal "$(members EXTRAE_COUNTERS=os::page_faults RANKTRACE_COUNTERS=)" ""
}

@test "ranktrace counters shows components, events, groups and sets" {
    run -0 ranktrace counters
    contains "$output" "os::cpu_time"
    with_stand_in
    STANDIN_OFF=powercap run -0 ranktrace counters
    grep -E "powercap +off: Can't open fd" <<<"$output"
    grep -E 'rapl:::PACKAGE_ENERGY:PACKAGE0 +nJ +A stand-in \(whole host\)' <<<"$output"
    grep -E 'ipc +PAPI_TOT_CYC, PAPI_TOT_INS' <<<"$output"
    run -0 ranktrace counters ipc,flops,energy
    equal "$(awk '{ print $1, /^Set/ ? $2 : "" }' <<<"$output" | xargs)" \
        "Set 0, PAPI_TOT_CYC PAPI_TOT_INS Set 1, PAPI_DP_OPS On rapl:::PACKAGE_ENERGY:PACKAGE0 rapl:::DRAM_ENERGY:PACKAGE0"
}

@test "PAPI is loaded only for a name that needs it" {
    RANKTRACE_COUNTERS=os LD_PRELOAD=$PRELOAD run -1 grep -c libpapi /proc/self/maps
    needs_papi
    RANKTRACE_COUNTERS=ipc LD_PRELOAD=$PRELOAD run -0 grep -c libpapi /proc/self/maps
}
