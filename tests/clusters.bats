# shellcheck disable=SC2016,SC2154
load helpers
load merging

needs_cluster() {
    cluster=$SOURCE/tests/programs/cluster.sh
    "$cluster" /run/ssh gamma true || skip "network and time namespaces cannot be made here"
    hosts=(-hosts 'alpha,beta,gamma' -n 3)
    ! is_open_mpi || hosts[0]=--host
}

# skewed PROGRAM MODE [VARIABLE=VALUE...]: runs it on three hosts with false clocks.
skewed() {
    needs_cluster
    needs faketime
    is_open_mpi || skip "it uses Open MPI's -x"
    local program=$1 mode=$2 options=()
    shift 2
    for variable in "LD_PRELOAD=$(faketime -f +0 printenv LD_PRELOAD)" "$@"; do
        options+=(-x "$variable")
    done
    run "$cluster" ranktrace run --clock=system -- "$MPIRUN" "${hosts[@]}" "${options[@]}" \
        -x ASAN_OPTIONS=verify_asan_link_order=0 "$(program "$program")" "$mode"
    contains "$output" 'fitted the clocks of 3 hosts'
    checks_clean
}

# Each marked call must lie where the true clock saw it, to within the fastest message's latency.
is_true_timeline() {
    events '^ENTER .*"MPI_Topo_test"' | awk '
        $1 == "mark" { n = marks[$2]++; before[$2, n] = $3; after[$2, n] = $4 }
        $1 == "fastest" && (!fastest || $2 < fastest) { fastest = $2 }
        $1 == "ENTER" {
            n = seen[$2]++
            early[++calls] = before[$2, n] - $3
            late[calls] = $3 - after[$2, n]
            if ($2 == 0 && (!n || early[calls] > origin)) origin = early[calls]
        }
        END {
            # The first host keeps true time, but counts from another origin.
            for (i = 1; i <= calls; i++) {
                if (early[i] - origin > error) error = early[i] - origin
                if (late[i] + origin > error) error = late[i] + origin
            }
            printf "# error %d ns, fastest message %d ns\n", error, fastest
            exit !(calls == 120 && error <= fastest)
        }' truth.* - >&3
}

# drift RANK: how many parts in a million faster than the trace's its clock was found to run.
drift() {
    otf2-print -C ranktrace-out/traces.otf2 | tr -d , | awk -v rank="$1" '
        $1 == "CLOCK_OFFSET" && $2 == rank { if (!n++) { t0 = $4; o0 = $6 } t = $4; o = $6 }
        END { printf "%d\n", 1e6 * (o0 - o) / (t - t0) }'
}

@test "simulated clocks are fitted to their true time" {
    "$BUILD/tests/unit/clock_fit_test"
}

@test "hosts with offsets of seconds and drift of 100 ppm share one true timeline" {
    skewed true_time.c finish
    equal "$status" 0
    is_true_timeline
    (($(drift 1) > 90 && $(drift 1) < 110 && $(drift 2) < -90 && $(drift 2) > -110))
    definitions '^LOCATION_GROUP +1 .*Parent: "node::beta"'
    equal "$(definitions '^SYSTEM_TREE_NODE .*Class: "node".*Parent: "machine' | wc -l)" 3
    otf2-print -I ranktrace-out/traces.otf2 | grep CLOCK_UNCERTAINTY_NS
}

@test "so do those of a job that was killed" {
    skewed true_time.c kill
    contains "$output" 'ranks 0-2: cut short'
    is_true_timeline
}

@test "a wall clock that steps during the run does no harm" {
    skewed true_time.c step FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1
    (($(awk '$1 == "wall" { at[$2] = $3 } END { print at[0] - at[1] }' truth.*) > 3000))
    is_true_timeline
}

@test "threads, pauses and collectives that do not wait mislead no clock" {
    for mode in traps paused; do
        skewed hard_to_match.c "$mode"
        equal "$status $(grep -c 'steady clocks\|too few' <<<"$output")" '0 0'
        equal "$(otf2-print -C ranktrace-out/traces.otf2 | grep -c '^CLOCK_OFFSET  *1 ')" 2
    done
}

@test "the ranks of one host get the very same offsets, and the first host none" {
    # More messages than the merge sorts in memory.
    synthesise out/run-a 6 3 40000
    ranktrace merge out
    ranktrace check out
    otf2-print -C out/traces.otf2 | sed '/^=== Events/q' >printed
    offsets() {
        awk -v rank="$1" '$1 == "CLOCK_OFFSET" && $2 == rank { print $4, $6 }' printed
    }
    equal "$(offsets 0)$(offsets 1)" ''
    equal "$(offsets 2)" "$(offsets 3)"
    equal "$(offsets 4 | wc -l)" 2
}

@test "hosts that exchange nothing are placed by their wall clocks, and the merge says so" {
    synthesise out/run-a 2 2 0
    run -0 ranktrace merge out
    contains "$output" '1 of 2 hosts exchanged too few messages'
    equal "$(events '^PROGRAM_BEGIN' out | awk '{ at[$2] = $3 } END { print (at[1] - at[0]) / 1e9 }')" 2
    run ! grep CLOCK_UNCERTAINTY <(otf2-print -I out/traces.otf2)
}

@test "settings reach other hosts from a script, beside the user's own" {
    needs_cluster
    local own=(-genv MINE mine) show='echo "$MINE|$RANKTRACE_EXCLUDE|$RANKTRACE_POLLS"'
    ! is_open_mpi || own=(-x MINE=mine)
    run -0 --separate-stderr "$cluster" ranktrace run --exclude='a b;c' --polls=keep -- \
        sh -c '"$@"' - "$MPIRUN" "${hosts[@]}" "${own[@]}" sh -c "$show"
    equal "$(uniq -c <<<"$output" | xargs)" '3 mine|a b;c|keep'
    equal "$(definitions '^SYSTEM_TREE_NODE .*Name: "(alpha|beta|gamma)"' | wc -l)" 3
    is_open_mpi || return 0
    run -0 --separate-stderr "$cluster" ranktrace run --polls=keep -- \
        "$MPIRUN" "${hosts[@]}" --mca mca_base_env_list 'MINE=listed;RANKTRACE_POLLS=fold' sh -c "$show"
    equal "$(uniq -c <<<"$output" | xargs)" '3 listed||fold'
}

@test "under a launcher, each host brings its own local output" {
    needs_cluster
    synthesise whole/run-a 6 3 10 killed
    mkdir -p {alpha,beta,gamma}/run-a
    cp whole/run-a/node0.* alpha/run-a
    cp whole/run-a/node1.* beta/run-a
    cp whole/run-a/node2.* gamma/run-a
    ranktrace merge whole
    "$cluster" "$MPIRUN" "${hosts[@]}" sh -c 'exec "$0" merge out "$(hostname)"' "$BUILD/bin/ranktrace"
    equal "$(fingerprint out)" "$(fingerprint whole)"
}

@test "the manual's Slurm script works, with mpirun standing in for srun" {
    prepare_for_examples
    cat >bin/srun <<'END'
#!/bin/bash
ranks=4
for (( ; $#; )); do
    [[ $1 == --* ]] || exec mpirun -n "$ranks" "$@"
    [[ $1 != --ntasks=* ]] || ranks=${1#*=}
    shift
done
END
    chmod +x bin/srun
    run -0 env SLURM_JOB_ID=7 SLURM_JOB_NUM_NODES=3 OMPI_MCA_ras=^slurm OMPI_MCA_plm=^slurm \
        bash -e <(example clusters.md sh 1)
    contains "$output" 'next: ranktrace merge'
    equal "$(present trace-7)" 4
}

@test "the manual's commands for node-local output work" {
    prepare_for_examples
    synthesise node1/run-a 4 2
    mkdir -p node2/run-a
    mv node1/run-a/node1.* node2/run-a
    synthesise node-local/run-b 3
    bash -e <(example clusters.md sh 2)
    equal "$(present collected/run-a) $(present collected)" '4 3'
}

@test "the manual's module file loads" {
    needs modulecmd
    example clusters.md tcl 1 >ranktrace
    contains "$(MODULEPATH=$PWD modulecmd sh load ranktrace)" /opt/ranktrace/bin:
}
