# Pthreads and their locks.

load threads

pthreads() {
    trace -- "$(program pthreads.c)" "$@"
}

# The lock records of location 0, such as "+0.0 -0.0": taken or given up, the lock, the order.
lock_history() {
    events '^THREAD_(ACQUIRE|RELEASE)_LOCK +0 ' |
        sed -E 's/^THREAD_A/+&/; s/^THREAD_R/-&/; s/THREAD.*Lock: ([0-9]+), .* ([0-9]+)$/\1.\2/' |
        paste -sd' '
}

@test "a thread is created, begins, ends and is joined under one number" {
    pthreads in-turn 2
    equal "$(events '^THREAD_' | awk '{ print $1, $NF }' | xargs)" "$(
        for n in 1 2; do printf "THREAD_%s $n\n" CREATE BEGIN END WAIT; done | xargs
    )"
    equal "$(outline)" "pthread_create() pthread_join() pthread_create() pthread_join()"
    equal "$(sites pthread_create)" "start@$(at pthreads.c 'pthread_create(&thread')"
}

@test "10,000 short threads with counters need two locations and few descriptors" {
    needs_perf
    ulimit -n 256
    trace -e "$SOFTWARE" -- "$(program pthreads.c)" in-turn 10000
    equal "$(count '^THREAD_WAIT')" 10000
    equal "$(location_names)" "Main thread,echo"
    within "$(count '^METRIC +4294967296 ')" 20000 30000
}

@test "300 threads live at once, each with counters" {
    needs_perf
    trace -e "$SOFTWARE" -- "$(program pthreads.c)" at-once 300
    equal "$(events '^METRIC.*TASK-CLOCK' | awk '{ print $2 }' | sort -u | wc -l)" 301
    equal "$(count '^ENTER.*pthread_barrier_wait')" 300
}

@test "a contended mutex has one id and an unbroken order" {
    pthreads contend 4
    events '^THREAD_ACQUIRE_LOCK' | awk '{ print $(NF - 3), $NF }' | sort -k2n >orders
    equal "$(cksum <orders)" "$(seq -f '0, %g' 0 3999 | cksum)"
    equal "$(count '^THREAD_RELEASE_LOCK')" 4000
    equal "$(count cut_short)" 0
}

@test "readers hold a lock together, and writers alone" {
    pthreads share 3
    equal "$(events '^THREAD_.*LOCK' | cut -c8 | paste -sd '' | cut -c1-3)" AAA
    equal "$(count '^THREAD_ACQUIRE_LOCK')" 6
}

@test "a wait for a condition gives up its mutex and takes it back" {
    pthreads conditions 2
    equal "$(count '^THREAD_ACQUIRE_LOCK')" $((2 + $(count '^ENTER.*pthread_cond_wait')))
    equal "$(count '^ENTER.*pthread_cond_broadcast')" 2000
}

@test "the condition variables of old binaries keep working, and are traced" {
    [[ $(uname -m) == x86_64 ]] || skip "only x86-64 has two versions"
    trace -- "$(program old_conditions.c)"
    contains "$(tally)" pthread_cond_signal=1,pthread_cond_wait=1
}

@test "a semaphore's posts and waits are ordered" {
    pthreads semaphores 50
    contains "$(tally)" sem_post=50,sem_trywait=1,sem_wait=50
    equal "$(count '^THREAD_ACQUIRE_LOCK.*Lock: 0,')" 100
    equal "$(count 'ranktrace::error.* 11\)')" 1
}

@test "recursive, failed, handed-over, orphaned and remade mutexes" {
    pthreads oddities
    equal "$(lock_history)" "+0.0 -0.0 +1.0 -1.0 +1.1 -1.1 +1.2 -1.2 +2.1 -2.1 +3.0 -3.0"
    equal "$(events ranktrace::error | sed 's/.*; //; s/)//' | xargs)" "1 16 110 110 130"
}

@test "threads that are cancelled, exit, are detached, fail to start or never end" {
    pthreads endings
    equal "$(count '^THREAD_CREATE') $(count '^THREAD_END') $(count '^THREAD_WAIT')" "4 4 2"
    local waiter='pthread_mutex_lock() sem_post() pthread_cond_wait()'
    contains "$(outline 4294967296)" "$waiter pthread_mutex_unlock() pthread_mutex_lock()"
    contains "$(tally)" pthread_cancel=1
    contains "$(tally)" pthread_create=5,pthread_detach=1,pthread_exit=1
    equal "$(count 'ranktrace::error.* 125\)')" 1
}

@test "a thread has its name, or else its start function's" {
    pthreads names
    equal "$(location_names)" "Main thread,by its creator,by prctl,echo"
    equal "$(count 'thread_name.*"by its creator"')" 1
}

@test "threads of C11 and of timers are traced although their creation is not" {
    pthreads unseen
    equal "$(count '^THREAD_CREATE')" 0
    equal "$(events '^ENTER.*"(mtx_lock|pthread_mutex_lock)"' | grep -cv '^ENTER *0 ')" 2
}

@test "a thread with the smallest stack, with filters, counters and samples" {
    needs_perf
    trace -e "$SOFTWARE" --exclude 'nothing*' --sample-counter perf::TASK-CLOCK \
        --sample-period 100000 -- "$(program pthreads.c)" small-stack
    contains "$(ranktrace check ranktrace-out)" "100,000 lock acquisitions"
}

@test "a flight recorder keeps the end of threads that lock and are sampled" {
    trace --max-size 1M --keep end --sample-rate 250 -- "$(program pthreads.c)" small-stack
    within "$(count '^THREAD_ACQUIRE_LOCK')" 1000 50000
    equal "$(sites pthread_mutex_lock | cut -d@ -f1)" lock_for_a_while
}

@test "forks and signal handlers amid threads" {
    pthreads forks 30
    equal "$(definitions '^LOCATION_GROUP ' | wc -l)" 31
}

@test "a malloc that locks, and threads that start before the tracer's constructor" {
    local early program options=(--exclude 'nothing*' --sample-rate 100)
    early=$(program locking_malloc.c -DEARLY -shared -fPIC)
    program=$(program locking_malloc.c "$early")
    ranktrace counters "$SOFTWARE" >/dev/null 2>&1 && options+=(-e "$SOFTWARE")
    trace "${options[@]}" -- "$program"
    equal "$(count '^THREAD_WAIT')" 2
    contains "$(sites pthread_mutex_lock)" realloc@
}

@test "MPI's own threads and locks are hidden unless asked for" {
    # shellcheck disable=SC2086
    trace -- $MPIRUN -n 2 "$(program paused_job.c)"
    equal "$(count 'pthread_|^THREAD_') $(location_names)" "0 Main thread,Main thread"
    is_open_mpi || return 0
    # shellcheck disable=SC2086
    trace --mpi-threads show -- $MPIRUN -n 2 "$(program paused_job.c)"
    within "$(definitions '^LOCATION ' | wc -l)" 4 20
}

@test "an interpreter's locks are hidden, and its threads are not" {
    needs /usr/bin/python3
    trace -- /usr/bin/python3 -c 'import threading; threading.Thread(target=print).start()'
    equal "$(tally) $(count _LOCK) $(count '^THREAD_BEGIN')" "pthread_create=1 0 1"
}

@test "a library that takes a lock to tell the time" {
    LD_PRELOAD="$PRELOAD $(program locking_clock.c -shared -fPIC)" RANKTRACE_CLOCK=system \
        "$(program pthreads.c)" clock
    checks_clean
    equal "$(outline)" "pthread_mutex_lock() pthread_mutex_unlock()"
}

@test "random records of threads translate to a valid archive" {
    for seed in $(seq 12); do
        rm -rf ranktrace-out
        mkdir -p ranktrace-out/run-random
        "$BUILD/tests/unit/random_threads" ranktrace-out/run-random "$seed"
        checks_clean
    done
    within "$(count '^THREAD_TASK_SWITCH')" 1 100000
}

@test "the tracer's own threading is clean under ThreadSanitizer" {
    local flags=(-g1 -fsanitize=thread -pthread) sources unused='papi_library|papi_sets'
    echo 'int main(void) { return 0; }' >empty.c
    { gcc "${flags[@]}" empty.c -o empty && ./empty; } 2>/dev/null || skip "no ThreadSanitizer here"
    [[ $PAPI_LIBS ]] && unused=papi_absent
    # The tracer is linked in, so that its probes come before the sanitizer's. MPI has no part.
    mapfile -t sources < <(printf '%s\n' "$SOURCE"/src/{common,hwc,tracer,tracer/threads}/*.c \
        "$SOURCE"/src/api/*.c | grep -Ev '/(ompt|gomp|gomp_tasks|seal|identity|'"$unused"')\.c$')
    # shellcheck disable=SC2086
    gcc "${flags[@]}" -w -include "$BUILD/config.h" -I"$SOURCE/src" -I"$BUILD/src" $PAPI_CFLAGS \
        -DBINDIR='""' -DLIBDIR='""' -DDATADIR='""' -r "${sources[@]}" -o tracer.o
    for name in pthreads user_regions; do
        gcc "${flags[@]}" -D_GNU_SOURCE -I"$SOURCE/src/api" "$SOURCE/tests/programs/$name.c" \
            tracer.o -o "$name"
    done
    export TSAN_OPTIONS=halt_on_error=1
    ranktrace counters "$SOFTWARE" >/dev/null 2>&1 && export RANKTRACE_COUNTERS=$SOFTWARE
    for mode in 'pthreads contend 4' 'pthreads at-once 20' 'pthreads in-turn 50' \
        'pthreads conditions 3' 'user_regions threads' 'user_regions pauses'; do
        rm -rf ranktrace-out
        # shellcheck disable=SC2086
        RANKTRACE_SAMPLE_RATE=100 ./$mode
        checks_clean
        within "$(count '^THREAD_BEGIN')" 1 50
    done
}
