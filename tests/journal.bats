load mpi

@test "the journal gives back what it was given" {
    "$BUILD/tests/unit/journal_test"
}

# reads_samples STAGE
reads_samples() {
    local sample run
    for sample in "$SOURCE"/tests/samples/format-*.tar.xz; do
        cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")" || return
        tar --extract --no-same-owner --file "$sample"
        [[ $1 == merged ]] || ranktrace merge "$1"
        diff -u tally <("$SOURCE/tests/samples/tally" "$1")
        for run in "$1"/run-*; do
            ranktrace check "$run"
        done
        contains "$(ranktrace report "$1/run-killed")" 'did not finish'
    done
}

@test "the journals of every format version are read whole" {
    reads_samples journals
}

@test "so are the archives of their processes" {
    reads_samples processes
}

@test "so are their merged traces" {
    reads_samples merged
}

@test "the present format version has a sample" {
    LD_PRELOAD=$PRELOAD /bin/true
    version=$(od -An -j8 -N4 -tu4 ranktrace-out/*/*.journal | xargs)
    [[ -e $SOURCE/tests/samples/format-$version.tar.xz ]]
}
