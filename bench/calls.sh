# The time that tracing adds to one MPI call.

# shellcheck source=tracers.bash
source "$(dirname "$0")/tracers.bash"

one_rank() {
    local tracer=$1
    shift
    # shellcheck disable=SC2086
    $MPIRUN --bind-to none -n 1 ${prefix[$tracer]} "$@" 2>/dev/null | grep -E '^[^ ]+ [0-9.]+$'
}

# table LABEL PEERS...: a row for each loop in the results.
table() {
    local label=$1 name peer ours
    shift
    while read -r name; do
        ours=$(added ranktrace "$name")
        printf '%-34s %9.1f %9.1f %7.2f' "$label$name" "$(result untraced "$name")" "$ours" \
            "$(calculate %f "$ours / $floor")"
        for peer; do
            calculate ' %9.1f %7.3f' "$(added "$peer" "$name"), $ours / $(added "$peer" "$name")"
        done
        echo
    done < <(awk '$1 != "floor" && !seen[$1]++ { print $1 }' results.untraced)
}

columns() {
    printf '%-34s %9s %9s %7s' ns untraced added /floor
    (($# == 0)) || printf ' %9s   ratio' "$@"
    echo
}

build calls.c
in_turns 5 "untraced ranktrace ${peers[*]}" one_rank ./calls 1500000 1 \
    floor Barrier Allreduce Send/Recv Irecv/Isend/Waitall
floor=$(result untraced floor)
heading "Time added to a call; the floor of two clock reads is $floor ns"
columns "${peers[@]}"
table "" "${peers[@]}"

heading "Every family and binding"
columns
for threads in 1 2; do
    in_turns 7 "untraced ranktrace" one_rank ./calls 300000 "$threads" all
    table "$threads thread$( ((threads == 1)) || echo s), "
done
for binding in 77:mpif.h 90:mpi 2008:mpi_f08; do
    build calls.F90 -DBINDING="${binding%:*}" -fallow-argument-mismatch
    in_turns 3 "untraced ranktrace" one_rank ./calls
    table "${binding#*:}, "
done
if [[ $MPI_NAME == Open* ]] && /usr/bin/python3 -c 'import mpi4py' 2>/dev/null; then
    in_turns 3 "untraced ranktrace" one_rank /usr/bin/python3 "$SOURCE/bench/calls.py"
    table "mpi4py, "
fi
