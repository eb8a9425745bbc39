# shellcheck disable=SC2030,SC2031 # each test has its own environment
load counters

pages_give_faults() {
    traced "$1" 1pages 1000pages 0pages 77pages 3threads
    checks_clean
    equal "$(work "$2" | sed -n 2,4p | xargs)" "1000 0 77"
    for faults in $(work "$2" | sed 1,4d); do
        within "$faults" 50 53
    done
    equal "$(work "$2" | wc -l)" 7
}

company_is_harmless() {
    ulimit -n 1024
    run -0 traced "$1" 1pages 333children 1pages 200pages
    equal "$output" "done"
    checks_clean
    equal "$(work "$2" | tail -1)" 200
    within "$(work "$2" | sed -n 2p)" 333 350
    for way in 0 1 2; do
        run -0 traced "$1" "${way}reuse" 200pages
        equal "$output" "done"
        checks_clean
        equal "$(work "$2" | tail -1)" 200
    done
    for step in 3reuse 1000overwrite; do
        run -0 traced "$1,os::page_faults" "$step" 1pages 200pages
        contains "$output" "read failed: the program took over their descriptors"
        checks_clean
        equal "$(work os::page_faults | tail -1)" 200
    done
}

@test "N fresh pages give N faults on each thread: os::" {
    pages_give_faults os os::page_faults
}

@test "N fresh pages give N faults on each thread: through PAPI" {
    through_papi
    pages_give_faults "$SOFTWARE" perf::PAGE-FAULTS
    RANKTRACE_COUNTER_READS=always pages_give_faults "$SOFTWARE,os" perf::PAGE-FAULTS
}

@test "N fresh pages give N faults on each thread: on a processor that PAPI does not know" {
    around_papi
    pages_give_faults "$SOFTWARE" perf::PAGE-FAULTS
}

@test "a thread's total, from its start to its end, is its work and a few faults of start-up" {
    needs_perf
    traced "$SOFTWARE" 1calls 4threads
    checks_clean
    for thread in 1 2 3 4; do
        within "$(last perf::PAGE-FAULTS $((thread << 32)))" 50 60
    done
}

@test "an event that PAPI derives is exact too, while PAPI's table of sets grows" {
    through_papi
    needs papi_component_avail
    define_derived_event || skip "PAPI's own tools cannot count such an event here"
    pages_give_faults ALL_FAULTS ALL_FAULTS
    company_is_harmless ALL_FAULTS ALL_FAULTS
    traced ALL_FAULTS 200threads
    checks_clean
    equal "$(work ALL_FAULTS | awk '$1 >= 50 && $1 <= 55' | wc -l)" 200
}

@test "totals follow wraps, falls and estimates, and overflows signal" {
    "$BUILD/tests/unit/counters_test"
}

@test "peak memory is the program's own, not that of the process that became it" {
    counted=$(with_api counted.c)
    # shellcheck disable=SC2016
    bash -c 'large=$(head -c 40000000 /dev/zero | tr "\0" x) && exec "$@"' - \
        env RANKTRACE_COUNTERS=os::peak_memory LD_PRELOAD="$PRELOAD" "$counted" 2000pages
    checks_clean
    within "$(work os::peak_memory)" "1900 * 4096" "2100 * $(getconf PAGESIZE)"
    within "$(last os::peak_memory)" 8e6 "25e6 + 2000 * ($(getconf PAGESIZE) - 4096)"
}

@test "a killed program and a flight recorder keep their counts" {
    needs_perf
    run -137 traced "$SOFTWARE" 1pages 123pages 0kill
    checks_clean
    equal "$(work perf::PAGE-FAULTS | tail -1)" 123
    RANKTRACE_MAX_SIZE=1M RANKTRACE_KEEP=end traced "$SOFTWARE" 500pages 100000calls 123pages
    checks_clean
    within "$(count ^ENTER)" 1000 150000
    within "$(count ^METRIC) - 2 * $(count ^ENTER)" -2 4
    equal "$(work perf::PAGE-FAULTS | tail -1)" 123
    within "$(last perf::PAGE-FAULTS)" 623 5000
}

@test "the commands in the manual work" {
    cp "$(with_api counted.c)" app
    # shellcheck disable=SC2016
    sed -n '/^```sh/,/^```/{/^```/!p}' "$SOURCE/docs/counters.md" >commands
    bash -e commands
    checks_clean
    within "$(last os::cpu_time)" 1 1e9
}

@test "types, modes and units are right in OTF2" {
    needs_perf
    traced "$SOFTWARE,os" 20ms
    checks_clean
    definitions 'Name: "perf::TASK-CLOCK".*ACCUMULATED_START.*UINT64.*DECIMAL, Exponent: -9, Unit: "s"'
    definitions 'Name: "os::peak_memory".*ABSOLUTE_POINT.*Exponent: 0, Unit: "B"'
    definitions 'METRIC_CLASS.*SYNCHRONOUS_STRICT.*6 Members'
    within "$(work os::cpu_time | total)" 20e6 30e6
    within "$(last os::peak_memory)" 1e6 1e9
}

@test "the tracer's buffers and flushes stay out of the counts" {
    traced os 1calls 10000calls
    checks_clean
    within "$(count BUFFER_FLUSH)" 10 1e9
    series os::page_faults | awk '$2 != "METRIC" && ++seen > 4 { print $5 }' | uniq >steps
    within "$(tail -1 steps) - $(head -1 steps)" 0 2
}

@test "skipped reads give what reading every time gives" {
    through_papi
    local attempt
    # Time stolen by a hypervisor is in the task clock but not in the program's measure of work.
    for attempt in 1 2 3 4 5; do
        for reads in needed always; do
            RANKTRACE_COUNTER_READS=$reads traced "$SOFTWARE" 50mixture 3000mixture 50ms
            checks_clean
            work perf::PAGE-FAULTS | sed 1,50d >"faults-$reads"
            # The reads themselves take time, which is what a stretch with no work shows.
            work perf::TASK-CLOCK >clock
            echo "$(tail -250 clock | sort -n | sed -n 125p) - $(sort -n clock | sed -n 750p)" >"clock-$reads"
        done
        cmp faults-needed faults-always
        within "$(total <faults-needed)" 1000 3000
        within "($(<clock-needed)) / ($(<clock-always))" 0.99 1.01 && return
    done
    echo "after $attempt attempts" && false
}

@test "the task clock does not run on while a thread sleeps" {
    needs_perf
    traced "$SOFTWARE" 5calls 100sleep 5calls
    checks_clean
    series perf::TASK-CLOCK | awk '$2 != "METRIC" { print $5 }' >clock
    within "$(sed -n 21p clock) - $(sed -n 20p clock)" 1 900000
}

@test "a read is skipped only where the value is known" {
    through_papi
    [[ -r /proc/thread-self/io ]] || skip "the kernel does not count system calls"
    reads() {
        traced "$1" 1calls 0reads 2000calls 0reads | awk '/^syscr/ { n = $2 - before; before = $2 } END { print n }'
    }
    within "$(reads "$SOFTWARE")" 1 400
    within "$(reads "$SOFTWARE,os::cpu_time")" 8000 9000
    within "$(RANKTRACE_COUNTER_READS=always reads "$SOFTWARE")" 8000 9000
}

@test "folded polls keep their counts, and the work between them stays outside" {
    needs_perf
    for reads in needed always; do
        RANKTRACE_COUNTER_READS=$reads traced "$SOFTWARE" mpi 100polls 0pages 20000polls 0pages
        checks_clean
        within "$(count '^ENTER.*MPI_Iprobe')" 33 2000
        series perf::PAGE-FAULTS | awk '
            $4 == "\"MPI_Finalized\"" && !start { start = $5 }
            start && $4 == "\"MPI_Iprobe\"" { inside += $2 == "LEAVE" ? $5 : -$5 }
            $4 == "\"MPI_Initialized\"" { end = $5 }
            END { print inside, end - start }' >faults
        read -r inside all <faults
        within "$inside" 0 3
        within "$all" 2000 2005
        within "$(series perf::TASK-CLOCK | awk '$4 == "\"MPI_Iprobe\"" {
            inside += $2 == "LEAVE" ? $5 : -$5 } END { print inside }') / 20100" 5 20000
    done
}

@test "300 threads that start at once lose no counter" {
    through_papi
    ulimit -n 1024
    run -0 traced "$SOFTWARE" 300threads
    equal "$output" "done"
    checks_clean
    equal "$(work perf::PAGE-FAULTS | awk '$1 >= 50 && $1 <= 55' | wc -l)" 300
}

@test "short threads give back their descriptors, and totals run on in a shared location" {
    through_papi
    ulimit -n 256
    run -0 traced "$SOFTWARE" 1000short-threads
    equal "$output" "done"
    checks_clean
    equal "$(work perf::PAGE-FAULTS | awk '$1 >= 50 && $1 <= 55' | wc -l)" 1000
}

@test "counters leave the program its descriptors when they run out" {
    needs_perf
    ulimit -n 64
    run -0 traced "$SOFTWARE,os::page_faults" 40threads
    contains "$output" "out of resources"
    contains "$output" "ulimit -n"
    checks_clean
    equal "$(work os::page_faults | awk '$1 >= 50 && $1 <= 55' | wc -l)" 40
}

@test "counters survive children and closed descriptors: through PAPI" {
    through_papi
    company_is_harmless "$SOFTWARE" perf::PAGE-FAULTS
}

@test "counters survive children and closed descriptors: around PAPI" {
    around_papi
    company_is_harmless "$SOFTWARE" perf::PAGE-FAULTS
}

@test "software-defined events give exact integers and doubles" {
    read -ra flags <<<"$PAPI_CFLAGS ${PAPI_LIBS/-lpapi/} -lsde"
    $CC -shared -x c /dev/null -o nothing.so "${flags[@]}" || skip "there is no libsde"
    solver=$(program counted_sde.c "${flags[@]}")
    RANKTRACE_COUNTERS='sde:::solver::ITEMS sde:::Solver::distance sde:::Solver::residual
        sde:::Solver::own, sde:::Solver::itms, os::page_faults' LD_PRELOAD=$PRELOAD run -0 "$solver"
    equal "${#lines[@]}" 1
    contains "$output" "sde:::Solver::itms: unknown name"
    contains "$output" "the nearest is sde:::Solver::items"
    checks_clean
    equal "$(last sde:::Solver::items 0)" 9007199254740993
    equal "$(last sde:::Solver::distance 0)" 1.25
    equal "$(last sde:::Solver::residual 0)" -0.125
    equal "$(work sde:::Solver::own | xargs)" "7 3"
    definitions 'Name: "sde:::Solver::residual".*ABSOLUTE_POINT.*DOUBLE'
    run ! definitions 'METRIC_MEMBER.*itms'
}

program_keeps_its_papi() {
    RANKTRACE_COUNTERS=$SOFTWARE LD_PRELOAD=$PRELOAD run -0 "$1"
    within "$output" 300 305
    checks_clean
    equal "$(work perf::PAGE-FAULTS | sed 1d | xargs)" "300 200"
}

@test "a program that uses PAPI itself and shuts it down keeps its counts, and so does the trace" {
    through_papi
    # shellcheck disable=SC2086
    program_keeps_its_papi "$(program counted_papi.c $PAPI_CFLAGS $PAPI_LIBS)"
}

@test "the same with another version of PAPI" {
    needs_other_papi
    through_papi
    program_keeps_its_papi "$(program counted_papi.c -I"$OTHER_PAPI/include" \
        "$OTHER_PAPI/lib/libpapi.so" -Wl,-rpath,"$OTHER_PAPI/lib")"
}

turns() {
    events 'ranktrace::counter_set' | awk '{ print $NF }' | xargs
}

@test "sets take turns by time, and each counts only in its own" {
    RANKTRACE_COUNTER_TURN=5ms traced 'os::cpu_time; os::page_faults' 60ms
    checks_clean
    contains "$(turns)" "0 1 0 1 0 1"
    within "$(last os::cpu_time)" 10e6 50e6
}

@test "sets take turns at the program's request" {
    needs_perf
    RANKTRACE_COUNTER_TURN=0 run -0 traced 'perf::PAGE-FAULTS; os::page_faults' \
        1pages 100pages 1set 2000pages 1set 0set 300pages 2set
    contains "$output" "RANKTRACE_COUNTERS has no such set"
    checks_clean
    equal "$(turns)" "0 1 0"
    within "$(last os::page_faults)" 2000 2010
    equal "$(work perf::PAGE-FAULTS | sed 1d | xargs)" "100 0 300"
}

@test "counters that do not fit are split into sets" {
    with_stand_in
    RANKTRACE_COUNTER_TURN=5ms run -0 traced ipc,flops,PAPI_L1_DCM,os::page_faults 40ms
    equal "$output" "done"
    checks_clean
    contains "$(turns)" "0 1 0 1"
    within "$(last PAPI_TOT_INS) / $(last PAPI_TOT_CYC)" 1.49 1.51
    within "$(last PAPI_DP_OPS) / $(last PAPI_L1_DCM)" 3.9 4.1
    equal "$(definitions 'METRIC_MEMBER.*"os::page_faults"' | wc -l)" 2
}

@test "multiplexed values are marked as estimates, and never fall" {
    with_stand_in
    RANKTRACE_COUNTER_SHARING=multiplex traced ipc,flops,os::cpu_time 40ms
    checks_clean
    equal "$(definitions 'METRIC_MEMBER.*\(estimate\)"' | wc -l)" 3
    equal "$(turns)" ""
    within "$(last PAPI_DP_OPS) / $(last os::cpu_time)" 0.9 1.05
}

@test "real hardware counts, and too many of its counters take turns" {
    has_pmu || skip "this host has no PMU"
    traced ipc 20ms
    checks_clean
    within "$(work PAPI_TOT_CYC | total)" 2e6 2e8
    traced 'PAPI_*' 300ms 2>/dev/null
    checks_clean
    contains "$(turns)" "0 1"
    RANKTRACE_COUNTER_SHARING=multiplex traced 'PAPI_@(TOT|BR|L1)_*' 100ms 2>/dev/null
    checks_clean
}

# watts NAME EXPONENT: the mean power in the host's series.
watts() {
    local rate
    rate=$(definitions CLOCK_PROPERTIES | sed 's/.*Seconds: \([0-9]*\).*/\1/')
    series "$1" | awk -v rate="$rate" -v exponent="$2" '
        !start { start = $3 } END { print $5 * 10 ^ exponent / (($3 - start) / rate) }'
}

@test "one rank a host reads energy, on a timer, as a metric of the host" {
    with_stand_in
    counted=$(with_api counted.c)
    RANKTRACE_HOST_INTERVAL=20ms RANKTRACE_COUNTERS='energy, RAPL:::thermal_spec:package0, ipc' \
        preloaded 3 "$counted" mpi 300sleep
    checks_clean
    equal "$(definitions '^LOCATION .*Type: METRIC' | wc -l)" 1
    definitions 'METRIC_INSTANCE.*SYSTEM_TREE_NODE'
    definitions 'PACKAGE_ENERGY:PACKAGE0".*ACCUMULATED_START.*Exponent: -9, Unit: "J"'
    definitions 'THERMAL_SPEC:PACKAGE0".*ABSOLUTE_POINT.*DOUBLE.*Unit: "W"'
    run ! definitions PP0_ENERGY
    within "$(series rapl:::PACKAGE_ENERGY:PACKAGE0 | wc -l)" 5 100
    within "$(watts rapl:::PACKAGE_ENERGY:PACKAGE0 -9)" 47 53
    equal "$(last rapl:::THERMAL_SPEC:PACKAGE0)" 95.5
}

@test "energy comes from powercap without rapl, through many wraps" {
    with_stand_in
    STANDIN_OFF=rapl RANKTRACE_HOST_INTERVAL=5ms run -0 traced energy 400sleep
    equal "$output" "done"
    checks_clean
    definitions 'ENERGY_UJ:ZONE0".*Exponent: -6, Unit: "J"'
    within "$(watts powercap:::ENERGY_UJ:ZONE0 -6)" 47 53
}

@test "the host's timer passes on at exec, and keeps no process alive" {
    with_stand_in
    counted=$(with_api counted.c)
    RANKTRACE_HOST_INTERVAL=5ms timeout 20 ranktrace run -e energy -- env "$counted" 100sleep 0pthread_exit
    checks_clean
    within "$(last rapl:::PACKAGE_ENERGY:PACKAGE0)" 5e9 1e12
}

@test "real energy is counted where this host offers it" {
    ranktrace counters energy >/dev/null 2>&1 || skip "this host offers no energy counter"
    traced energy 300ms
    checks_clean
    definitions 'METRIC_MEMBER.*ENERGY.*Unit: "J"'
}
