load mpi

story() {
    records '(ENTER|MPI_I?SEND|MPI_I?RECV|MPI_COLLECTIVE_END)'
}

same_as_c() {
    local fortran
    traced_whole 2 same.c >c.output
    story >c.story
    equal "$(matched) $(grep -c ENTER c.story)" "4 56 46"
    rm -r ranktrace-out
    $MPIFC --version >/dev/null || skip "$MPIFC does not work"
    fortran=$(program mpi/same.F90 -DBINDING="$1" -fallow-argument-mismatch -ffree-line-length-none)
    equal "$(preloaded 2 "$fortran")" "$($MPIRUN -n 2 "$fortran")"
    equal "$($MPIRUN -n 2 "$fortran")" "$(head -1 c.output)"
    checks_clean
    diff -u c.story <(story)
    # Every call comes from the program's own lines, not from the binding's.
    equal "$(count 'call_site.*same\.F90:')" 46
}

@test "mpif.h gives the same trace as C" {
    same_as_c 77
}

@test "use mpi gives the same trace as C" {
    same_as_c 90
}

@test "use mpi_f08 gives the same trace as C" {
    same_as_c 2008
}

@test "mpi4py's objects and buffers are messages" {
    uses_our_mpi "$(/usr/bin/python3 -c 'import importlib.util as u; print(u.find_spec("mpi4py.MPI").origin)')"
    equal "$(preloaded 2 /usr/bin/python3 "$SOURCE/tests/programs/mpi/objects.py")" 42
    checks_clean
    is_whole
    equal "$(records 'MPI_I?RECV' | cut -d' ' -f1-3,5 | xargs)" "1 MPI_IRECV 0 1 1 MPI_RECV 0 2"
    equal "$(count '^ENTER .*"MPI_Mrecv"')" 1
}

@test "an MPI that a plug-in brings with it is traced" {
    preloaded 2 "$(COMPILER=$CC program mpi/late.c)" "$(program mpi/plugin.c -shared -fPIC)" exchange
    checks_clean
    equal "$(matched)" "2 8"
}

@test "functions that are looked up in libmpi by name are traced" {
    preloaded 2 "$(COMPILER=$CC program mpi/late.c)" "$(mpi_library "$(program mpi/same.c)")" \
        MPI_Init MPI_Finalize
    checks_clean
    equal "$(records ENTER | xargs)" \
        "0 ENTER MPI_Init 0 ENTER MPI_Finalize 1 ENTER MPI_Init 1 ENTER MPI_Finalize"
}

@test "another PMPI tool still sees its calls, which are recorded once" {
    tool=$(program mpi/other_tool.c -shared -fPIC)
    run -0 preloaded 2 "$(program mpi/p2p.c "$tool")" modes
    equal "$(grep -o 'the other tool' <<<"$output" | wc -l)" 2
    checks_clean
    equal "$(count '^ENTER .*"MPI_Barrier"') $(count '^ENTER .*"MPI_Comm_rank"')" "2 2"
}

@test "a build for the wrong MPI says so once, and the job runs" {
    is_open_mpi && other=mpich || other=openmpi
    needs "mpicc.$other"
    run -0 --separate-stderr env -u LD_LIBRARY_PATH "mpirun.$other" -n 2 env LD_PRELOAD="$PRELOAD" \
        "$(COMPILER=mpicc.$other program mpi/same.c)"
    equal "$output" "twin 6 8 2"
    # shellcheck disable=SC2154
    equal "${#stderr_lines[@]}" 1
    contains "${stderr_lines[0]}" "ranktrace: this ranktrace was built for $MPI_NAME, but the program uses"
}

@test "every function in mpi.h is wrapped" {
    # The compiler lists them, so that this does not share a parser with the generator.
    needs gcc
    # shellcheck disable=SC2086
    gcc $MPI_CFLAGS -aux-info declared -fsyntax-only -x c - <<<'#include <mpi.h>'
    grep ' extern ' declared | grep -oE '\bP?MPIX?_[A-Za-z0-9_]+ \([^*]' | sed 's/(.*//' | tr -d ' ' | sort -u >wanted
    (($(wc -l <wanted) > 700))
    nm -D --defined-only "$PRELOAD" | awk '{ print $3 }' | sort >exported
    # Fortran bindings convert handles through these all the time. The MPI_ names are wrapped.
    equal "$(comm -23 wanted exported |
        grep -vE '^PMPI_.*_(c2f|f2c|c2f08|f082c|f2f08|f082f|toint|fromint)$')" ""
}
