# What the tests of MPI's records share.

load helpers

# traced RANKS FILE ARGUMENTS...: traces tests/programs/mpi/FILE, and checks the trace.
traced() {
    local ranks=$1 built
    built=$(program "mpi/$2")
    shift 2
    preloaded "$ranks" "$built" "$@"
    checks_clean
}

# The same, and no process may be excused as partial.
traced_whole() {
    traced "$@"
    is_whole
}

is_whole() {
    otf2-print -I ranktrace-out/traces.otf2 | grep -A1 MPI_COMMUNICATION_COMPLETE | grep -q true
}

# records PATTERN: the matching events as "RANK KIND VALUES...", rank by rank, with no times, ids
# or labels.
records() {
    events "^($1) " | sed -E 's/ <[0-9]+>//g; s/ \("[^"]*"\)//g; s/ (Request|Matching( Id)?): [0-9]+$//
        s/(  |, )[A-Z][A-Za-z/ ]*: / /g; s/,//g' |
        awk '{ rank = $2 % 4294967296; $2 = $3 = ""; $0 = rank " " $0; $1 = $1; print }' | sort -s -n -k1,1
}

# shows PATTERN: the records are those on standard input.
shows() {
    diff -u - <(records "$1")
}

# The messages and bytes that `ranktrace check` matched.
matched() {
    ranktrace check ranktrace-out | tr -d , |
        sed -nE 's/^([0-9]+) matched messages? of ([0-9]+) byte.*/\1 \2/p'
}

# needs_function NAME: skips the test unless this MPI has it.
needs_function() {
    grep -qw "$1" "$BUILD/src/tracer/mpi/mpi.i" || skip "$MPI_NAME has no $1"
}

mpi_library() {
    ldd "$1" | awk '$1 ~ /^libmpi(ch)?\.so/ { print $3 }'
}

# uses_our_mpi FILE: skips the test unless the program or library is there, and uses this build's MPI.
uses_our_mpi() {
    [[ -f $1 ]] || skip "the program is not installed"
    [[ $(mpi_library "$1") -ef $(mpi_library "$(program mpi/same.c)") ]] ||
        skip "$(basename "$1") uses another MPI"
}
