# The region API, instrumented functions, pauses and filters.

load threads

user_regions() {
    trace "${@:2}" -- "$(with_api user_regions.c)" "$1"
}

instrumented() {
    trace "${@:2}" -- "$(with_api instrumented.c -finstrument-functions)" "$1"
}

job() {
    # shellcheck disable=SC2086
    trace "${@:2}" -- $MPIRUN -n 2 "$(program paused_job.c)" $1
}

@test "named regions nest, with their call sites and metrics" {
    user_regions nest
    equal "$(outline)" "outer(step 0() step 1())"
    equal "$(sites 'step 1')" "visit@$(at user_regions.c 'the visit')"
    equal "$(events '^METRIC.*residual' | sed 's/.*; //; s/)//' | xargs)" "0.5 0.25"
}

@test "the program's metrics stand beside counters" {
    needs_perf
    user_regions nest -e 'perf::TASK-CLOCK;perf::PAGE-FAULTS' --counter-turn 1us
    equal "$(count '^METRIC.*residual')" 2
    within "$(count '^METRIC.*PAGE-FAULTS')" 1 100
}

@test "thousands of the program's metrics leave room for counters" {
    user_regions metrics -e 'os::cpu_time;os::page_faults' --counter-turn 0
    equal "$(count '^METRIC.*"level ')" 5000
    # At the start of the turn, at the region's ENTER and LEAVE, and at the thread's end.
    equal "$(count '^METRIC.*os::page_faults')" 4
}

@test "a process's own archive defines its metrics and its counters in order" {
    RANKTRACE_COUNTERS='os::cpu_time;os::page_faults' RANKTRACE_COUNTER_TURN=0 LD_PRELOAD=$PRELOAD \
        "$(with_api user_regions.c)" metrics
    checks_clean
    otf2-print --silent -Werror ranktrace-out/run-*/*/process.otf2
}

@test "without the tracer the API does nothing" {
    "$(with_api user_regions.c)" pauses
    equal "$(ls)" ""
}

@test "regions that are misused still nest" {
    user_regions misuse
    equal "$(outline | sed -E 's/x{4000}/LONG/')" "outer(inner()!) LONG() never ended()!"
}

@test "threads that bring new names at once agree on them" {
    user_regions threads --include user
    equal "$(tally | tr , '\n' | cut -d= -f2 | uniq -c | xargs)" "2000 4"
}

@test "a pause hides what begins in it, and ends what began before" {
    user_regions pauses
    equal "$(outline)" "across(pthread_mutex_lock() first() pthread_mutex_unlock() second())"
    equal "$(count '^THREAD_ACQUIRE_LOCK') $(count cut_short) $(count '^METRIC')" "1 0 0"
    equal "$(count '^MEASUREMENT_ON_OFF +0 ')" 2
    instrumented pauses
    equal "$(outline)" "main(pauses(recurse(leaf() leaf() leaf())))"
}

@test "MPI_Pcontrol pauses and resumes" {
    job pause
    equal "$(count '^ENTER.*MPI_Barrier') $(count '^MPI_SEND') $(count '^MEASUREMENT')" "4 4 4"
}

@test "instrumented functions have their names, files and lines" {
    instrumented plain
    equal "$(outline)" "main(plain(descend(descend(leaf()) leaf())))"
    local place
    place=$(at instrumented.c 'the recursive function')
    definitions "^REGION.*\"descend\".*/${place%:*}\".*Begin: ${place#*:},"
}

@test "longjmp ends the functions, calls and regions that it leaves" {
    instrumented jumps
    equal "$(outline)" "main(jumps(middle(abandoned(jump())) roomy()))"
    trace -- "$(with_api instrumented.c -finstrument-functions -O2 -D_FORTIFY_SOURCE=2 -fno-inline)" jumps
    equal "$(outline)" "main(jumps(middle(abandoned(jump())) roomy()))"
    instrumented interrupted-wait
    equal "$(outline)" "main(interrupted_wait(sem_wait(on_alarm(jump())) roomy()))"
}

@test "recording goes on after a signal handler has jumped out of a probe" {
    instrumented interrupted-probes --exclude leaf,on_alarm,jump
    equal "$(outline)" "main(interrupted_probes($(yes 'roomy()' | head -100 | xargs)))"
}

@test "an error handler may jump out of a call to MPI" {
    # shellcheck disable=SC2086
    trace -- $MPIRUN -n 1 "$(program jumping_handler.c -finstrument-functions)"
    contains "$(outline)" "fail(MPI_Send()) recover() MPI_Finalize()"
}

@test "pthread_exit leaves nothing open for the next thread" {
    instrumented exits
    local life='quitter(quit(pthread_exit())!)!'
    equal "$(outline $((1 << 32)))" "$life $life"
}

@test "an exception ends what it passes through, whichever compiler built it" {
    local expected='main(catch_one(work::attempt(guarded(work::fail())) work::recover()))'
    needs clang++
    for compiler in g++ clang++; do
        trace -- "$(COMPILER=$compiler with_api thrown.cpp -finstrument-functions -O0)"
        equal "$(outline)" "$expected"
    done
    # Here the functions that it passes through are inlined into the one that catches it.
    trace --exclude user -- "$(COMPILER=clang++ with_api thrown.cpp -finstrument-functions -O2)"
    equal "$(outline)" 'main(catch_one(work::attempt(work::fail()) work::recover()))'
}

@test "exceptions work in a plug-in that brings the C++ library, also while sampling" {
    local plugin
    plugin=$(COMPILER=g++ with_api thrown.cpp -shared -fPIC)
    trace --sample-rate 100 -- "$(program plugins.c)" main "$plugin"
    equal "$(outline)" "guarded()"
}

@test "a region may begin in one function and end in another" {
    instrumented crossing
    equal "$(outline)" \
        "main(crossing(start_timer(timed()) timed(leaf() stop_timer()) stop_timer()))"
}

@test "filters take families and patterns, however they are typed" {
    for list in 'step*' ' STEP 0 , step 1,' $'"step ?"\r\n' 'nothing;step\ [01]'; do
        user_regions nest --exclude "$list"
        equal "$(outline)" "outer()"
    done
    user_regions nest --include 'outer residual'
    equal "$(outline) $(count ^METRIC)" "outer() 2"
    user_regions nest --include user --exclude 'outer,resid*'
    equal "$(outline) $(count ^METRIC)" "step 0() step 1() 0"
}

@test "filters apply to instrumented functions" {
    instrumented plain --exclude "$(seq -s, -f 'function_%g' 1000),desc*"
    equal "$(outline)" "main(plain(leaf() leaf()))"
    instrumented crossing --exclude functions
    equal "$(outline)" "timed()"
    trace --include work::fail -- "$(COMPILER=g++ with_api thrown.cpp -finstrument-functions -O0)"
    equal "$(outline)" "work::fail()"
}

@test "filters keep locks and threads whole" {
    trace --exclude pthread -- "$(program pthreads.c)" conditions
    equal "$(count '^ENTER|_LOCK') $(count '^THREAD_WAIT')" "0 2"
    trace --exclude 'pthread_mutex_unlock,condition' -- "$(program pthreads.c)" conditions
    equal "$(count 'unlock|_cond_|cut_short') $(count '^ENTER.*mutex_lock')" "0 2"
    trace --exclude pthread_mutex_lock -- "$(program pthreads.c)" conditions
    equal "$(count _LOCK)" 0
}

@test "filters keep MPI's messages whole" {
    job '' --exclude MPI_Send,request
    equal "$(count '^ENTER.*MPI_(Send|Wait)') $(count '^MPI_SEND') $(count '^MPI_IRECV ')" "0 6 6"
    job '' --include collective
    equal "$(tally)" MPI_Barrier=6
}

@test "the examples in C and Fortran" {
    local link=(-L"$BUILD/lib" "-Wl,-rpath,$BUILD/lib" -lranktrace-api)
    needs gfortran
    $CC -g -I"$SOURCE/src/api" "$SOURCE/examples/regions.c" "${link[@]}" -o c
    gfortran -g "$SOURCE/src/api/ranktrace.f90" "$SOURCE/examples/regions.f90" "${link[@]}" -o f
    for example in ./c ./f; do
        equal "$($example)" 1.4142
        trace -- "$example"
        equal "$(outline) $(count '^METRIC.*residual')" "solve(step() step() step()) 3"
    done
    equal "$(sites solve | cut -d@ -f2)" "$(at "$SOURCE/examples/regions.f90" "begin('solve')")"
}

# reaches_the_api COMMAND...
reaches_the_api() {
    export LD_LIBRARY_PATH=$BUILD/lib
    within "$("$@" | cut -d' ' -f1)" 100 5000
    trace --include user -- "$@"
    equal "$(tally) $(count '^METRIC.*"page faults"')" "touch pages=1 1"
}

@test "the commands in the manual run" {
    needs_perf
    needs gfortran pkg-config javac
    [[ -e /usr/share/java/jna.jar ]] || skip "JNA is not installed"
    ln -s "$SOURCE/examples" examples
    cp "$(with_api "../../examples/regions.c")" app
    # The build tree stands in for an installation.
    sed "s|^libdir=.*|libdir=$BUILD/lib|; s|^includedir=.*|includedir=$SOURCE/src/api|" \
        "$BUILD/src/api/ranktrace.pc" >ranktrace.pc
    # shellcheck disable=SC2016
    sed -n '/^```sh/,/^```/{/^```/!p}' "$SOURCE"/docs/{threads,regions}.md |
        sed "s|^mpicc|$MPICC|; s|mpirun|$MPIRUN|; s|python3|/usr/bin/&|" >commands
    PKG_CONFIG_PATH=$PWD bash -e commands
    equal "$(find ranktrace-out -name 'run-*' | wc -l)" "$(grep -c '^ranktrace run' commands)"
}

@test "the example in Python" {
    needs_perf
    needs /usr/bin/python3
    reaches_the_api /usr/bin/python3 "$SOURCE/examples/regions.py"
}

@test "the example in Java" {
    local jna=/usr/share/java/jna.jar
    needs_perf
    needs javac
    [[ -e $jna ]] || skip "JNA is not installed"
    javac -cp "$jna" -d . "$SOURCE/examples/Regions.java"
    reaches_the_api java -cp "$jna:." Regions
}
