# For tests that describe a trace in words; tests/unit/write_trace.c explains them.

# trace [DESCRIPTION...]: writes $TRACE anew, from the arguments or else from standard input.
TRACE=made/traces.otf2
trace() {
    rm -rf "$(dirname "$TRACE")"
    if (($#)); then
        printf '%s\n' "$@" | "$BUILD/tests/unit/write_trace" "$(dirname "$TRACE")"
    else
        "$BUILD/tests/unit/write_trace" "$(dirname "$TRACE")"
    fi
}

# halo RANKS RECORDS: writes $TRACE as a made-up halo exchange of that size.
halo() {
    rm -rf "$(dirname "$TRACE")"
    "$BUILD/bench/halo_trace" "$(dirname "$TRACE")" "$@"
}

# A region's name that is markup, a formula, not ASCII and a terminal's command, in write_trace's
# escapes. The second name is not UTF-8.
# shellcheck disable=SC2034
ODD_NAME='</script><b>"=1+1' ODDER_NAME='=caf%E9%1B[31m%0A<!--' ACCENTED_NAME='%C3%A9t%C3%A9%C2%9B'

# A small job with a bit of everything, in which rank 0 waits 400 us for rank 1.
small_job() {
    trace "$(cat <<END
ranks 2; counter cycles total - 0; counter power total J -6 host
process 0 ranktrace::program $ODD_NAME; process 1 ranktrace::diagnostic::0 $ODDER_NAME
on 0; metric cycles 0; enter $ODD_NAME main $ODD_NAME 3; at 100; metric cycles 200
enter MPI_Recv solve src/solver.c 12; at 600; recv 1 world 5 64; metric cycles 300; leave MPI_Recv
at 700; sample relax src/relax.c 8 main src/main.c 3; at 1000; leave $ODD_NAME
on 1; enter $ODDER_NAME; at 200; leave $ODDER_NAME; enter $ACCENTED_NAME; at 300; leave $ACCENTED_NAME
at 500; enter MPI_Send solve src/solver.c 20; send 0 world 5 64; at 550; leave MPI_Send
at 900; polls MPI_Test 7; at 1000; leave MPI_Test
on 0.99; metric power 0; at 1000; metric power 50000
END
    )"
}

# line_of COMMENT FILE: the line of a test program whose comment has these words.
line_of() {
    grep -n "//.*$1" "$SOURCE/tests/programs/$2" | tail -n 1 | cut -d: -f1
}

# holds FILTER [FILE]: the jq filter gives true for the JSON in the file.
holds() {
    local definitions='def near(wanted; share): (. - wanted | fabs) <= share * (wanted | fabs);
        def near(wanted): near(wanted; 1e-9);'
    jq -e "$definitions $1" "${2:-report.json}" >/dev/null || {
        printf 'does not hold: %s\n' "$1" >&2
        jq -c . "${2:-report.json}" | cut -c-6000 >&2
        return 1
    }
}
