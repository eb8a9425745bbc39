# What the probes of threads and of the program's own code add, and what sampling costs.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"

ROUNDS=${ROUNDS:-5}
MELT=/usr/share/lammps/examples/melt/in.melt

# result FILE NAME: the median of that measure.
result() {
    awk -v name="$2" '$1 == name { print $2 }' "$1" | median
}

probes() {
    heading "Nanoseconds added, beside the floor of two clock reads"
    gcc -O2 -fopenmp -D_GNU_SOURCE -finstrument-functions \
        -finstrument-functions-exclude-file-list=clock.h,timing.h \
        -finstrument-functions-exclude-function-list=_omp_fn -I"$SOURCE/src/api" \
        "$SOURCE/bench/probes.c" -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lranktrace-api -o probes
    for ((round = 0; round < ROUNDS; round++)); do
        ./probes >>plain
        rm -rf ranktrace-out
        LD_PRELOAD=$PRELOAD ./probes >>traced
    done
    local floor added
    floor=$(result plain floor)
    printf '%-34s %9s %9s %7s\n' "" untraced added floors
    printf '%-34s %9s\n' "two clock reads" "$floor"
    while read -r name title; do
        added="$(result traced "$name") - $(result plain "$name")"
        printf '%-34s %9s ' "$title" "$(result plain "$name")"
        calculate '%9.1f %7.2f\n' "$added, ($added) / $floor"
    done <<-END
		lock an uncontended lock or unlock
		region a user region
		function an instrumented function
		parallel a parallel region of two threads
		thread a thread, created and joined
	END
    local seconds megabytes events
    read -r seconds megabytes < <(measure ranktrace merge ranktrace-out)
    events=$(ranktrace check ranktrace-out | sed -n 's/.* \([0-9,]*\) events$/\1/p' | tr -d ,)
    calculate 'Translating and merging those: %.0f ns an event, in %s MB\n' \
        "1e9 * $seconds / $events, $megabytes"
}

# loop_seconds SETTING...: the time that LAMMPS reports for its steps.
loop_seconds() {
    rm -rf ranktrace-out
    $MPIRUN -n 2 env LD_PRELOAD="$PRELOAD" "$@" lmp -in "$MELT" -log none |
        awk '/^Loop time/ { print $4 }'
}

sampling() {
    heading "Sampling at 100 Hz, beside tracing alone"
    if ! command -v lmp >/dev/null || [[ ! -e $MELT || $MPI_NAME != Open* ]]; then
        echo "skipped: this needs Debian's lammps and lammps-examples, and Open MPI"
        return
    fi
    for ((round = 0; round < 3 * ROUNDS; round++)); do
        calculate '%f\n' "$(loop_seconds RANKTRACE_SAMPLE_RATE=100) / $(loop_seconds)"
    done | sort -g >ratios
    calculate 'LAMMPS slows by %.2f%% (the median of pairs of runs; the middle half lie from %.2f%% to %.2f%%)\n' \
        "100 * ($(median <ratios) - 1), 100 * ($(sed -n "$((3 * ROUNDS / 4 + 1))p" ratios) - 1), \
         100 * ($(tac ratios | sed -n "$((3 * ROUNDS / 4 + 1))p") - 1)"
    # So small a cost is lost in the noise of a shared machine. A hundred times as much is not.
    local often=(RANKTRACE_SAMPLE_COUNTER=perf::TASK-CLOCK RANKTRACE_SAMPLE_PERIOD=100000)
    ranktrace counters perf::TASK-CLOCK >/dev/null 2>&1 || return 0
    for ((round = 0; round < ROUNDS; round++)); do
        calculate '%f\n' "$(loop_seconds "${often[@]}") / $(loop_seconds)"
    done >ratios
    calculate 'At 10,000 Hz it slows by %.0f%%, which makes %.2f%% at 100 Hz\n' \
        "100 * ($(median <ratios) - 1), $(median <ratios) - 1"
}

for part in ${PARTS:-probes sampling}; do
    "$part"
done
