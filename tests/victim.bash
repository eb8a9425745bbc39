# For tests that trace tests/programs/victim.c and end it badly.

load mpi

# The seeded tests make this many tries each. Set TRIES for a longer run, and SEED for another.
: "${TRIES:=3}"

# Open MPI would wait a second between SIGTERM and SIGKILL.
export OMPI_MCA_odls_base_sigkill_timeout=0

victim() {
    program victim.c
}

# finished RANK FIELD: field 1 is the calls that the rank counted as finished, 2 its process id.
finished() {
    od -An -v -td8 -w40 "finished.$1" | awk -v field="$2" '{ print field == 1 ? $1 + $2 + $3 + $4 : $5 }'
}

# traced_calls RANK: the calls of its loop that the trace holds and that were not cut short.
traced_calls() {
    otf2-print ranktrace-out/traces.otf2 | awk -v rank="$1" '
        /cut_short/ { calls -= counted }
        { counted = /^LEAVE .*"MPI_(Irecv|Send|Wait)"/ && $2 % 4294967296 == rank; calls += counted }
        END { print calls + 0 }'
}

holds_finished_calls() {
    local rank counted traced
    checks_clean
    for rank; do
        counted=$(finished "$rank" 1) traced=$(traced_calls "$rank")
        ((traced >= counted && traced <= counted + 4)) || equal "$traced" "$counted"
    done
}

# eventually COMMAND...: waits up to 30 seconds for it to succeed.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@" 2>/dev/null; do
        ((SECONDS < deadline)) || return
        sleep 0.002
    done
}

has_finished() {
    (($(finished "$1" 1) >= $2 && $(finished "$1" 2) > 0))
}

is_gone() {
    [[ ! -e /proc/$1 ]] || grep -q '^State:.*Z' "/proc/$1/status"
}

# definitions PATTERN
definitions() {
    otf2-print -G ranktrace-out/traces.otf2 | grep -E -- "$1"
}
