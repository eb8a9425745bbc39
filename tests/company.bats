load mpi

# unnoticed PROGRAM HABIT: with counters running, it does as it does untraced, and its trace is whole.
unnoticed() {
    local untraced
    untraced=$($MPIRUN -n 1 "$@")
    RANKTRACE_COUNTERS=perf::TASK-CLOCK,os::page_faults run -0 --separate-stderr preloaded 1 "$@"
    equal "$output" "$untraced"
    checks_clean
    is_whole
    equal "$(count '^LEAVE .*"MPI_Barrier"') $(count '^PROGRAM_BEGIN')" "30000 1"
}

@test "fork, vfork, system, popen and posix_spawn" {
    unnoticed "$(program company.c)" children
    equal "$(xargs <<<"$output")" "fork 1 vfork 2 system 3 popen piped spawn 4 done"
    equal "$(count MPI_Wtick)" 0
}

@test "a program that closes every descriptor and reuses the numbers" {
    unnoticed "$(program company.c)" descriptors
    contains "$output" "own file has 0 bytes"
}

@test "a program that changes directory" {
    unnoticed "$(program company.c)" directory
}

@test "a program that overwrites its environment" {
    RANKTRACE_DIR=$PWD/ranktrace-out unnoticed "$(program company.c)" environment
}

@test "a program's signal handlers may call MPI, and see no child of ours" {
    unnoticed "$(program company.c)" signals
    equal "$output" "done"
}

@test "calls before main, after main and after MPI_Finalize" {
    unnoticed "$(program company.c)" outside_main
    equal "$(records ENTER | tail -2 | xargs)" "0 ENTER MPI_Finalize 0 ENTER MPI_Finalized"
}

@test "a program with its own malloc" {
    unnoticed "$(program company.c "$SOURCE/tests/programs/own_malloc.c")" none
}

@test "a program built with AddressSanitizer" {
    ASAN_OPTIONS=detect_leaks=0 unnoticed "$(program company.c -fsanitize=address)" none
}

@test "a library's static destructor calls MPI" {
    $MPICC "$(program last_word.cpp -shared -fPIC -DOMPI_SKIP_MPICXX)" -o ends_late
    preloaded 2 ./ends_late
    checks_clean
    is_whole
    equal "$(count '^LEAVE .*"MPI_(Barrier|Finalize)"')" 4
}

@test "preloaded into the shell, the launcher and a wrapper, it traces the ranks alone" {
    printf '#!/bin/bash\nhostname >/dev/null\ncd /\n"$@"\n' >wrapper
    chmod +x wrapper
    LD_PRELOAD=$PRELOAD run -0 bash -c "$MPIRUN -n 2 ./wrapper $(program mpi/p2p.c) modes; true"
    equal "$output" ""
    checks_clean
    equal "$(matched) $(count '^PROGRAM_BEGIN')" "8 144 2"
}

@test "an MPI program needs no launcher" {
    LD_PRELOAD=$PRELOAD "$(program company.c)" none
    checks_clean
    is_whole
    equal "$(count '^LEAVE .*"MPI_Barrier"') $(count '^PROGRAM_BEGIN')" "30000 1"
}

@test "with no MPI, the trace holds the processes that ran" {
    run -3 ranktrace run -- sh -c 'sleep 0; (cd / && /bin/true); exit 3'
    checks_clean
    equal "$(records PROGRAM_BEGIN | cut -d'"' -f2 | sort | xargs)" "sh sleep true"
}

@test "a program that starts with no standard output does not write to the journal" {
    LD_PRELOAD=$PRELOAD run ! bash -c 'exec /bin/echo words >&-'
    checks_clean
}

@test "the environment and the arguments stay out of the trace" {
    SECRET=swordfish ranktrace run -- "$MPIRUN" -n 2 "$(program mpi/p2p.c)" modes swordfish
    run -1 grep -r swordfish ranktrace-out
}

@test "the library needs only libc, and exports only what it intercepts" {
    equal "$(objdump -p "$PRELOAD" | awk '$1 == "NEEDED" && $2 !~ /^(ld-|lib(dl|pthread|rt)\.)/ { print $2 }')" \
        libc.so.6
    nm -D --defined-only "$PRELOAD" | awk '{ sub(/@.*/, "", $3); print $3 }' | sort -u >ours
    nm -D --defined-only "$(ldd "$PRELOAD" | awk '/libc\.so/ { print $3 }')" |
        awk '{ sub(/@.*/, "", $3); print $3 }' | sort -u >libc
    equal "$(comm -23 ours libc | grep -viE '^(p?mpix?|gomp|g?ompt?|ranktrace|papi_sde|__cyg|__cxa|__asan|glibc)_')" ""
}

@test "a bad setting is one message, and the job is traced with the default" {
    RANKTRACE_POLLS=folded RANKTRACE_COUNTER=x run -0 preloaded 2 "$(program mpi/p2p.c)" modes
    equal "$(sort <<<"$output")" "ranktrace: RANKTRACE_COUNTER is not a setting; the nearest is RANKTRACE_COUNTERS
ranktrace: RANKTRACE_POLLS cannot be 'folded': expected fold|keep"
    equal "$(matched)" "8 144"
}
