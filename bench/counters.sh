# What counters add to one MPI call, beside the two PAPI_read calls that other tracers pay.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"

software=perf::TASK-CLOCK,perf::PAGE-FAULTS
# shellcheck disable=SC2086
$MPICC -O2 -include "$BUILD/config.h" -I"$SOURCE/src" $PAPI_CFLAGS "$SOURCE/bench/counter_calls.c" \
    -o calls $PAPI_LIBS

thrice() {
    for _ in 1 2 3; do
        rm -rf ranktrace-out
        "$@"
    done | median
}

# added LIST [SETTING...]
added() {
    local traced
    traced=$(thrice "$MPIRUN" -n 1 env LD_PRELOAD="$PRELOAD" RANKTRACE_COUNTER_ERRORS=fatal \
        RANKTRACE_COUNTERS="$1" "${@:2}" ./calls barrier)
    calculate %.1f "$traced - $untraced"
}

papi_reads() {
    # shellcheck disable=SC2086
    thrice ./calls papi ${1//,/ }
}

row() {
    printf '%-52s %8s %12s %9s  %s\n' "$@"
}

# every_read LABEL LIST [SETTING...]
every_read() {
    local reads ours
    reads=$(papi_reads "$2")
    ours=$(added "${@:2}")
    row "$1" "$ours" "$reads" "$(calculate %.2f "$ours / ($reads + 3 * $floor)")" \
        "of 2 reads + 3 floors; target 1"
}

heading "Counters: nanoseconds added to an MPI_Barrier"
# If PAPI's libpfm does not know this processor, the other PAPI's may.
if ! ./calls papi perf::TASK-CLOCK >/dev/null && [[ -e ${OTHER_PAPI:-}/lib/libpfm.so.4 ]]; then
    ln -s "$OTHER_PAPI/lib/libpfm.so.4" .
    export LD_LIBRARY_PATH=$PWD${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
floor=$(thrice ./calls clocks)
untraced=$(thrice "$MPIRUN" -n 1 ./calls barrier)
row "" added "2 PAPI_read" ratio ""
row "floor: two clock reads" "$floor" "" "" ""
row "no counters" "$(added '')" "" "" ""
row "os::cpu_time,os::page_faults" "$(added os::cpu_time,os::page_faults)" "" "" ""
if ! ./calls papi perf::TASK-CLOCK >/dev/null; then
    echo "PAPI cannot read perf events here, so there is nothing to compare with."
    ! ranktrace counters "$software" &>/dev/null || row "$software" "$(added "$software")" "" "" ""
    exit 0
fi
reads=$(papi_reads "$software")
ours=$(added "$software")
row "$software" "$ours" "$reads" "$(calculate %.3f "$ours / $reads")" "of 2 reads; target 0.1"
every_read "the same, read at every probe" "$software" RANKTRACE_COUNTER_READS=always
if ranktrace counters ipc &>/dev/null; then
    every_read PAPI_TOT_CYC,PAPI_TOT_INS PAPI_TOT_CYC,PAPI_TOT_INS
fi
