# Real programs on two ranks: the figure that each reports of itself, and its time to a merged trace.

# shellcheck source=tracers.bash
source "$(dirname "$0")/tracers.bash"

[[ $MPI_NAME == Open* ]] || exit 0
prefix[counters]="${prefix[ranktrace]} RANKTRACE_COUNTERS=perf::TASK-CLOCK,perf::PAGE-FAULTS"
tracers=(untraced ranktrace counters "${peers[@]}")

# two_ranks TRACER READER COMMAND...: READER prints the program's own figure. Less is better.
two_ranks() {
    local tracer=$1 reader=$2 start=$EPOCHREALTIME
    shift 2
    # shellcheck disable=SC2086
    timeout 60 "$MPIRUN" -n 2 ${prefix[$tracer]} "$@" &>output || return 0
    [[ ! -d ranktrace-out ]] || ranktrace merge ranktrace-out 2>/dev/null
    calculate 'seconds %f\n' "$EPOCHREALTIME - $start"
    echo "own $($reader)"
    echo "bytes $(event_bytes)"
    [[ $tracer != ranktrace ]] ||
        echo "calls $(ranktrace report --json ranktrace-out | jq '[.functions[].calls] | add')"
}

compare() {
    local title=$1 runs=$2 tracer bytes
    shift 2
    command -v "$2" >/dev/null || return 0
    heading "$title"
    in_turns "$runs" "${tracers[*]}" two_ranks "$@"
    printf '%-10s %10s %8s %9s %9s %13s\n' "" own slower seconds "trace MB" "bytes a call"
    for tracer in "${tracers[@]}"; do
        [[ -s results.$tracer ]] || { echo "$tracer: the job failed" && continue; }
        printf '%-10s %10.4f %7.1f%% %9.3f ' "$tracer" "$(result "$tracer" own)" \
            "$(calculate %f "100 * $(added "$tracer" own) / $(result untraced own)")" \
            "$(result "$tracer" seconds)"
        bytes=$(result "$tracer" bytes)
        calculate '%9.2f %13.1f\n' "$bytes / 1e6, $bytes / $(result ranktrace calls)"
    done
}

lammps_seconds() {
    awk '/^Loop time/ { print $4 }' output
}
compare "LAMMPS melt: seconds in its loop" 40 lammps_seconds \
    lmp -log none -in /usr/share/lammps/examples/melt/in.melt

hpcc_seconds() {
    awk -F= '/^MPIRandomAccess_time/ { print $2 }' hpccoutf.txt
    rm hpccoutf.txt
}
sed -E 's/^[0-9]+( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt || true
compare "hpcc: seconds in RandomAccess, which mostly polls" 3 hpcc_seconds hpcc

netpipe_microseconds() {
    awk 'NR == 1 { print 8e6 * $1 / $2 / 2 ^ 20 }' np.out
}
compare "NetPIPE: microseconds for one byte" 5 netpipe_microseconds NPopenmpi -n 20000 -u 64 -p 0

python_microseconds() {
    awk '$1 == "Send/Recv" { print $2 / 1000 }' output
}
compare "mpi4py: microseconds a send or receive" 3 python_microseconds \
    /usr/bin/python3 "$SOURCE/bench/calls.py"
