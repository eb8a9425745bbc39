# shellcheck disable=SC2016,SC2154
load helpers
load merging

@test "the ranks' definitions become one of each, whatever order the ranks met them in" {
    preloaded 4 "$(program mixed_job.c)" everything
    run -0 ranktrace merge ranktrace-out
    equal "$output" 'ranktrace: the trace is ranktrace-out/traces.otf2'
    checks_clean
    # World, self, two halves, two copies, the reversed world and the grid.
    equal "$(definitions '^COMM ' | grep -vc Pthreads) $(definitions '^COMM .*Pthreads' | wc -l)" '8 4'
    equal "$(definitions '^INTER_COMM ' | wc -l)" 1
    definitions '^COMM .*"even ranks"'
    definitions '^GROUP .*4 Members: 3 .*, 2 .*, 1 .*, 0 '
    equal "$(definitions '^RMA_WIN ' | wc -l) $(definitions '^IO_HANDLE ' | wc -l)" '2 1'
    equal "$(definitions '^CART_TOPOLOGY ' | wc -l)" 1
    definitions '^CART_COORDINATE .*Rank: 3.*\(1, 1\)'
    equal "$(definitions '^REGION .*Name: "MPI_Allreduce"' | wc -l)" 1
    equal "$(count '^MPI_ISEND +1 .*Receiver: 3 .*"Main thread" <0>.*Tag: 5')" 1
    equal "$(otf2-print -I ranktrace-out/traces.otf2 | grep -A1 MPI_COMMUNICATION_COMPLETE | xargs)" \
        'Property name OTF2::MPI_COMMUNICATION_COMPLETE Property value true'
}

@test "every other kind of definition is mapped too" {
    "$BUILD/tests/unit/write_every_definition" ranktrace-out/run-a
    ranktrace merge
    otf2-print --silent -Werror ranktrace-out/traces.otf2
    equal "$(count real) $(count decoy) $(definitions 'real.*decoy|decoy.*real' | wc -l)" '8 0 0'
    # What belongs to a process stays apart, and the rest is shared.
    equal "$(definitions real | cut -d' ' -f1 | sort | uniq -c | awk '$1 > 1 { print $2 }' | xargs)" \
        'IO_HANDLE IO_PRE_CREATED_HANDLE_STATE'
    equal "$(definitions decoy | wc -l)" 16
    definitions '^METRIC_INSTANCE .*Class: 0, Recorder: "meter" <4294967297>.*"node::beta"'
    definitions '^GROUP .*COMM_GROUP.*1 Member: 3 \("main" <1>\)'
    definitions '^LOCATION_PROPERTY .*<4294967297>.*Value: "main" <1>'
    definitions '^SYSTEM_TREE_NODE_PROPERTY .*beta.*Value: -7'
    definitions '^INTERRUPT_GENERATOR .*"real".*Exponent: -9, Period: 1000'
}

@test "events are linked, not rewritten, and a copy or a tar file of the folder works" {
    synthesise out/run-a 3
    ranktrace merge out
    [[ out/traces/2.evt -ef $(folder_of 2 out/run-a)/process/0.evt ]]
    local before
    before=$(fingerprint out)
    cp -r out copied
    cp -rL out followed
    mkdir unpacked
    tar -c out | tar -x -C unpacked
    rm -r out
    for folder in copied followed unpacked/out; do
        equal "$(fingerprint "$folder")" "$before"
        checks_clean "$folder"
    done
}

@test "ranks may have different programs and counters" {
    cp "$(program mixed_job.c)" first
    cp first second
    ranktrace run -- "$MPIRUN" -n 1 env RANKTRACE_COUNTERS=os::page_faults ./first : \
        -n 1 env RANKTRACE_COUNTERS=os::cpu_time,os::page_faults ./second
    checks_clean
    definitions 'Rank 1.*"ranktrace::program".*"second"'
    equal "$(definitions '^METRIC_MEMBER' | wc -l) $(definitions '^METRIC_CLASS ' | wc -l)" '2 2'
    equal "$(count '^METRIC +0 .*cpu_time')" 0
    (($(count '^METRIC +1 .*cpu_time') > 0))
}

@test "a job with only some ranks traced gives a valid trace of those" {
    local job
    job=$(program mixed_job.c)
    "$MPIRUN" -n 1 "$job" : -n 2 env LD_PRELOAD="$PRELOAD" "$job" : -n 1 "$job"
    run -0 ranktrace merge
    contains "$output" 'ranks 0,3: missing'
    checks_clean
    equal "$(definitions '^LOCATION_GROUP ' | wc -l) $(present)" '4 2'
    ranktrace run -o chosen --ranks 3 -- "$MPIRUN" -n 4 "$job"
    checks_clean chosen
    equal "$(present chosen)" 1
}

@test "members of large communicators that nobody can name get stand-ins" {
    synthesise out/run-a 300
    rm -r "$(folder_of 5 out/run-a)" "$(folder_of 9 out/run-a)" "$(folder_of 10 out/run-a)"
    run -0 ranktrace merge out
    contains "$output" 'ranks 5,9-10: missing'
    checks_clean out
    # Every fourth rank is a communicator of 75, which lacks ranks 5 and 9. The copy of the world
    # needs no stand-ins.
    equal "$(definitions '^LOCATION_GROUP .*Unidentified' out | wc -l)" 2
}

@test "a real job of 64 ranks checks clean" {
    ranktrace run -- "$MPIRUN" -n 64 "$(program mixed_job.c)"
    checks_clean
    equal "$(present)" 64
}

@test "more ranks than descriptors can be merged" {
    synthesise out/run-a 200 8 2 killed
    (ulimit -n $((24 + 8 * $(nproc))) && ranktrace merge out)
    equal "$(present out)" 200
}

@test "each diagnostic is listed once, with its ranks" {
    local job
    job=$(program mixed_job.c)
    "$MPIRUN" -n 3 env LD_PRELOAD="$PRELOAD" RANKTRACE_COUNTERS=os::nonsense "$job" : \
        -n 1 env LD_PRELOAD="$PRELOAD" RANKTRACE_COUNTERS=os::drivel "$job"
    run -0 ranktrace merge
    equal "$(grep -c nonsense <<<"$output") $(grep -c drivel <<<"$output")" '1 1'
    grep -q '^ranktrace: ranks 0-2: .*nonsense' <<<"$output"
    grep -q '^ranktrace: rank 3: .*drivel' <<<"$output"
}

@test "a folder that holds no trace gets one message" {
    mkdir -p empty/run-mine
    run -1 ranktrace merge empty
    equal "$output" 'ranktrace: empty holds no trace: no traced process has written to it'
    equal "$(find empty -mindepth 1)" empty/run-mine
    run -1 ranktrace merge absent
    equal "$output" 'ranktrace: cannot open absent: No such file or directory'
    run ! ranktrace check empty
    equal "${#lines[@]}" 1
}

@test "a snapshot of a running job disturbs nothing" {
    preloaded 2 "$(program mixed_job.c)" hang 3>&- &
    wait_for hanging
    run ranktrace merge
    cp -rL ranktrace-out snapshot
    touch go
    wait $!
    equal "$status" 0
    contains "$output" 'ranks 0-1: still running'
    ranktrace check snapshot/traces.otf2
    checks_clean
    equal "$(definitions '"ranktrace::end".*"finished"' | wc -l)" 2
    equal "$(find ranktrace-out -name '*.snapshot' -o -name 'earlier-*')" ''
}

@test "where locks do not reach other hosts, their ranks are not taken for dead" {
    for option in lock,local_lock=none nolock,hard localflock; do
        synthesise "$option/run-a" 2 2 10 killed
        echo "30 1 $(stat -c %Hd:%Ld .) / /home rw - nfs server:/home rw,$option" >mounts
        in_private_mounts "mount --bind mounts /proc/\$\$/mountinfo; exec ranktrace merge $option"
        echo "$(definitions '"ranktrace::end".*"running"' "$option" | wc -l)" \
            "$(find "$option" -name '*.journal' | wc -l)"
    done >kept
    equal "$(xargs <kept)" "0 0 2 2 2 2"
}

@test "the newest run is the folder's trace, and earlier ones stay whole" {
    synthesise out/run-z 2
    synthesise out/run-a 3
    ranktrace merge out
    equal "$(present out) $(present out/run-z)" '3 2'
    synthesise out/run-m 4
    checks_clean out
    equal "$(present out) $(present out/run-a)" '4 3'
    ranktrace merge out/run-z
    equal "$(present out)" 4
}

@test "an earlier run does not pass unmentioned for one whose processes are elsewhere" {
    ranktrace run --run old -- true
    run -0 ranktrace run --run new --journal-dir unseen -- "$MPIRUN" --version
    run -0 ranktrace merge
    contains "$output" 'the last run, ranktrace-out/run-new, has no process there yet'
}

@test "a trace that is up to date is not merged again, and needs no writing" {
    synthesise out/run-a 2
    ranktrace merge out
    local before
    before=$(find out -printf '%p %i %C@\n')
    ranktrace check out
    equal "$(find out -printf '%p %i %C@\n')" "$before"
}

@test "a preloaded shell's commands do not displace a real run, unless run made them" {
    synthesise ranktrace-out/run-real 3
    LD_PRELOAD=$PRELOAD "$(type -P true)"
    ranktrace merge
    equal "$(present)" 3
    ranktrace run -- true
    equal "$(present)" 1
    LD_PRELOAD=$PRELOAD RANKTRACE_DIR=alone "$(type -P true)"
    checks_clean alone
}

@test "runs and merges at the same time do not mix" {
    local job jobs=()
    job=$(program mixed_job.c)
    for ranks in 2 4; do
        mkdir "tmp$ranks"
        TMPDIR=$PWD/tmp$ranks ranktrace run --run "of$ranks" -- "$MPIRUN" -n "$ranks" "$job" 3>&- &
        jobs+=($!)
    done
    synthesise other/run-a 30 3 10 killed
    for _ in 1 2 3 4; do
        ranktrace merge other 3>&- &
        jobs+=($!)
    done
    for id in "${jobs[@]}"; do wait "$id"; done
    equal "$(present ranktrace-out/run-of2) $(present ranktrace-out/run-of4)" '2 4'
    for folder in ranktrace-out ranktrace-out/run-of{2,4} other; do checks_clean "$folder"; done
    equal "$(present other)" 30
}

@test "jobs to which a launcher gave one identity become runs of their own" {
    synthesise out/run-a 4 1 1
    ranktrace merge out
    rm -r "$(folder_of 0 out/run-a)"
    for rounds in 2 3; do
        sleep 0.3
        synthesise out/run-a 4 1 "$rounds"
    done
    run -0 ranktrace merge out
    contains "$output" 'an earlier job had the same identity'
    local counts=()
    for folder in out/run-*; do
        checks_clean "$folder"
        counts+=("$(count '^MPI_SEND' "$folder")")
    done
    equal "${counts[*]} $(count '^MPI_SEND' out)" '24 6 16 24'
}

@test "several folders are gathered into the first, which then stands alone" {
    synthesise whole/run-a 6 3 10 killed
    mkdir -p node{0,1,2}/run-a
    for host in node{0,1,2}; do cp whole/run-a/"$host".* "$host/run-a"; done
    ranktrace merge whole
    ranktrace merge node1
    ranktrace merge out node0 node1 node2
    equal "$(fingerprint out)" "$(fingerprint whole)"
    rm -r node?
    ranktrace merge out
    equal "$(fingerprint out)" "$(fingerprint whole)"
    run -0 ranktrace merge out whole/run-a
    contains "$output" 'whole/run-a holds no run to gather'
    run -1 ranktrace merge out absent
    equal "$output" 'ranktrace: cannot open absent: No such file or directory'
}

@test "what cannot be linked is copied" {
    synthesise whole/run-a 4 2
    ranktrace merge whole
    mkdir local
    in_private_mounts 'mount -t tmpfs tmpfs local; cp -a whole/run-a local; ranktrace merge out local'
    equal "$(fingerprint out)" "$(fingerprint whole)"
    equal "$(present out)" 4
}

@test "the journals of killed ranks are fetched from the journal folder" {
    synthesise journals/run-foreign 2 1 1 killed
    run ! ranktrace run --journal-dir journals -- "$MPIRUN" -n 2 "$(program mixed_job.c)" abort
    equal "$(present)" 2
    checks_clean
    RANKTRACE_JOURNAL_DIR=journals ranktrace merge
    equal "$(find journals -name '*.journal' | cut -d/ -f2 | xargs)" 'run-foreign run-foreign'
}

@test "under a launcher, the ranks share out the same merge" {
    needs strace
    synthesise alone/run-a 40 5 20 killed
    cp -r alone shared
    ranktrace merge alone
    run -0 "$MPIRUN" -n 3 sh -c \
        'ASAN_OPTIONS=detect_leaks=0 exec strace -f -o "links.$$" -e trace=link,linkat ranktrace merge shared'
    equal "$(grep -c 'the trace is' <<<"$output")" 1
    equal "$(fingerprint shared)" "$(fingerprint alone)"
    equal "$(for file in links.*; do grep -c '\.evt' "$file"; done | sort | xargs)" '13 13 14'
    equal "$(find shared -name '.team*' -o -name '.merge*')" ''
}

@test "a terminal gets a progress bar" {
    needs script
    synthesise out/run-a 8 2 60000 killed
    script -qec 'ranktrace merge out' typescript
    grep -E 'ranktrace: [a-z]+ \[#* *\] +[0-9]+%' typescript
}
