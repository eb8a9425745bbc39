# The tracers that are compared, each as a prefix to a rank's command. Add more with
#     make bench PEERS='NAME=PREFIX;NAME=PREFIX'

# shellcheck source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

declare -A prefix=([untraced]=env [ranktrace]="env LD_PRELOAD=$PRELOAD")
peers=()
if [[ $MPI_NAME == Open* ]] && command -v eztrace >/dev/null; then
    peers=(EZTrace)
    prefix[EZTrace]="env EZTRACE_BUFFER_SIZE=16777216 eztrace -t openmpi"
fi
IFS=';' read -ra given <<<"${PEERS:-}"
for peer in "${given[@]}"; do
    peers+=("${peer%%=*}")
    # shellcheck disable=SC2034
    prefix[${peer%%=*}]=${peer#*=}
done

# build SOURCE [FLAGS...]: builds a program of bench/ here, under its own name.
build() {
    local file=$1 compiler=$MPICC
    shift
    [[ $file == *.c ]] || compiler=$MPIFC
    $compiler -w -g -O2 -pthread "$SOURCE/bench/$file" -o "${OUTPUT:-${file%.*}}" "$@"
}

# in_turns RUNS TRACERS FUNCTION ARGUMENTS...: calls FUNCTION TRACER ARGUMENTS... for each tracer
# in turn, so that all meet the same noise. It prints "NAME NUMBER" lines, kept in results.TRACER.
in_turns() {
    local runs=$1 tracers=$2 function=$3 tracer
    shift 3
    rm -f results.*
    for ((; runs > 0; runs--)); do
        for tracer in $tracers; do
            rm -rf ranktrace-out ./*_trace
            "$function" "$tracer" "$@" >>"results.$tracer"
        done
    done
}

# The size of the event files below this folder, whoever wrote them.
event_bytes() {
    find . -name '*.evt' -printf '%i %s\n' | sort -u | awk '{ sum += $2 } END { print sum + 0 }'
}

# result TRACER NAME: the least of the runs, which is the one that noise touched least.
result() {
    awk -v name="$2" '$1 == name && (!runs++ || $2 < least) { least = $2 } END { print least }' \
        "results.$1"
}

# added TRACER NAME
added() {
    calculate '%.4f' "$(result "$1" "$2") - $(result untraced "$2")"
}
