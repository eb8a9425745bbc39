# Loaded by every test file. Each test starts in an empty folder, with the build on PATH.

bats_require_minimum_version 1.5.0
# shellcheck source=/dev/null
source "${TEST_BUILD:?run the tests with make check}/tests/build.env"

export PATH="$BUILD/bin:$PATH"
export PRELOAD="$BUILD/lib/libranktrace.so"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# More ranks than cores, in Open MPI 4 and 5, without spinning or searching for networks.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=^openib,ofi,uct OMPI_MCA_osc=^ucx

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# program FILE [FLAGS...]: builds tests/programs/FILE with the MPI compiler for its language, or
# with $COMPILER, and prints the result's path. Programs that do not call MPI do not link to it.
program() {
    local file="$SOURCE/tests/programs/$1" compiler folder result
    shift
    case $file in
    *.c) compiler=${COMPILER:-$MPICC} ;;
    *.cpp) compiler=${COMPILER:-$MPICXX} ;;
    *) compiler=${COMPILER:-$MPIFC} ;;
    esac
    folder="$BATS_SUITE_TMPDIR/$(cksum <<<"$compiler $file $*" | cut -d' ' -f1)"
    result="$folder/$(basename "${file%.*}")"
    if [[ ! -e $result ]]; then
        mkdir -p "$folder"
        (cd "$folder" && $compiler -w -g -O1 -pthread -D_GNU_SOURCE -Wl,--as-needed \
            -I"$SOURCE/src/api" "$file" -o "$result" "$@") >&2 || return
    fi
    echo "$result"
}

# preloaded RANKS COMMAND...: runs an MPI job with the tracer in its ranks alone.
preloaded() {
    local ranks=$1
    shift
    $MPIRUN -n "$ranks" env LD_PRELOAD="$PRELOAD" "$@"
}

# checks_clean [FOLDER]: merges the folder, and holds it to our check and to OTF2's own.
checks_clean() {
    local folder=${1:-ranktrace-out}
    ranktrace check "$folder" && otf2-print --silent -Werror "$folder/traces.otf2" >/dev/null
}

# events PATTERN [FOLDER]: the lines of otf2-print that match.
events() {
    otf2-print "${2:-ranktrace-out}/traces.otf2" | grep -E -- "$1"
}

# count PATTERN [FOLDER]
count() {
    events "$@" | wc -l
}

# equal ACTUAL EXPECTED
equal() {
    [[ $1 == "$2" ]] || {
        printf 'expected: %s\n  actual: %s\n' "$2" "$1" >&2
        return 1
    }
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected to find: %s\n              in: %s\n' "$2" "$1" >&2
        return 1
    }
}

# needs COMMAND...: skips the test unless all are installed.
needs() {
    local name
    for name; do
        command -v "$name" >/dev/null || skip "$name is not installed"
    done
}

is_open_mpi() {
    [[ $MPI_NAME == Open* ]]
}
