#!/usr/bin/env bash
# The merge, on jobs that are synthesised through the tracer's journal writer.
# shellcheck source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

ulimit -n 1024
cores=$(nproc)
calls_per_round=5

# synthesise RANKS HOSTS COMMUNICATORS ROUNDS finished|killed
synthesise() {
    rm -rf job
    "$BUILD/bench/synthesise_ranks" job/run-a "$@"
    sync --file-system job
}

# Sets `seconds` and `megabytes` to the medians of three first merges.
merge_afresh() {
    for turn in 1 2 3; do
        mkdir "job/old$turn"
        measure ranktrace merge job
        mv job/run-a/traces* "job/old$turn"
    done >samples
    seconds=$(cut -d' ' -f1 samples | median)
    megabytes=$(cut -d' ' -f2 samples | median)
}

many_ranks() {
    local hosts_of=$1 smaller
    for ranks in 1000 10000; do
        synthesise "$ranks" $((hosts_of ? ranks / hosts_of : 1)) 50 10 finished
        merge_afresh
        smaller=${smaller:-$seconds}
        printf '%6d ranks %8.2f s %6.0f MB %6.1f times the smaller\n' "$ranks" "$seconds" \
            "$megabytes" "$(calculate %f "$seconds / $smaller")"
    done
}

one_host() {
    heading "Ranks with 50 communicators each, on one host (at most 10 s, 1 GB and 12 times)"
    many_ranks 0
}

many_hosts() {
    heading "The same with 10 ranks a host, whose clocks are fitted"
    many_ranks 10
}

events() {
    heading "Eight finished ranks on one host (the time must not grow)"
    for rounds in 10 200000; do
        synthesise 8 1 0 "$rounds" finished
        merge_afresh
        printf '%8d calls a rank %8.1f ms\n' $((rounds * calls_per_round)) \
            "$(calculate %f "$seconds * 1000")"
    done
}

# per_call CALLS
per_call() {
    printf '%8d calls %6.0f ns a call on each of %d cores %6.0f MB\n' "$1" \
        "$(calculate %f "$seconds * 1e9 * $cores / $1")" "$cores" "$megabytes"
}

recovery() {
    local ranks=$((4 * cores)) rounds=200000
    heading "Recovery of killed ranks (at most 150 ns a call on each core)"
    synthesise "$ranks" 1 0 "$rounds" killed
    read -r seconds megabytes < <(measure ranktrace merge job)
    per_call $((ranks * rounds * calls_per_round))
}

fitting() {
    local ranks=$((2 * cores))
    heading "Fitting clocks, where every call involves another host"
    for rounds in 40000 400000; do
        synthesise "$ranks" "$ranks" 0 "$rounds" finished
        merge_afresh
        per_call $((ranks * rounds * calls_per_round))
    done
}

for part in ${MERGE_BENCH:-one_host many_hosts events recovery fitting}; do
    "$part"
done
