# Unmodified programs from Debian.
load mpi

@test "LAMMPS, with counters, has the messages and calls that Score-P finds" {
    melt=/usr/share/lammps/examples/melt/in.melt
    uses_our_mpi "$(command -v lmp)"
    [[ -f $melt ]] || skip "lammps-examples is not installed"
    ranktrace run -e perf::TASK-CLOCK,perf::PAGE-FAULTS -- "$MPIRUN" -n 2 lmp -in $melt >log
    checks_clean
    is_whole
    equal "$(matched)" "2112 60147408"
    equal "$(count '^ENTER .*"MPI_Allreduce"') $(count '^ENTER .*"MPI_Wait"')" "180 2034"
    (($(count '^METRIC .*TASK-CLOCK.*PAGE-FAULTS') >= $(count '^(ENTER|LEAVE) ')))
    contains "$(events call_site | sort -u)" 'LAMMPS_NS::CommBrick::forward_comm(int)'

    needs vite xvfb-run
    xvfb-run -a vite ranktrace-out/traces.otf2 -e picture.svg &>log
    # Arrowheads, states, and the steps of the counters' curves.
    equal "$(grep -c '<polygon' picture.svg)" 2112
    (($(grep -c '<rect' picture.svg) > 20 && $(grep -c '<line' picture.svg) > 10000))
}

@test "hpcc's millions of polls fit in a small trace" {
    uses_our_mpi "$(command -v hpcc)"
    # A small problem, on a grid of one by two.
    sed -E 's/^[0-9]+( +Ns)/500\1/; s/^[0-9]+( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    ranktrace run -- "$MPIRUN" -n 2 hpcc
    grep -q '^Success=1' hpccoutf.txt
    checks_clean
    is_whole
    (($(count 'ranktrace::calls') > 0))
    (($(du -smL ranktrace-out/traces | cut -f1) < 40))
}

@test "Elk, a Fortran code with MPI and OpenMP" {
    uses_our_mpi "$(command -v elk-lapw)"
    sed "s|'../../../species/'|'/usr/share/elk-lapw/species/'|" \
        /usr/share/doc/elk-lapw/examples/basic/Al/elk.in >elk.in
    printf '\nmaxscl\n2\n' >>elk.in
    OMP_NUM_THREADS=1 ranktrace run -- "$MPIRUN" -n 2 elk-lapw >log
    checks_clean
    is_whole
    (($(count '^MPI_COLLECTIVE_END .*ALLREDUCE.*Sent: [1-9]') > 0))
    equal "$(count '^ENTER .*"MPI_(Init|Finalize)"')" 4
}
