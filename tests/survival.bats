load victim

ends_by() {
    local untraced
    run $MPIRUN -n 2 "$(victim)" 1 "$1"
    untraced=$status
    run ranktrace run -- "$MPIRUN" -n 2 "$(victim)" 5000 "$1"
    ((untraced != 0))
    # MPICH's status depends on which rank's end it sees first.
    if is_open_mpi; then equal "$status" "$untraced"; else ((status != 0)); fi
    equal "$(finished 0 1) $(finished 1 1)" "15000 15000"
    holds_finished_calls 0 1
    equal "$(definitions '"ranktrace::end".*"cut short"' | wc -l)" 2
}

@test "SIGKILL loses nothing" {
    ends_by kill
    # The other rank was waiting for it, unless it had not yet left the barrier before.
    contains "$(events '^PARAMETER_STRING +1 ')" '"collective"'
}

@test "SIGTERM loses nothing" {
    ends_by term
}

@test "a segfault loses nothing" {
    ends_by segfault
}

@test "MPI_Abort loses nothing" {
    ends_by abort
    contains "$(otf2-print ranktrace-out/traces.otf2 | grep -A1 '^LEAVE.*"MPI_Abort"')" cut_short
}

@test "exit without MPI_Finalize loses nothing" {
    ends_by exit
}

@test "_exit loses nothing" {
    ends_by _exit
}

@test "exec loses nothing" {
    ends_by exec
}

@test "a hung job: a snapshot shows the deadlock, and so does the trace once it is killed" {
    preloaded 2 "$(victim)" 10 deadlock &>log &
    job=$!
    eventually has_finished 0 30
    eventually has_finished 1 30
    shows_deadlock() {
        ranktrace report ranktrace-out | grep -q deadlock
    }
    eventually shows_deadlock
    equal "$(definitions '"ranktrace::end".*"running"' | wc -l)" 2
    kill -KILL "$(finished 0 2)" "$(finished 1 2)"
    wait "$job" || true
    holds_finished_calls 0 1
    run -0 ranktrace report ranktrace-out
    contains "$output" deadlock
    contains "$output" "tag 4242"
    contains "$output" "tag 77"
    contains "$output" "victim.c:$(grep -n 4242 "$SOURCE/tests/programs/victim.c" | cut -d: -f1)"
}

@test "snapshots of a busy job are valid and do not disturb it" {
    preloaded 1 "$(victim)" 100000 none 2 &
    job=$!
    eventually has_finished 0 1
    for _ in 1 2 3; do
        ranktrace check ranktrace-out
    done
    wait "$job"
    run -0 ranktrace check ranktrace-out
    equal "$(matched)" "200000 800000"
    is_whole
}

@test "kills at random moments of a threaded job lose no finished call" {
    RANDOM=${SEED:-1}
    for ((try = 0; try < TRIES; try++)); do
        rm -rf ranktrace-out finished.*
        preloaded 2 "$(victim)" 1000000000 none 2 &>log &
        job=$! calls=$((RANDOM / 2)) rank=$((RANDOM % 2))
        eventually has_finished $((1 - rank)) 0
        eventually has_finished "$rank" "$calls"
        kill -KILL "$(finished "$rank" 2)"
        sleep "0.00$((RANDOM % 10))"
        kill -KILL "$(finished $((1 - rank)) 2)" || true
        wait "$job" || true
        holds_finished_calls 0 1
    done
}

@test "kills at random moments of translation lose nothing" {
    preloaded 1 "$(victim)" 60000 kill 2 &>log || true
    mv ranktrace-out killed
    RANDOM=${SEED:-2} interrupted=0
    for ((try = 0; try < 3 * TRIES; try++)); do
        rm -rf ranktrace-out
        cp -r killed ranktrace-out
        journal=$(echo ranktrace-out/run-*/*.journal)
        timeout -s KILL "$(printf '0.%04d' $((1 + RANDOM % 300)))" \
            ranktrace translate "$journal" "${journal%/*}" || interrupted=$((interrupted + 1))
        equal "$(matched)" "120000 480000"
    done
    ((interrupted > 0))
}

@test "a rank whose translator is killed exits as it would have" {
    cp -r "$BUILD/lib" .
    mkdir bin
    printf '#!/bin/sh\nkill -KILL $$\n' >bin/ranktrace
    chmod +x bin/ranktrace
    PRELOAD=$PWD/lib/libranktrace.so run -0 preloaded 2 "$(victim)" 100 none
    equal "$output" ""
    holds_finished_calls 0 1
    is_whole
}
