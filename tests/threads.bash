# Shared by the tests of threads, OpenMP, regions, call sites and samples.

load counters

export OMP_WAIT_POLICY=passive

# trace [OPTIONS] -- COMMAND...: traces into a fresh ranktrace-out, which must check clean.
trace() {
    rm -rf ranktrace-out
    ranktrace run "$@" && checks_clean
}

# outline [LOCATION]: its regions on one line, as "outer(inner() inner())". One that was cut short
# ends in "!".
outline() {
    otf2-print -L "${1:-0}" ranktrace-out/traces.otf2 | awk '
        function put(text) { line = line text }
        $1 == "ENTER" { split($0, part, "\""); sub(/\(.*/, "", part[2]); put(last == "LEAVE" ? " " : ""); put(part[2] "(") }
        $1 == "LEAVE" { put(")") }
        $1 ~ /^(ENTER|LEAVE)$/ { last = $1 }
        $1 ~ /^[A-Z_]+$/ && $1 != "ADDITIONAL" { event = $1 }
        event == "LEAVE" && /ranktrace::cut_short/ { put("!") }
        END { print line }'
}

# tally: how often each region is entered, as "name=count", sorted, on one line.
tally() {
    events '^ENTER' | cut -d'"' -f2 | LC_ALL=C sort | uniq -c |
        sed -E 's/^ *([0-9]+) (.*)/\2=\1/' | paste -sd,
}

# sites REGION: the different places that it is called from.
sites() {
    otf2-print ranktrace-out/traces.otf2 | grep -A1 -E "^ENTER.*Region: \"$1\"" |
        sed -n 's/.*CALLING_CONTEXT; "\(.*\)" <.*/\1/p' | awk '!seen[$0]++'
}

# at FILE TEXT: "FILE:LINE" for the line of a test program that has TEXT.
at() {
    local file=$1
    [[ $file == /* ]] || file=$SOURCE/tests/programs/$1
    echo "${file##*/}:$(grep -n -m1 -F -- "$2" "$file" | cut -d: -f1)"
}

location_names() {
    definitions '^LOCATION ' | cut -d'"' -f2 | paste -sd,
}
