load victim

stopped_once() {
    equal "$(grep -c '^ranktrace: recording has stopped' <<<"$output")" 1
    contains "$output" "$1"
    checks_clean
    contains "$(events 'ranktrace::gap')" "$1"
    (($(traced_calls 0) > 0))
}

@test "RANKTRACE_MAX_SIZE keeps the start" {
    RANKTRACE_MAX_SIZE=1M run -0 preloaded 2 "$(victim)" 30000 none
    stopped_once RANKTRACE_MAX_SIZE
    equal "$(count '^ENTER.*"MPI_Init_thread"') $(count '"MPI_Finalize"')" "2 0"
}

@test "RANKTRACE_KEEP=end keeps the end, within the size, with its messages" {
    export RANKTRACE_MAX_SIZE=1M RANKTRACE_KEEP=end
    run ! preloaded 2 "$(victim)" 30000 kill
    equal "$(find ranktrace-out -name '*.journal' -size -1025k | wc -l)" 2
    checks_clean
    equal "$(count '^ENTER.*"MPI_Init_thread"') $(count '^LEAVE +0 .*"MPI_Barrier"')" "0 1"
    contains "$(events 'ranktrace::gap')" overwritten
    (($(count '^MPI_SEND +0 .*"MPI_COMM_WORLD".*Length: 4$') > 3000))
    equal "$(count 'name lost') $(events '^MPI_SEND +0 ' | tail -1 | grep -c 'Tag: 3996')" "0 1"
}

@test "a limit on file sizes stops recording, not the program" {
    # MPI's own start-up needs a few megabytes.
    run -0 preloaded 1 bash -c "ulimit -f 8200; exec $(victim) 200000 none"
    stopped_once "File too large"
}

# on_small_disk KILOBYTES COMMAND...: runs it with ranktrace-out on a disk of that size, then keeps
# a copy of what is there.
on_small_disk() {
    rm -rf ranktrace-out
    mkdir -p disk
    # shellcheck disable=SC2016
    RANKTRACE_DIR=disk/out unshare --mount bash -c \
        'mount -t tmpfs -o size="$0"k none disk && "$@" && cp -r disk/out ranktrace-out' "$@"
}

@test "a disk that fills at a random point stops recording, and keeps what was recorded" {
    unshare --mount true || skip "this user cannot mount a small disk"
    RANDOM=${SEED:-3}
    for ((try = 0; try < TRIES; try++)); do
        run -0 on_small_disk $((400 + RANDOM % 500)) \
            "$MPIRUN" -n 2 env LD_PRELOAD="$PRELOAD" "$(victim)" 3000 none 2
        equal "$(finished 0 1)" 18000
        stopped_once "No space left on device"
    done
}

@test "a disk that fills during translation keeps the journal" {
    unshare --mount true || skip "this user cannot mount a small disk"
    run ! preloaded 1 "$(victim)" 50000 kill
    journal=$(find ranktrace-out -name '*.journal' -printf %k)
    ranktrace merge ranktrace-out
    archive=$(find ranktrace-out/traces/ -name '*.evt' -printf %k)
    for kilobytes in $((journal + archive / 4)) $((journal + archive * 3 / 4)); do
        run -0 on_small_disk $kilobytes "$MPIRUN" -n 1 env LD_PRELOAD="$PRELOAD" "$(victim)" 50000 none
        contains "$output" "cannot translate the journals (No space left on device"
        holds_finished_calls 0
        is_whole
    done
}

@test "an unwritable folder is one message, and the job runs" {
    touch file
    RANKTRACE_DIR=file/out run -0 preloaded 2 "$(victim)" 10 none
    equal "${#lines[@]} $(finished 1 1)" "1 30"
    contains "$output" "ranktrace: cannot write to $PWD/file/out"
}

@test "RANKTRACE_JOURNAL_DIR holds the journals until the ranks exit" {
    export RANKTRACE_JOURNAL_DIR=local
    preloaded 2 "$(victim)" 100 none
    equal "$(find . -name '*.journal' | wc -l)" 0
    holds_finished_calls 0 1
    rm -r ranktrace-out
    run ! preloaded 2 "$(victim)" 100 kill
    equal "$(find local -name '*.journal' | wc -l)" 2
    ranktrace merge ranktrace-out local
    holds_finished_calls 0 1
}

@test "RANKTRACE_RANKS chooses the ranks" {
    RANKTRACE_RANKS=' 1, ' preloaded 2 "$(victim)" 100 none
    holds_finished_calls 1
    equal "$(traced_calls 0)" 0
}

@test "a rank needs no more memory for a longer run" {
    peak() {
        $MPIRUN -n 1 /usr/bin/time -f %M -o peak env "$1" "$(victim)" "$2" none
        cat peak
    }
    needs /usr/bin/time
    [[ $(ldd "$BUILD/bin/ranktrace") != *asan* ]] || skip "a sanitizer needs more"
    untraced=$(peak UNTRACED=1 1000)
    (($(peak LD_PRELOAD="$PRELOAD" 1000000) < untraced + 16 * 1024))
    # The translator is a process of its own.
    $MPIRUN -n 1 env LD_PRELOAD="$PRELOAD" RANKTRACE_DIR=killed "$(victim)" 1000000 kill || true
    /usr/bin/time -f %M -o peak ranktrace translate killed/run-*/*.journal killed/run-*
    (($(<peak) < 14 * 1024))
}
