# The manual's commands, and its claims about the source.
load mpi

# follow PAGE: runs the page's shell blocks, with this build's MPI under the usual names.
follow() {
    mkdir -p tools
    printf '#!/bin/sh\nexec %s "$@"\n' "$(command -v "$MPICC")" >tools/mpicc
    printf '#!/bin/sh\nexec %s "$@"\n' "$(command -v "$MPIRUN")" >tools/mpirun
    chmod +x tools/*
    ln -sf "$SOURCE/examples" .
    ln -sf "$(program mpi/same.c)" app
    # shellcheck disable=SC2016
    sed -n '/^```sh/,/^```/{/^```/!p}' "$SOURCE/$1" >commands
    PREFIX=$BUILD PATH=$PWD/tools:$PATH run -0 bash -e commands
}

@test "the README's commands trace a job" {
    follow README.md
    equal "$(matched)" "4 56"
    [[ -s trace.html ]]
}

@test "the tutorial finds the imbalance, and mends it" {
    follow docs/tutorial.md
    line=$(grep -n MPI_Allreduce examples/imbalance.c | cut -d: -f1)
    contains "$(<"$SOURCE/docs/tutorial.md")" "imbalance.c:$line"
    contains "$(ranktrace report before | xargs)" "in MPI_Allreduce at imbalance.c:$line, because rank 1"
    contains "$(ranktrace report --all sampled)" is_prime
    contains "$output" "load balance"
    checks_clean after
    checks_clean by-hand
}

@test "the commands for a failed job work" {
    run ! preloaded 2 "$(program victim.c)" 10 kill
    follow docs/failures.md
    contains "$output" victim.c
    equal "$(matched)" "4 56"
}

@test "Score-P's variable names the counters" {
    follow docs/moving.md
    contains "$output$(otf2-print -G ranktrace-out/traces.otf2)" TASK-CLOCK
}

@test "the table of settings is the program's" {
    diff -u <(grep '^|' "$SOURCE/docs/settings.md") <("$SOURCE/scripts/settings-table")
    equal "$(grep -c '^| .RANKTRACE_' "$SOURCE/docs/settings.md")" \
        "$(ranktrace run --help | grep -o '\[RANKTRACE_' | wc -l)"
}

@test "links lead somewhere" {
    cd "$SOURCE"
    for page in README.md docs/*.md; do
        while read -r target; do
            [[ -e $(dirname "$page")/$target ]] || equal "$page: $target" "a file"
        done < <(grep -oE '\]\([^):#]+' "$page" | cut -c3-)
    done
}

@test "folders use each other only as the architecture says" {
    cd "$SOURCE/src"
    for folder in */; do
        folder=${folder%/}
        allowed=$(awk -F'|' -v row="\`src/$folder\`" 'index($2, row) { print $4 }' ../docs/architecture.md)
        # shellcheck disable=SC2013
        for used in $(grep -rhoE --include='*.[ch]' '^#include "[a-z]+/' "$folder" | cut -d'"' -f2 | sort -u); do
            [[ ! -d $used ]] || contains "$folder:$allowed $folder " " ${used%/} "
        done
    done
    equal "$(grep -rlE --include='*.[ch]' '<(papi|mpi)\.h>' . | grep -vE '^./(hwc|tracer/mpi)/')" ""
}
