load helpers

@test "settings are read as people type them" {
    "$BUILD/tests/unit/settings_test"
}
