# shellcheck disable=SC2016,SC2154
load helpers
load merging

@test "run traces a launcher's ranks alone, and ends with one summary" {
    run -0 --separate-stderr ranktrace run -- bash -c "ls; $MPIRUN -n 2 $(program mixed_job.c)"
    equal "$(grep -c 'next: ranktrace report ranktrace-out$' <<<"$stderr")" 1
    equal "$(grep -vc '^ranktrace: ' <<<"$stderr")" 0
    checks_clean
    equal "$(definitions '^LOCATION_GROUP ' | grep -o 'Name: "[^"]*"' | xargs)" \
        'Name: MPI Rank 0 Name: MPI Rank 1'
    equal "$(find ranktrace-out -name '*.journal')" ''
}

@test "run leaves standard input and output to the command, and exits as it did" {
    run -3 --separate-stderr ranktrace run sh -c 'cat; exit 3' <<<'hello'
    equal "$output" hello
    checks_clean
    run -139 ranktrace run -o crashed -- sh -c 'kill -SEGV $$'
    definitions '"cut short"' crashed
}

@test "run names a command that cannot start, and leaves no run behind" {
    run -127 ranktrace run -- ./absent
    equal "$output" 'ranktrace: cannot run ./absent: No such file or directory'
    touch plain
    run -126 ranktrace run -- ./plain
    equal "$(ls ranktrace-out)" ''
}

@test "run refuses a bad setting, a misspelt variable or a bad folder before it starts anything" {
    run -2 ranktrace run --keep=middle -- touch started
    equal "${#lines[@]}" 1
    contains "$output" middle
    run -2 env RANKTRACE_COUNTER=x ranktrace run -- touch started
    equal "${#lines[@]}" 1
    contains "$output" RANKTRACE_COUNTERS
    touch file
    run -2 ranktrace run -o file/out -- touch started
    equal "$output" 'ranktrace: cannot write to file/out: Not a directory'
    equal "$(ls)" file
}

@test "an unknown letter is named, and not the option before it" {
    run -2 ranktrace run --no-merge -zq true
    equal "$output" "ranktrace: run has no option -z; see 'ranktrace run --help'"
    run -2 ranktrace report --all=yes out
    equal "$output" "ranktrace: report has no option --all=yes; see 'ranktrace report --help'"
}

@test "run's help has every option with its variable" {
    run -0 ranktrace run --help
    contains "$output" '-e, --counters=LIST'
    contains "$(xargs -0 <<<"$output" | tr -s ' \n' ' ')" '[RANKTRACE_DIR, default ranktrace-out]'
}

@test "run makes folders absolute, names the run, and keeps the user's preloads" {
    local show='echo "$RANKTRACE_DIR|$RANKTRACE_JOURNAL_DIR|$RANKTRACE_RUN|$LD_PRELOAD"'
    mkdir elsewhere
    run -0 --separate-stderr ranktrace run -o 'my out/' --journal-dir j --run first -- \
        sh -c "cd elsewhere; $show"
    equal "$output" "$PWD/my out/|$PWD/j|first|$(realpath "$PRELOAD")"
    checks_clean 'my out'
    equal "$(ls elsewhere)" ''
    run -0 --separate-stderr env LD_PRELOAD="libm.so.6 $PRELOAD" \
        ASAN_OPTIONS=verify_asan_link_order=0 ranktrace run -- printenv LD_PRELOAD
    equal "$output" "libm.so.6:$(realpath "$PRELOAD")"
}

@test "run leaves the command its debuginfod servers" {
    equal "$(DEBUGINFOD_URLS="file://$PWD" ranktrace run printenv DEBUGINFOD_URLS)" "file://$PWD"
}

@test "the merge that run leaves for later can be pasted into a shell" {
    run -0 ranktrace run --no-merge -o 'my out' -- true
    equal "${lines[-1]}" "ranktrace: next: ranktrace merge 'my out'"
}

@test "run passes a signal on, and still merges" {
    ranktrace run -- sh -c 'trap "exit 9" TERM; touch ready; while :; do sleep 0.02; done' 3>&- &
    wait_for ready
    kill -TERM $!
    wait $! || status=$?
    equal "$status" 9
    [[ -e ranktrace-out/traces.otf2 ]]
    checks_clean
}

@test "run merges a job that aborted" {
    run ! ranktrace run -- "$MPIRUN" -n 2 "$(program mixed_job.c)" abort
    contains "$output" 'ranks 0-1: cut short'
    [[ -e ranktrace-out/traces.otf2 ]]
    checks_clean
}

@test "run waits for the ranks of a launcher that was killed" {
    for journals in '' local; do
        rm -f hanging go
        RANKTRACE_JOURNAL_DIR=$journals ranktrace run -- sh -c 'echo $$ >launcher; exec "$@"' - \
            "$MPIRUN" -n 2 "$(program mixed_job.c)" hang 3>&- &
        wait_for hanging
        kill -KILL "$(<launcher)"
        wait $! || status=$?
        touch go
        equal "$status $(definitions '"ranktrace::end".*"cut short"' | wc -l)" '137 2'
    done
}

@test "run says so when nothing could be traced" {
    run -0 ranktrace run -- "$MPIRUN" --version
    contains "$output" 'no process has left a trace'
    equal "$(ls ranktrace-out)" ''
}

@test "two jobs of one script are two worlds of one trace" {
    local job
    job="$MPIRUN -n 2 $(program mixed_job.c)"
    ranktrace run -- sh -c "$job && $job"
    checks_clean
    equal "$(definitions '^COMM .*Name: "MPI_COMM_WORLD"' | wc -l)" 2
    definitions '^LOCATION_GROUP +3 .*"MPI Rank 1 \(world 2\)"'
}

@test "inside a launcher, the job ends with one trace and one summary" {
    run -0 "$MPIRUN" -n 4 ranktrace run -- "$(program mixed_job.c)"
    equal "$(grep -c 'next: ' <<<"$output")" 1
    equal "$(present)" 4
    equal "$(find ranktrace-out -name 'run-*' | wc -l)" 1
    checks_clean
}

@test "inside a launcher, a job that fails is merged too" {
    for end in 5 abort; do
        run ! "$MPIRUN" -n 4 ranktrace run -o "$end" -- "$(program mixed_job.c)" "$end"
        wait_for "$end/traces.otf2"
        equal "$(present "$end")" 4
        run -1 definitions '"running"' "$end"
        checks_clean "$end"
    done
}

@test "inside a launcher, a bad setting is said once" {
    run ! "$MPIRUN" -n 3 ranktrace run --keep=middle -- true
    equal "$(grep -c '^ranktrace: ' <<<"$output")" 1
}

@test "a rank is found in the working directory, as Open MPI finds it untraced" {
    is_open_mpi || skip "this is Open MPI's habit"
    mkdir tools
    cp "$(type -P true)" here
    cp here tools/there
    ranktrace run -- "$MPIRUN" -n 1 here
    ranktrace run -- "$MPIRUN" -n 1 --path "$PWD/tools" there
    definitions '"ranktrace::program".*"there"'
}

@test "srun is told to export the settings when the batch job exports nothing" {
    local ours=LD_PRELOAD,RANKTRACE_DIR,RANKTRACE_RUN
    equal "$(SLURM_EXPORT_ENV=NONE ranktrace run printenv SLURM_EXPORT_ENV)" "$ours"
    equal "$(SLURM_EXPORT_ENV=A,B=1 ranktrace run printenv SLURM_EXPORT_ENV)" "A,B=1,$ours"
    equal "$(SLURM_EXPORT_ENV=ALL,B=1 ranktrace run printenv SLURM_EXPORT_ENV)" ALL,B=1
}

@test "the manual's commands for running and merging work" {
    prepare_for_examples
    bash -e <(example running.md sh 1 && example running.md sh 2)
    equal "$(present) $(present inside)" '4 4'
}
