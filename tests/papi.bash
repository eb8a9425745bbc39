# Gets PAPI itself to read the kernel's software events, for the tests and the benchmarks.

papi_reads_perf() {
    [[ $(ranktrace counters 2>/dev/null) =~ perf_event\ +on ]]
}

# If PAPI's libpfm does not know this processor, the other PAPI's may.
make_papi_read_perf() {
    papi_reads_perf && return
    mkdir -p newer-libpfm
    ln -sf "${OTHER_PAPI:-}/lib/libpfm.so.4" newer-libpfm/
    export LD_LIBRARY_PATH=$PWD/newer-libpfm${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    papi_reads_perf
}

# Defines ALL_FAULTS, which only PAPI_read can compute. PAPI wants to be told the processor.
define_derived_event() {
    export PAPI_USER_EVENTS_FILE=$PWD/user-events
    {
        papi_component_avail | sed -n 's/.*PMUs supported://p' | tr -s ', ' '\n' | sed -n 's/./CPU,&/p'
        echo EVENT,ALL_FAULTS,DERIVED_ADD,perf::MINOR-FAULTS,perf::MAJOR-FAULTS
    } >"$PAPI_USER_EVENTS_FILE"
    # It exits with 0 even when it cannot count.
    [[ $(papi_command_line ALL_FAULTS 2>&1) == *'Successfully added: ALL_FAULTS'* ]]
}
