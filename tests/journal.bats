load mpi

@test "the journal gives back what it was given" {
    "$BUILD/tests/unit/journal_test"
}
