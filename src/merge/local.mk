noinst_LIBRARIES += libmerge.a
libmerge_a_SOURCES =
CLI_RUN_FILES =
