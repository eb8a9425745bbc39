# Shared by the tests of counters.

load helpers
load papi

export SOFTWARE=perf::TASK-CLOCK,perf::PAGE-FAULTS

with_api() {
    program "$1" -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lranktrace-api "${@:2}"
}

# traced LIST STEP...: traces tests/programs/counted.c into a fresh ranktrace-out.
traced() {
    local counted
    counted=$(with_api counted.c)
    rm -rf ranktrace-out
    RANKTRACE_COUNTERS=$1 LD_PRELOAD=$PRELOAD "$counted" "${@:2}"
}

needs_papi() {
    [[ $PAPI_LIBS ]] || skip "built without PAPI"
}

needs_perf() {
    needs_papi
    ranktrace counters "$SOFTWARE" >/dev/null 2>&1 || skip "perf events are not permitted here"
}

has_pmu() {
    ranktrace counters ipc >/dev/null 2>&1
}

needs_other_papi() {
    needs_papi
    [[ -e ${OTHER_PAPI:-}/lib/libpapi.so ]] || skip "OTHER_PAPI does not name a second PAPI"
}

through_papi() {
    needs_perf
    make_papi_read_perf || skip "PAPI's perf_event component is off here"
}

# Makes PAPI's perf_event component turn itself off, as on a processor that it does not know.
around_papi() {
    needs_perf
    export LIBPFM_FORCE_PMU=perf
    ! papi_reads_perf
}

with_stand_in() {
    needs_papi
    # shellcheck disable=SC2086
    RANKTRACE_PAPI_LIBRARY=$(COMPILER=$CC program papi_standin.c -shared -fPIC $PAPI_CFLAGS)
    export RANKTRACE_PAPI_LIBRARY
}

# series NAME: for each event of the trace, its location, kind, time, region and NAME's latest value.
series() {
    otf2-print ranktrace-out/traces.otf2 | awk -v name="(\"$1\" <" '
        $1 == "METRIC" {
            if (!(at = index($0, name))) next
            split(substr($0, at), field, /; |\)/)
            value[$2] = field[3]
        }
        $1 ~ /^(METRIC|ENTER|LEAVE)$/ && $2 in value { print $2, $1, $3, $5, value[$2] }'
}

# work NAME: what NAME counted in each piece of work, one on each line.
work() {
    series "$1" | awk '
        $2 == "LEAVE" && $4 == "\"MPI_Initialized\"" { start[$1] = $5 }
        $2 == "ENTER" && $4 == "\"MPI_Finalized\"" { printf "%.0f\n", $5 - start[$1] }'
}

# last NAME [LOCATION]
last() {
    series "$1" | awk -v wanted="${2:-}" 'wanted == "" || $1 == wanted { value = $5 } END { print value }'
}

total() {
    awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# within VALUE LEAST MOST, each of them an expression.
within() {
    awk "BEGIN { exit !(($1) >= ($2) && ($1) <= ($3)) }" || {
        echo "$1 is not between $2 and $3" >&2
        return 1
    }
}

# definitions PATTERN
definitions() {
    otf2-print -G ranktrace-out/traces.otf2 | grep -E -- "$1"
}
