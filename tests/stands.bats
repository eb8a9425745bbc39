load helpers
load traces

# job RANKS DESCRIPTION...: reports on a job whose ranks were all killed.
job() {
    local rank ends=()
    for ((rank = 0; rank < $1; rank++)); do
        ends+=("process $rank ranktrace::end cut%20short; process $rank ranktrace::partial killed")
    done
    trace "ranks $1" "${ends[@]}" "${@:2}"
    ranktrace report --json "$TRACE" >report.json
    run -0 ranktrace report "$TRACE"
    output=$(tr -s ' \n' ' ' <<<"$output")
}

# stuck NAME NEED...
stuck() {
    printf 'after 1; enter %s f a.c 7;' "$1"
    (($# == 1)) || printf 'waits %s;' "${@:2}"
    printf 'cut %s' "$1"
}

cycle_is() {
    holds "[.deadlock.cycle[]?.rank] == $1"
}

@test "a real deadlock is shown, while it hangs and after it is killed" {
    ranktrace run -- "$MPIRUN" -n 5 "$(program cycle.c)" >/dev/null 2>&1 3>&- &
    local job=$! tries text=
    for ((tries = 0; tries < 300; tries++)); do
        text=$(ranktrace report ranktrace-out 2>&1 | tr -s ' \n' ' ')
        [[ $text == *deadlock*"ranks 3-4: in MPI_Barrier"* ]] && break
        kill -0 "$job" || break
        sleep 0.1
    done
    cat pid.* | xargs -r kill -KILL || true
    wait "$job" || true
    contains "$text" 'This is a snapshot of a running job'
    text=$(ranktrace report ranktrace-out | tr -s ' \n' ' ')
    local receives sends
    receives=$(line_of receives cycle.c) sends=$(line_of sends cycle.c)
    contains "$text" "The job is in a deadlock: rank 0 waits in MPI_Recv at cycle.c:$receives for rank 1,"
    contains "$text" "-> rank 1: in MPI_Recv at cycle.c:$receives, waiting to receive from rank 2 with tag 7 on MPI_COMM_WORLD"
    contains "$text" "-> rank 2: in MPI_Ssend at cycle.c:$sends, waiting to send to rank 0 with tag 8 on MPI_COMM_WORLD -> rank 0"
    contains "$text" "ranks 3-4: in MPI_Barrier at cycle.c:$(line_of gathers cycle.c)"
}

@test "a rank that computes is no part of a deadlock" {
    job 2 "on 0; $(stuck MPI_Recv 'receive world 1 -1')" 'on 1; enter MPI_Wtime f a.c 3; at 4; leave MPI_Wtime'
    cycle_is '[]'
    contains "$output" 'rank 0: in MPI_Recv at a.c:7, waiting to receive from rank 1 with any tag on world'
    contains "$output" 'rank 1: in its own code, after MPI_Wtime at a.c:3'
    [[ $output != *deadlock* ]]
}

@test "a message under way is a way out" {
    local first second
    first="on 0; $(stuck MPI_Recv 'receive world 1 5')" second=$(stuck MPI_Recv 'receive world 0 5')
    job 2 "$first" "on 1; $second"
    cycle_is '[0, 1]'
    job 2 "$first" "on 1; send 0 world 5 1; $second"
    cycle_is '[]'
    job 2 "$first" "on 1; send 0 world 6 1; $second"
    cycle_is '[0, 1]'
    job 2 "$first" "on 1; $(stuck MPI_Ssend 'send world 0 5')"
    cycle_is '[]'
}

@test "sends deadlock only if nothing could take them" {
    job 2 "on 0; $(stuck MPI_Ssend 'send world 1 5')" "on 1; $(stuck MPI_Ssend 'send world 0 5')"
    cycle_is '[0, 1]'
    job 2 "on 0; post 1; $(stuck MPI_Ssend 'send world 1 5')" "on 1; $(stuck MPI_Ssend 'send world 0 5')"
    cycle_is '[]'
    job 2 "on 0; $(stuck MPI_Send 'send world 1 5')" "on 1; $(stuck MPI_Send 'send world 0 5')"
    cycle_is '[]'
}

@test "a collective waits for those that have not come, not for those that have left" {
    local barrier
    barrier="on 0; $(stuck MPI_Barrier 'collective world -1 -1')"
    job 2 "$barrier" "on 1; $(stuck MPI_Recv 'receive world 0 5')"
    cycle_is '[0, 1]'
    job 2 "$barrier" "on 1; begin; end barrier world; $(stuck MPI_Recv 'receive world 0 5')"
    cycle_is '[]'
    job 2 "$barrier" "on 1; $(stuck MPI_Barrier 'collective world -1 -1')"
    cycle_is '[]'
    job 2 "$barrier" "on 1; $(stuck MPI_Allreduce 'collective world -1 -1')"
    cycle_is '[0, 1]'
    job 2 "$barrier" "on 1; $(stuck MPI_Finalize)"
    cycle_is '[0, 1]'
}

@test "any source and any request need only one way out" {
    local second
    second="on 1; $(stuck MPI_Recv 'receive world 0 5'); on 2; enter work; cut work"
    job 3 "on 0; $(stuck MPI_Recv 'receive world -1 5')" "$second"
    cycle_is '[]'
    job 2 "on 0; $(stuck MPI_Recv 'receive world -1 5')" "${second%%; on 2*}"
    cycle_is '[0, 1]'
    job 3 "on 0; $(stuck MPI_Waitany 'receive world 1 5' 'receive world 2 5')" "$second"
    cycle_is '[]'
    job 3 "on 0; $(stuck MPI_Waitall 'receive world 2 5' 'receive world 1 5')" "$second"
    cycle_is '[0, 1]'
}

@test "another thread that uses MPI is a way out, and peers are named by their rank in the job" {
    local ranks
    ranks="comm back 1 0; on 0; $(stuck MPI_Recv 'receive back 0 5'); on 1; $(stuck MPI_Recv 'receive back 1 5')"
    job 2 "$ranks; on 1.1; enter work; cut work"
    cycle_is '[0, 1]'
    holds '.stands[0].waits_for[0] | .peer == 0 and .rank == 1'
    job 2 "$ranks; on 1.1; enter MPI_Test; after 1; leave MPI_Test"
    cycle_is '[]'
}
