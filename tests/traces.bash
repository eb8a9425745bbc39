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
