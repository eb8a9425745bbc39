load helpers
load traces

# passes PART DESCRIPTION...: the trace is clean, and the summary holds PART.
passes() {
    trace "${@:2}"
    run -0 ranktrace check "$TRACE"
    contains "$output" "$1"
}

# fails PART DESCRIPTION...
fails() {
    trace "${@:2}"
    run -1 ranktrace check "$TRACE"
    contains "$output" "$1"
}

PARTIAL='ranktrace::partial killed; process 1 ranktrace::end cut%20short'

@test "a clean trace gets its totals" {
    passes "$TRACE: no faults
2 processes, 2 locations, 12 events
2 matched messages of 1,008 bytes, 2 requests, 1 collective" 'ranks 2' \
        'on 0; at 1; enter MPI_Send; send 1 world 5 1000; leave MPI_Send' \
        'isend 1 world 5 8 1; sent 1; begin; end barrier world' \
        'on 1; at 2; recv 0 world 5 1000; post 1; irecv 0 world 5 8 1; begin; end barrier world'
}

@test "bad nesting fails" {
    fails 'nesting: rank 0 at 0.000002000 s: leaves a while it is in b' \
        'ranks 1; on 0; enter a; enter b; at 2; leave a; leave b'
    fails 'leaves a while it is in no region' 'ranks 1; on 0; leave a'
    fails 'a is never left' 'ranks 1; on 0; enter a'
}

@test "bad time order fails" {
    fails 'time runs backwards' 'ranks 1; on 0; offsets 0 100 10 0; enter a; at 10; leave a; at 200'
    fails "after the trace's end" 'ranks 1; clock 0 5; on 0; enter a; at 6; leave a'
    fails "before the trace's start" 'ranks 1; clock 2 5; on 0; enter a; at 6; leave a'
}

@test "bad references and counts fail" {
    fails 'region 9999 is not defined' 'ranks 1; on 0; enter ?a'
    fails 'communicator 9999 is not defined' 'ranks 1; on 0; send 0 ?c 0 0'
    fails 'is not defined' 'ranks 1; on 0; metric ?m 0'
    fails 'a definition uses region 9999' 'ranks 1; on 0; sample ?f a.c 1'
    fails 'world has no rank 2' 'ranks 2; on 0; send 2 world 0 0'
    fails 'self has no rank 1' 'ranks 2; on 0; send 1 self 0 0'
    fails 'has no rank 2 to be the root' 'ranks 2; on 0; begin; end bcast world 2'
    fails 'a group has member 7' 'ranks 2; comm c 0 7'
    fails 'communicator 2 is defined twice' 'ranks 2; comm c 0; comm c 1'
    fails 'rank 0 has 2 events, but its definition says 3' 'ranks 1; on 0; enter a; leave a; miscount'
}

@test "a message needs both halves, of one size, in order" {
    fails 'of 8 bytes to rank 1 with tag 3 on world is never received' 'ranks 2; on 0; send 1 world 3 8'
    fails 'from rank 1 with tag 3 on world was never sent' 'ranks 2; on 0; recv 1 world 3 8'
    fails 'has 2 faults' 'ranks 2; on 0; send 1 world 3 8; on 1; recv 0 world 4 8'
    fails 'has 2 faults' 'ranks 2; comm c 0 1; on 0; send 1 world 3 8; on 1; recv 0 c 3 8'
    fails 'was sent with another size' 'ranks 2; on 0; send 1 world 3 8; on 1; recv 0 world 3 9'
    fails 'was sent with another size' 'ranks 2; on 0; send 1 world 3 8; send 1 world 3 9' \
        'on 1; recv 0 world 3 9; recv 0 world 3 8'
    local early='ranks 2; on 0; at 5; send 1 world 3 8; enter a; at 9; leave a; on 1; at 3; recv 0 world 3 8'
    fails 'is received before it is sent' "$early"
    fails 'is received before it is sent' "$early; property RANKTRACE::CLOCK_UNCERTAINTY_NS 500"
    passes '1 matched' "$early; property RANKTRACE::CLOCK_UNCERTAINTY_NS 2000"
}

@test "receives match in the order of posting" {
    local sends='ranks 2; on 0; send 1 world 0 1; send 1 world 0 2; send 1 world 0 3; on 1; at 5'
    passes '3 matched messages of 6 bytes' "$sends" \
        'post 1; post 2; recv 0 world 0 3; irecv 0 world 0 2 2; irecv 0 world 0 1 1'
    fails 'another size' "$sends" \
        'post 1; post 2; recv 0 world 0 1; irecv 0 world 0 2 2; irecv 0 world 0 3 1'
    passes '3 matched' "$sends" \
        'post 9; recv 0 world 0 1; recv 0 world 0 2; recv 0 world 0 3; cancel 9'
}

@test "random exchanges that follow MPI's rules are clean, and are not with one size changed" {
    local seed
    for seed in {1..8}; do
        awk -v seed="$seed" -f "$SOURCE/tests/programs/random_messages.awk" >description
        passes "$(grep -c irecv description) matched messages" "$(<description)"
        fails 'another size' "$(sed -E '0,/irecv/s/(irecv . world .) /\1 99/' description)"
    done
}

@test "threads may race, and complete each other's requests" {
    local racing='ranks 2; on 0; at 1; enter MPI_Send; send 1 world 0 1; at 9; leave MPI_Send
        on 0.1; at 2; enter MPI_Send; send 1 world 0 2; leave MPI_Send; on 1; at 3; recv 0 world 0 2'
    passes '2 matched' "$racing; at 8; recv 0 world 0 1"
    fails 'another size' "$racing; at 8; recv 0 world 0 2"
    passes '2 requests' 'ranks 2; on 0; at 1; isend 1 world 0 1 7; on 0.1; at 2; sent 7' \
        'on 1; at 4; irecv 0 world 0 1 7; on 1.1; at 3; post 7'
}

@test "a cancelled send is not received" {
    passes '1 matched message of 2 bytes' 'ranks 2' \
        'on 0; isend 1 world 0 1 1; isend 1 world 0 2 2; at 9; cancel 1; sent 2' \
        'on 1; at 5; recv 0 world 0 2'
    fails 'is received although it is cancelled' \
        'ranks 2; on 0; isend 1 world 0 1 1; at 9; recv 1 world 0 1; cancel 1' \
        'on 1; at 5; recv 0 world 0 1; send 0 world 0 1'
}

@test "ranks are relative to the communicator" {
    passes '4 matched messages of 10 bytes, 0 requests, 3 collectives' \
        'ranks 3; comm back 2 1 0; comm inter 0 1 / 2' \
        'on 0; send 0 back 0 1; send 0 self 0 2; recv 0 self 0 2; begin; end bcast inter -3' \
        'on 1; send 0 inter 0 3; begin; end bcast inter -2; begin; end barrier self' \
        'on 2; recv 2 back 0 1; recv 1 inter 0 3; send 0 self 0 4; recv 0 self 0 4' \
        'begin; end bcast inter 1; begin; end barrier self'
}

@test "a request starts and ends once" {
    fails 'request 1, a receive, is never completed' 'ranks 1; on 0; post 1'
    fails 'request 1, a collective, is never completed' 'ranks 1; on 0; ibegin 1'
    fails 'request 1 ends but is not open' 'ranks 1; on 0; post 1; cancel 1; cancel 1'
    fails 'request 1 is started again' 'ranks 1; on 0; post 1; post 1; cancel 1'
    fails 'started as a receive and ends as a send' 'ranks 1; on 0; post 1; sent 1'
}

@test "members agree on collectives" {
    local first='ranks 2; on 0; begin; end bcast world 0 8 4; on 1'
    passes '1 collective' "$first; begin; end bcast world 0 0 4"
    fails 'rank 1 never joins this broadcast on world' "$first"
    fails "this barrier on world meets rank 0's broadcast" "$first; begin; end barrier world"
    fails 'with another root' "$first; begin; end bcast world 1 0 4"
    fails 'bytes sent and received in this broadcast on world differ by 1' \
        "$first; begin; end bcast world 0 0 3"
    fails 'ends without having begun' "$first; end bcast world 0 0 4"
    fails 'a collective never ends' 'ranks 1; on 0; begin'
    fails 'without being a member' 'ranks 2; comm c 1; on 0; begin; end barrier c'
    first='ranks 2; on 0; ibegin 1; ibegin 2; iend 2 bcast world; iend 1 barrier world; on 1'
    passes '2 collectives' "$first; ibegin 1; ibegin 2; iend 1 barrier world; iend 2 bcast world"
    fails 'meets' "$first; ibegin 1; ibegin 2; iend 2 barrier world; iend 1 bcast world"
}

@test "a running total never falls, but a gauge may" {
    fails 'cycles falls from 5 to 4' \
        'ranks 1; counter cycles total - 0; on 0; metric cycles 5; metric cycles 4'
    passes 'no faults' 'ranks 1; counter heat gauge - 0; on 0; metric heat 5; metric heat 4'
}

@test "a thread is created, begins, ends and is joined, in that order" {
    local main='ranks 1; on 0; at 2; create 1; at 8; join 1; on 0.1'
    passes '1 created thread' "$main; at 2; start 1; at 8; stop 1; start -1; stop -1"
    fails 'begins before it is created' "$main; at 1; start 1; stop 1"
    fails 'is joined before it ends' "$main; at 3; start 1; at 9; stop 1"
    fails 'never ends' 'ranks 1; on 0; create 1; on 0.1; start 1'
    fails 'never begins' 'ranks 1; on 0; create 1'
    fails 'is created twice' 'ranks 1; on 0; create 1; create 1; on 0.1; start 1; stop 1'
    fails 'ends where it did not begin' 'ranks 1; on 0; create 1; on 0.1; start 1; stop 2'
    fails 'never leaves its team' 'ranks 1; team t 0; on 0; teambegin t'
    fails 'leaves a team that it is not in' 'ranks 1; team t 0; on 0; teamend t'
}

@test "a lock has one holder at a time, or any number of readers" {
    local first='ranks 1; on 0; at 1; lock 7 1; lock 7 1; unlock 7 1; at 5; unlock 7 1; on 0.1'
    passes '3 lock acquisitions' "$first; at 5; lock 7 2; unlock 7 2"
    fails 'lock 7 is taken while another thread holds it' "$first; at 4; lock 7 2; unlock 7 2"
    fails 'is taken out of order' "$first; at 6; lock 7 1; unlock 7 1"
    fails 'is released out of order' "$first; at 6; lock 7 2; unlock 7 3"
    fails 'is released but not held' "$first; at 6; unlock 7 1"
    local read='enter pthread_rwlock_rdlock; lock 7 1; leave pthread_rwlock_rdlock; at 5; unlock 7 1'
    passes '2 lock acquisitions' "ranks 1; on 0; $read; on 0.1; $read"
    fails 'while other threads share it' "ranks 1; on 0; $read; on 0.1; at 1; lock 7 2"
}

@test "only what involves a partial process is excused" {
    passes '1 partial process, 4 unmatched records excused' "ranks 2; process 1 $PARTIAL" \
        'on 0; send 1 world 0 1; recv 1 world 0 1; begin; end barrier world; on 1; post 1'
    passes 'excused' 'ranks 2; process 1 ranktrace::end missing; on 0; send 1 world 0 1'
    fails 'to rank 2' "ranks 3; process 1 $PARTIAL; on 0; send 2 world 0 1"
    fails 'never completed' "ranks 2; process 1 $PARTIAL; on 0; post 1"
    fails 'rank 2 never joins' "ranks 3; process 1 $PARTIAL; on 0; begin; end barrier world"
    fails 'another size' "ranks 2; process 1 $PARTIAL; on 0; send 1 world 0 1; on 1; recv 0 world 0 2"
    fails 'never left' "ranks 2; process 1 $PARTIAL; on 1; enter a"
}

@test "matching recovers after a pause" {
    passes '2 matched messages of 8 bytes, 0 requests, 1 collective' "ranks 2; process 1 $PARTIAL" \
        'on 0; at 2; send 1 world 0 4; recv 1 world 0 4; begin; end barrier world' \
        'at 6; send 1 world 0 4; at 8; recv 1 world 0 4; begin; end barrier world' \
        'on 1; at 1; pause; at 5; resume; at 7; recv 0 world 0 4; send 0 world 0 4' \
        'begin; at 8; end barrier world'
}

@test "a foreign archive may say that it is incomplete, and ours may not" {
    local lone='ranks 2; property OTF2::MPI_COMMUNICATION_COMPLETE false; on 0; send 1 world 0 1'
    passes '1 unmatched record excused' "$lone; foreign"
    fails 'never received' "$lone"
    fails 'never received' 'ranks 2; foreign; on 0; send 1 world 0 1'
}

@test "a pause does not make an incomplete foreign archive count as whole" {
    passes '2 unmatched records excused' \
        'ranks 2; property OTF2::MPI_COMMUNICATION_COMPLETE false; foreign' \
        'on 0; at 1; pause; at 2; resume; at 3; send 1 world 0 4' \
        'on 1; at 1; pause; at 2; resume; at 4; recv 0 world 0 8'
}

@test "one process's archive is held only to what one process can show" {
    local alone='ranks 1; property RANKTRACE::ONE_PROCESS true; on 0; send 5 world 0 1'
    passes 'were not matched' "$alone; begin; end bcast world 3 0 4"
    fails 'never completed' "$alone; post 1"
}

@test "a newer format is refused by name" {
    fails 'has format version 2' 'ranks 1; property RANKTRACE::FORMAT 2'
}

@test "10,000 locations need few descriptors and little memory" {
    awk 'BEGIN {
        print "ranks 10000"
        for (rank = 0; rank < 10000; rank++) {
            print "on", rank
            for (i = 0; i < 40; i++)
                print "after 1; send", (rank + 1) % 10000, "world 0 1; after 1; recv",
                    (rank + 9999) % 10000, "world 0 1"
        }
    }' | trace
    ulimit -n 64
    run -0 /usr/bin/time -f %M -o peak ranktrace check "$TRACE"
    contains "$output" '400,000 matched messages'
    ldd "$BUILD/bin/ranktrace" | grep -q asan || (($(<peak) < 200000))
}
