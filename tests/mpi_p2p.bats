load mpi

MESSAGES='MPI_(I?SEND|I?RECV|REQUEST_CANCELLED)'

@test "every send mode is one message" {
    traced_whole 2 p2p.c modes
    equal "$(matched)" "8 144"
    equal "$(count '^MPI_SEND ') $(count '^MPI_ISEND ') $(count '^MPI_ISEND_COMPLETE ')" "4 4 4"
}

@test "a receive has the real source, tag and size, through wildcards and matched probes" {
    traced_whole 2 p2p.c wildcards
    shows 'MPI_I?RECV' <<'EOF'
0 MPI_RECV 1 "MPI_COMM_WORLD" 21 8
0 MPI_RECV 1 "MPI_COMM_WORLD" 30 12
1 MPI_RECV 0 "MPI_COMM_WORLD" 11 8
1 MPI_IRECV 0 "MPI_COMM_WORLD" 12 16
1 MPI_IRECV 0 "MPI_COMM_WORLD" 13 24
1 MPI_IRECV 0 "MPI_COMM_WORLD" 14 32
1 MPI_RECV 0 "MPI_COMM_WORLD" 20 4
1 MPI_RECV 0 "MPI_COMM_WORLD" 30 12
EOF
}

@test "each rank's own archive is valid OTF2" {
    preloaded 2 "$(program mpi/p2p.c)" modes
    archives=(ranktrace-out/run-*/*/process.otf2)
    equal "${#archives[@]} $(find . -name '*.journal' | wc -l)" "2 0"
    for archive in "${archives[@]}"; do
        otf2-print --silent -Werror "$archive"
        ranktrace check "$archive"
    done
}

@test "MPI_PROC_NULL gets no message" {
    traced_whole 2 p2p.c nobody
    shows 'MPI_[A-Z_]*' <<'EOF'
0 MPI_SEND 1 "MPI_COMM_WORLD" 5 4
1 MPI_RECV 0 "MPI_COMM_WORLD" 5 4
EOF
}

@test "derived types have their own sizes, though their handles are reused" {
    traced_whole 2 p2p.c types
    equal "$(records MPI_SEND | awk '{ print $NF }' | xargs)" "48 7 20 6 12 0"
}

@test "a message over 4 GiB keeps its size" {
    traced_whole 2 p2p.c huge
    equal "$(matched)" "1 4296015872"
}

@test "a persistent request is one message a start" {
    traced_whole 2 p2p.c persistent
    equal "$(matched)" "6 48"
}

@test "a persistent request is followed when MPI_Start changes its handle" {
    traced_whole 2 p2p.c buffered_again
    equal "$(matched)" "4 4194304"
}

@test "20,000 requests start and complete in one call each" {
    traced_whole 1 p2p.c many
    equal "$(matched)" "10000 40000"
}

@test "cancelled and freed requests end" {
    traced_whole 2 p2p.c cancel_and_free
    equal "$(matched)" "2 24"
    equal "$(count '^MPI_REQUEST_CANCELLED ')" 4
}

@test "generalized requests mix with others, and their callbacks run as often as untraced" {
    traced_whole 2 p2p.c generalized
    equal "$(matched)" "2 8"
}

@test "a call that fails has its error and no message" {
    traced_whole 2 p2p.c errors
    equal "$(count 'ranktrace::error')" 14
    equal "$(count '^MPI_COLLECTIVE')" 0
    shows "$MESSAGES" <<'EOF'
0 MPI_SEND 1 "MPI_COMM_WORLD" 1 8
1 MPI_RECV 0 "MPI_COMM_WORLD" 1 8
EOF
}

@test "a receive that is too small still takes its message" {
    traced 2 p2p.c truncated
    equal "$(records 'MPI_I?RECV' | awk '{ print $5 }' | xargs)" "1 2 3"
    equal "$(count 'ranktrace::error')" 3
}

@test "an error handler may jump out of MPI" {
    traced_whole 2 p2p.c escapes
    equal "$(matched)" "1 8"
    equal "$(count 'ranktrace::cut_short')" 0
}

@test "the calls of a callback are the program's, even within MPI_Finalize" {
    traced_whole 2 p2p.c callback
    equal "$(matched)" "1 12"
}

@test "a request outlives its communicator, whose handle is used again" {
    traced_whole 2 p2p.c outlives_comm
    shows 'MPI_I?RECV' <<'EOF'
0 MPI_IRECV 1 "first" 1 4
1 MPI_RECV 0 "second" 1 8
1 MPI_RECV 0 "third" 1 12
1 MPI_IRECV 0 "first" 1 4
EOF
}

@test "threads share MPI, and complete each other's requests" {
    traced_whole 2 p2p.c threads
    equal "$(matched)" "1806 14424"
}

@test "a thread may use a type or a message the moment that another has made it" {
    traced_whole 1 p2p.c types_between_threads
    equal "$(matched) $(count '^MPI_SEND .*Length: 8$')" "50000 400000 50000"
    rm -r ranktrace-out
    traced_whole 1 p2p.c messages_between_threads
    equal "$(matched)" "50000 200000"
}

@test "large-count forms are messages too" {
    needs_function MPI_Send_c
    traced_whole 2 p2p.c large_counts
    equal "$(matched) $(count '^ENTER .*"MPI_Send_c"')" "1 20 1"
    equal "$(records MPI_COLLECTIVE_END | cut -d' ' -f6- | xargs)" "8 12 16 12"
}

@test "a partitioned request is one message" {
    needs_function MPI_Psend_init
    traced_whole 2 p2p.c partitioned
    equal "$(matched)" "1 48"
}

@test "MPI_Isendrecv is two messages" {
    needs_function MPI_Isendrecv
    traced 2 p2p.c immediate_exchange
    equal "$(matched)" "4 32"
}

@test "random programs: the trace's tally is the program's" {
    for seed in 1 2 3 4 5 6; do
        rm -rf ranktrace-out
        # MPICH spins, so more ranks than cores would take minutes.
        is_open_mpi && ranks=$((2 + seed % 3)) || ranks=2
        tally=$(preloaded "$ranks" "$(program mpi/random.c)" "$seed" 150)
        checks_clean
        is_whole
        equal "seed $seed: $(matched)" "seed $seed: $tally"
    done
}

# The calls that the regions of a name stand for, and their seconds, in a trace of one thread.
polled() {
    otf2-print -A ranktrace-out/traces.otf2 | awk -v name="\"$1\"" '
        /^CLOCK_PROPERTIES/ { rate = $5 + 0 }
        /^(ENTER|LEAVE) / { inside = $5 == name && $1 == "ENTER" }
        inside && /^ENTER/ { calls++; entered = $3 }
        inside && match($0, /::calls"[^)]*/) { n = split(substr($0, RSTART, RLENGTH), w, " "); calls += w[n] - 1 }
        /^LEAVE/ && $5 == name { ticks += $3 - entered }
        END { print calls, ticks / rate }'
}

@test "folded polls keep their number, and the work between them is not MPI's" {
    preloaded 1 "$(program mpi/polls.c)" between_work >seconds
    read -r worked elapsed <seconds
    checks_clean
    read -r tests test_seconds < <(polled MPI_Test)
    read -r probes probe_seconds < <(polled MPI_Iprobe)
    equal "$tests $probes $(polled MPI_Wtime | cut -d' ' -f1)" "20001 20000 20000"
    (($(count '^ENTER') < 6000))
    awk "BEGIN { exit !($test_seconds > 0 && $test_seconds + $probe_seconds < $elapsed - $worked) }"
}

@test "RANKTRACE_POLLS=keep keeps every poll" {
    RANKTRACE_POLLS=keep traced_whole 1 polls.c between_work
    equal "$(count '^ENTER .*"MPI_Iprobe"') $(count 'ranktrace::calls')" "20000 0"
}

@test "short runs of polls, and reads of the clock alone, are not folded" {
    traced_whole 1 polls.c short_runs
    equal "$(count '^ENTER .*"MPI_(Iprobe|Wtime)"') $(count 'ranktrace::calls')" "2000 0"
}
