#!/usr/bin/env bash
# report, check, view and export beside otf2-print, which only reads, and the page in Chromium.
# ANALYSIS_CASES overrides the list of RANKS:RECORDS.
# shellcheck source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

trace=made/traces.otf2
ulimit -n "$(ulimit -Hn)" # otf2-print opens every location at once

# row NAME COMMAND...: the median of $runs runs, and its ratio to $reading.
row() {
    local run megabytes
    for ((run = 0; run < runs; run++)); do
        measure "${@:2}"
    done >measured
    seconds=$(cut -d' ' -f1 measured | median)
    megabytes=$(cut -d' ' -f2 measured | sort -g | tail -n 1)
    printf '%-22s %8.3f s %6.2f x %7.0f MB\n' "$1" "$seconds" \
        "$(calculate %f "$seconds / ${reading:-$seconds}")" "$megabytes"
}

time_page() {
    local opened usual longest
    printf 'page: %s MB' "$(calculate %.1f "$(stat -c %s page.html) / 1e6")"
    if command -v "${CHROMIUM:-chromium}" >/dev/null && [[ -d $SOURCE/node_modules/playwright-core ]]; then
        read -r opened usual longest < <(node "$SOURCE/tests/viewer/time.js" page.html)
        echo ", opens in $opened s; a frame of zooming takes $usual ms, and $longest ms at most"
    else
        echo "; opening it needs Chromium and 'npm ci'"
    fi
}

for case in ${ANALYSIS_CASES:-4:10000 1:10000000 4:10000000 1000:10000000 4:100000000 1000:100000000}; do
    ranks=${case%:*} records=${case#*:}
    heading "Analysis of $records records on $ranks ranks (time, ratio to otf2-print, peak memory)"
    rm -rf made
    "$BUILD/bench/halo_trace" made "$ranks" "$records"
    sync -f made
    runs=$((records > 10000000 ? 1 : 3)) reading=
    row 'otf2-print --silent' otf2-print --silent "$trace"
    reading=$seconds
    row report ranktrace report "$trace"
    runs=1
    row view ranktrace view "$trace" -o page.html
    row check ranktrace check "$trace"
    row 'export chrome' ranktrace export --format chrome "$trace"
    row 'export csv' ranktrace export --format csv "$trace"
    time_page
done
