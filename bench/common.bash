# Sourced by every benchmark. Each runs in a scratch folder, with the build on PATH.

set -euo pipefail
# shellcheck source=/dev/null
source "${BENCH_BUILD:?run the benchmarks with make bench}/tests/build.env"

export PATH="$BUILD/bin:$PATH" LC_ALL=C
export PRELOAD="$BUILD/lib/libranktrace.so"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=^openib,ofi,uct OMPI_MCA_osc=^ucx
unset "${!RANKTRACE_@}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

heading() {
    printf '\n== %s\n' "$*"
}

# The median of the numbers on standard input.
median() {
    sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# calculate FORMAT EXPRESSION
calculate() {
    awk "BEGIN { printf \"$1\", $2 }"
}

# measure COMMAND...: prints its seconds and its peak memory in MB.
measure() {
    local start=$EPOCHREALTIME
    /usr/bin/time -f %M -o "$scratch/peak" "$@" >/dev/null 2>"$scratch/errors" ||
        { cat "$scratch/errors" >&2 && return 1; }
    calculate '%.4f %.1f\n' "$EPOCHREALTIME - $start, $(<"$scratch/peak") / 1024"
}
