load helpers
load traces

# in_browser SCENARIO [REPORT]: runs a scenario of tests/viewer/check.js on trace.html.
in_browser() {
    needs node "${CHROMIUM:-chromium}"
    [[ -d $SOURCE/node_modules/playwright-core ]] || skip "run 'npm ci' to get the browser's driver"
    node "$SOURCE/tests/viewer/check.js" "$1" trace.html "${@:2}"
}

@test "the page is one file, in which no name can end the data" {
    small_job
    run -0 ranktrace view "$TRACE"
    equal "$output" 'ranktrace: wrote trace.html; open it in any browser'
    run -1 grep -E 'https?:|src=|@import|^import ' trace.html
    tail -n 1 trace.html | sed 's/^<script[^>]*>//; s|</script>$||' >data.json
    run -1 grep '<' data.json
    holds '.program == "</script><b>\"=1+1" and .lists.calls.count == 6' data.json
}

@test "hover, zoom, pan, search, findings, matrix and themes work" {
    small_job
    ranktrace view "$TRACE" -o trace.html
    in_browser small
}

@test "a large trace is summarised with the report's totals, and a part of it is whole" {
    halo 200 2500000
    ranktrace report --json "$TRACE" >report.json
    ranktrace view "$TRACE"
    in_browser summarised report.json
    ranktrace view "$TRACE" --from 2ms --to 3ms --ranks 10-13
    in_browser part
}

@test "a killed job shows the calls that it was left in" {
    trace 'ranks 2; process 0 ranktrace::end cut%20short; process 1 ranktrace::end cut%20short' \
        'on 0; enter main; at 50; enter MPI_Recv f a.c 7; waits receive world 1 0; cut MPI_Recv; cut main' \
        'on 1; at 90; enter MPI_Recv f a.c 9; waits receive world 0 0; cut MPI_Recv'
    ranktrace view "$TRACE"
    in_browser killed
}

@test "a trace with no events opens" {
    trace 'ranks 1'
    ranktrace view "$TRACE"
    in_browser opens
}
