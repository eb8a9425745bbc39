# What counters add to one MPI call, beside the two PAPI_read calls that other tracers pay.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"
# shellcheck source=../tests/papi.bash
source "$SOURCE/tests/papi.bash"

software=perf::TASK-CLOCK,perf::PAGE-FAULTS
# shellcheck disable=SC2086
$MPICC -O2 -include "$BUILD/config.h" -I"$SOURCE/src" $PAPI_CFLAGS "$SOURCE/bench/counter_calls.c" \
    -o calls $PAPI_LIBS

row() {
    printf '%-38s %8s %12s %7s  %s\n' "$@"
}

# compare LABEL LIST TARGET [SETTING]: TARGET is skipped, read or none.
compare() {
    local traced floor reads beyond added ratio='' target=''
    for _ in 1 2 3; do
        rm -rf ranktrace-out
        # shellcheck disable=SC2086
        $MPIRUN -n 1 env LD_PRELOAD="$PRELOAD" RANKTRACE_COUNTER_ERRORS=fatal \
            RANKTRACE_COUNTERS="$2" "${@:4}" ./calls ${2//,/ }
    done | sort -g -k4 | sed -n 2p >middle
    read -r traced floor reads beyond <middle
    added=$(calculate %.1f "$traced - $untraced")
    if [[ $reads == 0.0 ]]; then
        reads=''
    elif [[ $3 == skipped ]]; then
        ratio=$(calculate %.3f "$added / $reads") target="of the reads; at most 0.1"
    elif [[ $3 == read ]]; then
        ratio=$(calculate %.2f "($beyond - $untraced) / $floor") target="floors beyond them; at most 3"
    fi
    row "$1" "$added" "$reads" "$ratio" "$target"
}

heading "Counters: nanoseconds added to an MPI_Barrier"
make_papi_read_perf || echo "PAPI cannot read perf events here, so there is nothing to compare with."
$MPIRUN -n 1 ./calls >middle
read -r untraced clocks _ <middle
row "" added "2 PAPI_read" ratio ""
row "floor: two clock reads" "$clocks" "" "" ""
compare "no counters" "" none
compare os::cpu_time,os::page_faults os::cpu_time,os::page_faults none
if ranktrace counters "$software" &>/dev/null; then
    compare "$software" "$software" skipped
    compare "the same, read at every probe" "$software" read RANKTRACE_COUNTER_READS=always
fi
if command -v papi_component_avail >/dev/null && define_derived_event; then
    compare "an event that PAPI derives" ALL_FAULTS read
fi
if ranktrace counters ipc &>/dev/null; then
    compare PAPI_TOT_CYC,PAPI_TOT_INS PAPI_TOT_CYC,PAPI_TOT_INS read
fi
