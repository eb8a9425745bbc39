load helpers
load traces

# report [DESCRIPTION...]: leaves the report on the trace in report.json, and its text in $output.
report() {
    (($# == 0)) || trace "$@"
    ranktrace report --json "$TRACE" >report.json
    run -0 ranktrace report "$TRACE"
    output=$(tr -s ' \n' ' ' <<<"$output")
}

# call NAME LINE FROM TO [RECORDS_AT_START [RECORDS_AT_END]]
call() {
    echo "at $3; enter $1 f a.c $2; ${5:-}; at $4; ${6:-}; leave $1"
}

# planted KIND WAIT_KIND CAUSE [WAITER]
planted() {
    local waited cause=$1
    [[ $2 != late_sender ]] || cause=sender
    waited=$(ranktrace run -- "$MPIRUN" -n 3 "$(program delays.c)" "$1")
    TRACE=ranktrace-out report
    holds "[.waits[] | select(.kind == \"$2\" and .site.line == $(line_of "$1 waits" delays.c))][0] |
        (.seconds | near($waited; 0.05)) and (.site.file | endswith(\"/delays.c\")) and
        .cause_site.line == $(line_of "$cause causes" delays.c) and
        .waiters[0].label == \"${4:-rank 1}\" and .causes[0].label == \"$3\""
    contains "$output" "at delays.c:$(line_of "$1 waits" delays.c), because $3"
}

@test "a planted late sender is found at its line and rank" {
    planted sender late_sender 'rank 2'
    holds '.late_sender_seconds >= .waits[0].seconds and .critical_path.threads[0].rank == 2'
    planted waitall late_sender 'rank 2'
    planted probe late_sender 'rank 2'
}

@test "a planted late receiver is found at its line and rank" {
    planted receiver late_receiver 'rank 2'
}

@test "a planted wait at a collective is found at its line and rank" {
    planted collective collective_wait 'rank 2'
}

@test "planted lock contention is found at its line and thread" {
    planted lock lock_wait 'rank 1, thread 1' 'rank 1, thread 0'
}

@test "a hybrid job's samples, regions and locks have their lines, on one screen" {
    local heat
    heat=$(program heat.c -fopenmp -L"$BUILD/lib" -lranktrace-api -Wl,-rpath,"$BUILD/lib")
    run -0 env OMP_WAIT_POLICY=passive ranktrace run --sample-rate 250 -- "$MPIRUN" -n 2 "$heat" 20
    contains "$output" 'ranktrace: heat: 2 ranks, 4 threads'
    equal "${lines[-1]}" 'ranktrace: next: ranktrace report ranktrace-out'
    TRACE=ranktrace-out report
    holds "any(.samples.lines[:3][]; .function == \"relax\" and .line == $(line_of hot heat.c))"
    holds "any(.call_sites[]; .function == \"exchange\" and .calls == 40 and
        .line == $(line_of 'user region' heat.c))"
    holds "any(.call_sites[]; .function == \"omp critical\" and .line == $(line_of contended heat.c))"
    holds '.team_barrier_wait_seconds > 0 and .efficiency.hybrid_efficiency < 1 and
        .overhead.probe_seconds > 0'
    (($(ranktrace report ranktrace-out | wc -l) <= 50))
}

@test "totals agree with a sum over otf2-print" {
    ranktrace run -- "$MPIRUN" -n 3 "$(program delays.c)" waitall
    TRACE=ranktrace-out report
    local rate
    rate=$(otf2-print -G ranktrace-out/traces.otf2 | sed -n 's/.*Ticks per Seconds: \([0-9]*\).*/\1/p')
    otf2-print ranktrace-out/traces.otf2 | awk -v rate="$rate" '
        # The last digits alone, because awk has only doubles.
        { time = substr($3, length($3) > 14 ? length($3) - 13 : 1) }
        $1 == "ENTER" { calls[$5]++; entered[$2, $5] = time }
        $1 == "LEAVE" { ticks[$5] += time - entered[$2, $5] }
        $1 ~ /^MPI_I?SEND$/ { messages++; bytes += $NF }
        END {
            printf ".messages.count == %d and .messages.bytes == %d", messages, bytes
            printf " and (.functions | length) == %d", length(calls)
            for (name in calls)
                printf " and any(.functions[]; .function == %s and .calls == %d and" \
                    " (.seconds | near(%.15g)))", name, calls[name], ticks[name] / rate
        }' >sums
    contains "$(<sums)" '"MPI_Waitall" and .calls == 4'
    holds "$(<sums)"
}

@test "a call that completes several operations waits once" {
    report 'ranks 3; on 0; post 1; post 2; isend 2 world 0 9 3' \
        "$(call MPI_Waitall 1 10 90 '' 'irecv 1 world 0 1 1; irecv 2 world 0 1 2; sent 3')" \
        "on 1; $(call MPI_Send 2 50 51 'send 0 world 0 1')" \
        "on 2; $(call MPI_Send 3 30 31 'send 0 world 0 1'); $(call MPI_Recv 4 80 85 '' 'recv 0 world 0 9')"
    holds '(.late_sender_seconds | near(40e-6)) and (.late_receiver_seconds | near(30e-6))'
    holds '[.ranks[].caused_seconds * 1e6 | round] == [0, 40, 30]'
    holds '[.waits[] | .site.line, .cause_site.line] == [1, 2, 1, 4]'
}

@test "a send that returned before its receive did not wait" {
    report "ranks 2; on 0; $(call MPI_Send 1 10 20 'send 1 world 0 1')" \
        "on 1; $(call MPI_Recv 2 50 51 '' 'recv 0 world 0 1')"
    holds '.waits == [] and .late_receiver_seconds == 0'
}

@test "a broadcast waits for its root, and a reduction's root for the last" {
    report 'ranks 3' \
        "on 0; $(call MPI_Bcast 1 30 31 begin 'end bcast world'); $(call MPI_Reduce 2 100 161 begin 'end reduce world')" \
        "on 1; $(call MPI_Bcast 1 10 32 begin 'end bcast world'); $(call MPI_Reduce 2 110 111 begin 'end reduce world')" \
        "on 2; $(call MPI_Bcast 1 90 91 begin 'end bcast world'); $(call MPI_Reduce 2 160 161 begin 'end reduce world')"
    holds '[.waits[] | .site.line, (.seconds * 1e6 | round), .waiters[].rank, .causes[].rank] ==
        [2, 60, 0, 2,  1, 20, 1, 0]'
}

@test "threads wait for locks, conditions, barriers and joins" {
    report 'ranks 1; team t 0 0.1; on 0; create 1; teambegin t' \
        "$(call pthread_mutex_lock 1 10 11 '' 'lock 1 1'); at 40; unlock 1 1" \
        "$(call pthread_mutex_lock 5 60 61 '' 'lock 1 3'); at 70; unlock 1 3" \
        "$(call omp_barrier 3 80 101); teamend t; $(call pthread_join 4 110 151 '' 'join 1')" \
        "on 0.1; start 1; teambegin t; $(call pthread_mutex_lock 2 15 41 '' 'lock 1 2')" \
        "$(call pthread_cond_wait 6 42 71 'unlock 1 2' 'lock 1 4'); unlock 1 4" \
        "$(call omp_barrier 3 100 101); teamend t; at 150; stop 1"
    holds '[.lock_wait_seconds, .condition_wait_seconds, .team_barrier_wait_seconds,
        .join_wait_seconds | . * 1e6 | round] == [25, 28, 20, 40] and .faults == {}'
    contains "$output" 'Lock contention: rank 0, thread 1 waited 25.0 us'
    contains "$output" 'at a.c:2, because rank 0, thread 0 held the lock from pthread_mutex_lock at a.c:1.'
}

@test "efficiency and the critical path leave out the start and end of MPI" {
    report 'ranks 2' \
        "on 0; $(call MPI_Init 1 5 100); $(call MPI_Recv 2 120 170 '' 'recv 1 world 0 1'); $(call MPI_Finalize 4 200 900)" \
        "on 1; $(call MPI_Init 1 50 100); $(call MPI_Send 3 160 165 'send 0 world 0 1'); $(call MPI_Finalize 4 185 990)"
    # Rank 0 computes for 50 us and rank 1 for 80 us, of 100 us.
    holds '.efficiency | (.load_balance | near(65 / 80)) and (.communication_efficiency | near(0.8))
        and (.parallel_efficiency | near(0.65)) and .busiest.rank == 1'
    holds '.critical_path | (.seconds | near(100e-6)) and (.mpi_seconds | near(10e-6)) and
        [.threads[] | .rank, (.seconds * 1e6 | round)] == [1, 60, 0, 40] and
        [.stretches[] | .from.line, .to.line] == [1, 3, 2, 4]'
    contains "$output" 'parallel 65% = load balance 81% x communication 80%'
    contains "$output" 'Uneven work: rank 1 computes for 80.0 us'
}

@test "own time leaves out inner regions, recursion counts once, and polls count each" {
    report 'ranks 1; on 0; enter a; at 10; enter b; at 20; enter a; at 50; leave a; leave b' \
        'polls MPI_Test 1000; at 60; leave MPI_Test; at 100; leave a'
    holds '[.functions[] | .function, .calls, (.seconds, .own_seconds | . * 1e6 | round)] ==
        ["a", 2, 100, 80,  "b", 1, 40, 10,  "MPI_Test", 1000, 10, 10]'
}

@test "a function whose name starts like a semaphore's is computation" {
    report 'ranks 1; on 0; enter sem_solve; at 70; leave sem_solve; enter sem_wait; at 100; leave sem_wait'
    holds '[.functions[] | .function, .kind] == ["sem_solve", "user", "sem_wait", "threading"]'
    holds '.threads[0] | (.compute_seconds | near(70e-6)) and (.threading_seconds | near(30e-6))'
}

@test "the program's own functions are its own, whatever their names" {
    report 'ranks 1; on 0; enter MPI_own; at 70; leave MPI_own; enter pthread_own; at 100; leave pthread_own'
    holds '[.functions[].kind] == ["user", "user"] and (.threads[0].compute_seconds | near(100e-6))'
}

@test "threads that wait in MPI are not counted as ranks" {
    local receive='enter MPI_Recv; at 110; recv 1 world %d 8; leave MPI_Recv'
    # shellcheck disable=SC2059
    report "ranks 2; on 0; $(printf "$receive" 1); on 0.1; $(printf "$receive" 2); on 1; at 100" \
        'enter MPI_Send; send 0 world 1 8; send 0 world 2 8; leave MPI_Send'
    holds '.findings[0].text | startswith("Late sender: 2 threads waited")'
}

@test "counters are split between calls and computation, with derived figures" {
    local at='metric PAPI_TOT_CYC %d; metric PAPI_TOT_INS %d; metric PAPI_DP_OPS %d'
    # shellcheck disable=SC2059
    report 'ranks 1; counter PAPI_TOT_CYC total - 0; counter PAPI_TOT_INS total - 0' \
        "counter PAPI_DP_OPS total - 0; counter heat gauge K 0; on 0; $(printf "$at" 5 5 5)" \
        "metric heat 1; at 100; metric heat 10; $(printf "$at" 1005 2005 505); enter MPI_Barrier f a.c 1" \
        "at 400; metric heat 30; $(printf "$at" 3005 3005 505); leave MPI_Barrier"
    holds '.call_sites[0] | .before_derived == {ipc: 2, mflops: 5} and .derived.ipc == 0.5 and
        .before_counters.PAPI_DP_OPS == 500 and .counters.PAPI_TOT_CYC == 2000'
    holds '.derived.ipc == 1 and .counters[0].total == 3000 and (.counters[0].estimate | not) and
        .counters[3] == {name: "heat", unit: "K", estimate: false, least: 1, mean: 25, most: 30}'
    run -0 ranktrace report --all "$TRACE"
    contains "$(tr -s ' ' <<<"$output")" 'MPI_Barrier at a.c:1 1.00 k 2.00 k 500 2 5'
}

@test "sets that took turns are scaled to the whole run, as estimates" {
    report 'ranks 1; counter a total - 0; counter b total - 0; counter all total - 0; on 0' \
        'turn 0; metric a 0; metric all 0; at 100; metric a 10; metric all 1; turn 1; metric b 0' \
        'at 400; metric b 600; metric all 4; turn 0; metric a 10; at 500; metric a 20; metric all 5'
    holds '[.counters[] | .total, .estimate] == [50, true, 1000, true, 5, false] and
        .ranks[0].counters == {a: 50, b: 1000, all: 5}'
    contains "$output" 'a 50 (estimate); b 1.00 k (estimate); all 5'
}

@test "a host's counters give joules and watts" {
    report 'ranks 2; counter package total J -6 host; counter board gauge mW 0 host' \
        'on 0.99; metric package 7; metric board 0; at 2000000; metric package 90000007; metric board 3000'
    holds '[.energy[] | .name, (.joules, .watts | round)] == ["package", 90, 45, "board", 6, 3] and
        .host_counters[0].host == "node1" and .counters == []'
    contains "$output" 'Energy package 90 J (45 W); board 6 J (3 W)'
}

@test "diagnostics, gaps and the tracer's overhead are reported" {
    report 'ranks 3; process 0 ranktrace::diagnostic::0 no%20PMU; process 1 ranktrace::diagnostic::0 no%20PMU' \
        'process 2 ranktrace::partial paused; process 0 ranktrace::probe_ns 1000' \
        'on 0; polls a 5; at 50; flush 60; at 100; leave a; on 2; at 100; pause; gap disk%20full'
    holds '.overhead | (.probe_seconds | near(10e-6)) and (.share | near(0.2))'
    contains "$output" 'Diagnostic ranks 0-1: no PMU Partial rank 2: paused Gap rank 2: disk full'
    contains "$output" 'Tracing itself took about 20% of all time'
}

@test "two runs are compared" {
    trace "ranks 1; on 0; $(call solve 1 0 100); $(call gone 2 100 110)"
    mv made baseline
    trace "ranks 1; on 0; $(call solve 9 0 200); $(call new 2 200 220)"
    run -0 ranktrace report "$TRACE" --against baseline/traces.otf2
    contains "$output" "took 110 us (100%) longer than the baseline's"
    contains "$(tr -s ' ' <<<"$output")" $'solve 200 us 100 us +100 us +100%\nnew 20.0 us 0 s +20.0 us\ngone'
    ranktrace report --json "$TRACE" --against baseline/traces.otf2 >report.json
    holds '[.functions[].change * 1e6 | round] == [100, 20, -10] and .baseline.events == 4'
    run -1 ranktrace report "$TRACE" --against absent
}

@test "odd names stay text in JSON and on a terminal" {
    small_job
    report
    holds '[.functions[].function] | contains(["</script><b>\"=1+1", "=café\u001b[31m\n<!--", "été\u009b"])'
    run -1 grep -P '[^\x20-\x7e]' report.json
    run -0 ranktrace report --all "$TRACE"
    contains "$output" '</script><b>"=1+1'
    contains "$output" '=café?[31m?<!--'
    contains "$output" 'été??'
    run -1 env LC_ALL=C grep -P '[\x00-\x1f]|\xc2\x9b' <<<"$output"
    mv made "it's made"
    run -0 ranktrace report "it's made/traces.otf2"
    contains "$output" "ranktrace view 'it'\\''s made/traces.otf2' -o"
}

@test "the docs list every key of the JSON" {
    small_job
    report
    cp report.json keys.json
    report "ranks 1; process 0 ranktrace::end running; process 0 ranktrace::probe_ns 1; on 0" \
        'gap x; enter MPI_Recv; at 5; waits receive world 0 0; cut MPI_Recv'
    ranktrace report --json "$TRACE" --against "$TRACE" >>keys.json
    local key
    for key in $(jq -r 'del(.. | objects | (.counters, .before_counters) | objects) | paths | .[-1] | strings' keys.json | sort -u); do
        grep -q "\`$key\`" "$SOURCE/docs/analysis.md" || equal "$key" 'in the docs'
    done
}

@test "the report is the same on one core and with few descriptors" {
    halo 48 400000
    ranktrace report --json "$TRACE" >report.json
    holds '.faults == {} and .critical_path.seconds / .seconds > 0.999'
    (ulimit -n 40 && taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" \
        ranktrace report --json "$TRACE" | cmp - report.json)
    (ulimit -n 40 && TMPDIR=absent run -1 ranktrace report "$TRACE" &&
        contains "$output" 'cannot use a temporary file in absent')
}

@test "a critical path that does not fit in memory is still followed" {
    halo 2 3000000
    report
    # In each half of the run one rank is the slower, so each has half of the path.
    holds '.critical_path | .stretches[0].count > 0 and (.threads | length) == 2 and
        (.threads[0].seconds / .seconds | near(0.5; 0.01))'
}

@test "progress shows on a terminal and not in a pipe" {
    needs script
    halo 4 4000000
    run -0 --separate-stderr ranktrace export --format chrome "$TRACE" -o /dev/null
    # shellcheck disable=SC2154
    equal "$stderr" ''
    run -0 script -qec "ranktrace export --format chrome $TRACE -o /dev/null" /dev/null
    contains "$output" 'ranktrace: reading ['
}

@test "EZTrace's archives are read, with a word on their faults" {
    needs eztrace
    is_open_mpi || skip "Debian's EZTrace is built for Open MPI"
    "$MPIRUN" -n 3 eztrace -t openmpi "$(program delays.c)" sender >/dev/null 2>&1
    TRACE=$(echo ./*/eztrace_log.otf2) report
    holds 'any(.functions[]; .function == "MPI_Recv" and .kind == "mpi" and .calls == 4)'
    contains "$output" "'ranktrace check' lists them"
}
