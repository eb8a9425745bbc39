# OpenMP, through GCC's runtime and LLVM's.

load threads

# with_each_runtime FUNCTION: calls it with $openmp built by each compiler that is here.
with_each_runtime() {
    for compiler in gcc clang; do
        if [[ $compiler == clang ]] && ! grep -q 'define HAVE_OMPT' "$BUILD/config.h"; then
            echo "# built without omp-tools.h, so LLVM's runtime is not tested" >&3
            continue
        fi
        echo "with $compiler"
        openmp=$(COMPILER=$compiler program openmp.c -O2 -fopenmp)
        "$1"
    done
}

regions() {
    trace -- "$openmp" regions
    local region='omp parallel(omp barrier() omp implicit barrier())'
    equal "$(outline)" "$region $region"
    equal "$(outline $((2 << 32)))" "$region $region"
    equal "$(count '^THREAD_FORK.*Threads: 3') $(count '^THREAD_TEAM_BEGIN')" "2 6"
    equal "$(count 'pthread_|THREAD_CREATE')" 0
    equal "$(location_names | tr , '\n' | sort | paste -sd,)" \
        "Main thread,OpenMP thread 1,OpenMP thread 2"
    equal "$(sites 'omp parallel' | cut -d@ -f2)" "$(at openmp.c 'the region')"
    equal "$(sites 'omp barrier' | cut -d@ -f2)" "$(at openmp.c 'the barrier')"
    # No worker's region goes on through the serial part that follows.
    equal "$(events '^THREAD_(FORK|TEAM_END)' | cut -c8 | paste -sd '')" FTTTFTTT
    local last_join
    last_join=$(events '^THREAD_JOIN' | awk 'END { print $3 }')
    equal "$(events '^THREAD_TEAM_END' | awk -v join="$last_join" '$3 > join')" ""
}

@test "parallel regions, teams and barriers" {
    with_each_runtime regions
}

exclusion() {
    trace -- "$openmp" exclusion
    contains "$(tally)" "omp critical=60,omp critical block=60,"
    contains "$(tally)" "omp ordered=30,omp ordered block=30,omp parallel=3,omp_set_lock=30"
    equal "$(events '^THREAD_ACQUIRE_LOCK.*OPENMP' | awk '{ print $(NF - 3) }' | sort | uniq -c | xargs)" \
        "30 0, 30 1, 30 2, 30 3,"
    equal "$(sites omp_set_lock | cut -d@ -f2)" "$(at openmp.c 'the lock')"
}

@test "critical sections, ordered blocks and locks" {
    with_each_runtime exclusion
}

sharing() {
    trace -- "$openmp" sharing
    equal "$(count '^ENTER.*"omp parallel"')" 12
    OMP_CANCELLATION=true trace -- "$openmp" cancelled
    equal "$(count '^ENTER.*"omp parallel"')" 612
}

@test "combined loops, sections and a cancelled region" {
    with_each_runtime sharing
}

tasks() {
    trace -- "$openmp" tasks
    for kind in CREATE COMPLETE; do
        events "^THREAD_TASK_$kind" | sed 's/.*Creating Thread//' | sort -u >"$kind"
    done
    equal "$(wc -l <CREATE)" 176
    cmp CREATE COMPLETE
    contains "$(tally)" "omp taskwait=88"
    contains "$(sites 'omp task')" "$(at openmp.c 'the task')"
    trace -- "$openmp" task-data
    contains "$(tally)" "omp task=16,"
}

@test "tasks, with dependences, reductions, events and loops" {
    with_each_runtime tasks
}

untied() {
    local mode
    for mode in untied=20000 untied-trees=6138; do
        OMP_WAIT_POLICY=active trace -- "$openmp" "${mode%=*}"
        equal "$(count ^THREAD_TASK_CREATE) $(count ^THREAD_TASK_COMPLETE) $(count cut_short)" \
            "${mode#*=} ${mode#*=} 0"
    done
    # None ends before those that it waits for.
    OMP_THREAD_LIMIT=1 trace -- "$openmp" untied-trees
    equal "$(events '^(ENTER|LEAVE) .*"omp task"' |
        awk '{ print depth += $1 == "ENTER" ? 1 : -1 }' | sort -n | tail -1)" 10
}

@test "an untied task is complete, whichever thread the runtime says so on" {
    with_each_runtime untied
}

nested() {
    trace -- "$openmp" nested
    # Every member of a team begins it as often as any other, and nobody else does.
    events '^THREAD_TEAM_BEGIN' | awk '{ print $NF, $2 }' | sort | uniq -c >begun
    equal "$(awk '{ print $2, $1 }' begun | sort -u | wc -l)" "$(definitions '^COMM ' | wc -l)"
    equal "$(wc -l <begun)" \
        "$(definitions '^GROUP.*COMM_GROUP' | grep -oE '[0-9]+ Members?' | total)"
    equal "$(count '^THREAD_FORK') $(count '^THREAD_TEAM_BEGIN')" "17 36"
}

@test "the group of a nested team is exactly its members" {
    with_each_runtime nested
}

counters() {
    trace -e "$SOFTWARE" -- "$openmp" regions
    equal "$(series perf::TASK-CLOCK | awk '$2 == "ENTER" && $5 > 0 { print $1 }' | sort -u | wc -l)" 3
}

@test "every worker has counters" {
    needs_perf
    with_each_runtime counters
}

filters() {
    trace --exclude openmp -- "$openmp" tasks
    equal "$(count '^(ENTER|THREAD)')" 0
    trace --exclude 'omp parallel, lock' -- "$openmp" exclusion
    equal "$(count 'critical|_LOCK|omp parallel|TEAM')" 0
    trace --include 'omp parallel' -- "$openmp" tasks
    equal "$(tally)" "omp parallel=3"
}

@test "filters leave a valid trace" {
    with_each_runtime filters
}

@test "a program built by GCC and run on LLVM's runtime is recorded once" {
    local runtime
    needs clang
    runtime=$(clang -print-file-name=libomp.so.5)
    [[ -e $runtime ]] || skip "libomp is not installed"
    trace -- "$(COMPILER=gcc program openmp.c -fopenmp -Wl,--no-as-needed "$runtime")" exclusion
    contains "$(tally)" "omp critical=60,omp critical block=60,"
    contains "$(tally)" "omp parallel=3,omp_set_lock=30"
}

@test "each plug-in gets its own private copy of the runtime" {
    local first
    first=$(COMPILER=gcc program openmp.c -fopenmp -shared -fPIC)
    # As Python's wheels do: the same library under another name.
    sed 's/libgomp\.so\.1/libgomp-two_/' "$(gcc -print-file-name=libgomp.so.1)" >libgomp-two_
    sed 's/libgomp\.so\.1/libgomp-two_/' "$first" >second
    LD_LIBRARY_PATH=$PWD trace -- "$(program plugins.c)" main "$first" ./second -- exclusion
    contains "$(tally)" "omp critical=120,"
    equal "$(definitions '^LOCATION ' | wc -l)" 5
}

@test "a hot function and a contended lock are found in a hybrid job, at their lines" {
    local hybrid=$SOURCE/examples/hybrid.c
    $MPICC -g -O2 -fopenmp "$hybrid" -o hybrid
    # shellcheck disable=SC2086
    trace --sample-rate 100 -- $MPIRUN -n 2 ./hybrid
    ranktrace report --all ranktrace-out | tr -s ' \n' ' ' >findings
    contains "$(<findings)" "samples are in integrate at hybrid.c:"
    contains "$(events '^CALLING_CONTEXT_SAMPLE')" "integrate@$(at "$hybrid" 'the hot line')"
    contains "$(<findings)" "lock contention omp_set_lock at $(at "$hybrid" 'the contended line')"
}

@test "teams and MPI's communicators may be made in any order" {
    # shellcheck disable=SC2086
    trace -- $MPIRUN -n 2 "$(program interleaved.c -fopenmp)"
    equal "$(count '^THREAD_TEAM_BEGIN') $(count '^COMM_CREATE') $(count '^THREAD_WAIT')" "10 4 2"
    for archive in ranktrace-out/run-*/*/process.otf2; do
        otf2-print --silent -Werror "$archive"
    done
}
