# What tracing costs a whole job: time to the merged trace, memory, start-up and pauses.

# shellcheck source=tracers.bash
source "$(dirname "$0")/tracers.bash"

whole_job() {
    local tracer=$1 start=$EPOCHREALTIME
    shift
    # shellcheck disable=SC2086
    $MPIRUN -n 1 /usr/bin/time -f %M -o peak ${prefix[$tracer]} "$@" &>/dev/null
    [[ $tracer != ranktrace ]] || ranktrace merge ranktrace-out 2>/dev/null
    calculate 'seconds %f\nmegabytes %f\n' "$EPOCHREALTIME - $start, $(<peak) / 1024"
    echo "bytes $(event_bytes)"
}

build calls.c
heading "From launch to merged trace, for 6 million calls"
in_turns 5 "untraced ranktrace ${peers[*]}" whole_job ./calls 1500000 1 \
    Barrier Allreduce Send/Recv Irecv/Isend/Waitall
printf '%-10s %9s %12s %9s %13s\n' "" "added s" "ours/theirs" "added MB" "bytes a call"
for tracer in ranktrace "${peers[@]}"; do
    printf '%-10s %9.3f %12.2f %9.1f %13.1f\n' "$tracer" "$(added "$tracer" seconds)" \
        "$(calculate %f "$(added ranktrace seconds) / $(added "$tracer" seconds)")" \
        "$(added "$tracer" megabytes)" "$(calculate %f "$(result "$tracer" bytes) / 6e6")"
done

heading "Start-up and exit"
in_turns 15 "untraced ranktrace" whole_job ./calls 1 1
calculate 'A job that does nothing, with its merge: %.1f ms added\n' "1000 * $(added ranktrace seconds)"
many_processes() {
    local start=$EPOCHREALTIME
    for ((i = 0; i < 200; i++)); do
        ${prefix[$1]} /bin/true
    done
    calculate 'milliseconds %f\n' "($EPOCHREALTIME - $start) * 1000 / 200"
}
in_turns 3 "untraced ranktrace" many_processes
calculate 'A process that never starts MPI: %.2f ms added\n' "$(added ranktrace milliseconds)"

heading "Pauses"
build pauses.c
pauses() {
    # shellcheck disable=SC2086
    $MPIRUN -n 1 ${prefix[$1]} ./pauses
}
in_turns 3 "untraced ranktrace" pauses
for tracer in untraced ranktrace; do
    printf '%-10s 99.99th percentile %7.1f us, longest %7.1f us\n' "$tracer" \
        "$(result "$tracer" percentile)" "$(result "$tracer" longest)"
done
