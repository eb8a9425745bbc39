# From where each call was made.

load threads

on_one_rank() {
    # shellcheck disable=SC2086
    trace -- $MPIRUN -n 1 "$@"
}

# Traces without MPI's launcher, and leaves the translation for later.
locks_without_merging() {
    rm -rf ranktrace-out
    LD_PRELOAD=$PRELOAD ./program oddities
}

@test "C: an inlined function and a shared library, from GCC and Clang" {
    local library
    library=$(program site_library.c -shared -fPIC)
    for compiler in gcc clang; do
        command -v "$compiler" >/dev/null || continue
        on_one_rank "$(OMPI_CC=$compiler MPICH_CC=$compiler program sites.c -O2 "-DBY_$compiler" "$library")"
        equal "$(sites MPI_Init)" "main@$(at sites.c 'the first call')"
        equal "$(sites MPI_Barrier | xargs)" "inlined@$(at sites.c 'the inlined call') \
call_from_library@$(at site_library.c 'first library')"
    done
}

@test "C++: names are demangled, and the standard library's inlined code is looked past" {
    on_one_rank "$(program sites.cpp -O2 -DOMPI_SKIP_MPICXX)"
    equal "$(sites MPI_Barrier)" "grid::Halo<double>::exchange(double)@$(at sites.cpp 'the call')"
    equal "$(sites pthread_mutex_lock)" \
        "grid::Halo<double>::exchange(double)@$(at sites.cpp 'the lock')"
    equal "$(location_names)" "Main thread,std::thread"
}

@test "Fortran: a procedure of a module" {
    needs "$MPIFC"
    on_one_rank "$(program sites.f90 -fno-inline)"
    equal "$(sites MPI_Barrier)" "exchange@$(at sites.f90 'the call')"
}

@test "a library that takes the place of an unloaded one has its own lines" {
    local first second
    first=$(program site_library.c -shared -fPIC)
    cp "$(program site_library.c -shared -fPIC -DSECOND)" second.so
    on_one_rank "$(program plugins.c -DWITH_MPI)" call_from_library "$first" ./second.so "$first"
    first=$(at site_library.c 'first library')
    second=$(at site_library.c 'second library')
    equal "$(otf2-print ranktrace-out/traces.otf2 | grep -o 'site_library.c:[0-9]*' | xargs)" \
        "$first $second $first"
}

@test "without debug information there is a function, and without symbols an offset" {
    strip --strip-debug "$(program pthreads.c)" -o program
    locks_without_merging
    checks_clean
    equal "$(sites pthread_mutex_trylock)" oddities
    strip program
    locks_without_merging
    checks_clean
    local site
    site=$(sites pthread_mutex_trylock)
    equal "${site%+0x*}" program
    contains "$(addr2line -e "$(program pthreads.c)" "${site#*+}")" \
        "$(at pthreads.c pthread_mutex_trylock)"
}

@test "debug information in a file of its own is found" {
    objcopy --only-keep-debug "$(program pthreads.c)" program.debug
    objcopy --strip-all --add-gnu-debuglink=program.debug "$(program pthreads.c)" program
    locks_without_merging
    checks_clean
    equal "$(sites pthread_mutex_trylock)" "oddities@$(at pthreads.c pthread_mutex_trylock)"
}

@test "a program that has been rebuilt or removed gives offsets, never lines" {
    for id in sha1 none; do
        cp "$(program pthreads.c "-Wl,--build-id=$id")" program
        locks_without_merging
        cp "$(program pthreads.c "-Wl,--build-id=$id" -O0)" program
        checks_clean
        equal "$(sites pthread_mutex_trylock | sed 's/0x[0-9a-f]*$//')" program+
    done
    locks_without_merging
    rm program
    checks_clean
    equal "$(sites pthread_mutex_trylock | sed 's/0x[0-9a-f]*$//')" program+
}
